/* Writing a history. docs/history.md describes both forms. */
#ifndef JD_RENDER_HISTORY_H
#define JD_RENDER_HISTORY_H

#include "base/output.h"
#include "jitdis/history.h"

void jd_write_text_history(struct jd_output *output, const struct jitdis_history *history,
                           bool color);
void jd_write_json_history(struct jd_output *output, const struct jitdis_history *history);

#endif
