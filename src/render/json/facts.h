/* What a method's producer said, as JSON. This uses no analysis, so the jitdump writer may. */
#ifndef JD_RENDER_JSON_FACTS_H
#define JD_RENDER_JSON_FACTS_H

#include "model/method.h"
#include "model/symbols.h"
#include "render/json/members.h"

/* Members for all but the main code, the notes, and what a jitdump has fields for. */
void jd_write_json_facts(struct jd_output *output, const struct jitdis_method *method);

/* "frames" and "notes". */
void jd_write_json_notes(struct jd_output *output, struct jd_arena *arena,
                         const struct jitdis_method *method);

/* "symbols", even if there are none. They must be sorted. */
void jd_write_json_symbols(struct jd_output *output, const struct jd_symbol *symbols, size_t count);

#endif
