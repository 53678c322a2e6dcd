/* A frame's line of source, as listings show it. */
#ifndef JD_RENDER_SOURCE_TEXT_H
#define JD_RENDER_SOURCE_TEXT_H

#include "base/output.h"
#include "model/source_file.h"

/* For the end of a position's line in a text listing: a gap and the text, if the frame has any.
 * Returns whether it wrote. */
bool jd_write_source_text(struct jd_output *output, const struct jd_frame *frame);

/* The member "source_text" after a comma, if the frame has text. */
void jd_write_json_source_text(struct jd_output *output, const struct jd_frame *frame);

#endif
