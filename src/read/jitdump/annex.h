/* What our own writer adds to a jitdump; model/jitdump_layout.h describes it. */
#ifndef JD_READ_JITDUMP_ANNEX_H
#define JD_READ_JITDUMP_ANNEX_H

#include "base/cursor.h"
#include "read/reader.h"

/* The sections of the annex that a debug record ends in; no bytes if it has none. */
struct jd_cursor jd_find_annex(struct jd_cursor record);

/* Gives the method of the load that follows the annex its signature, tier and instruction set.
 * False if that load only repeats a segment of another method. */
bool jd_read_annex_identity(struct jitdis_method *method, struct jd_cursor annex);

/* Adds the rest, once the method has its code. Damage is a warning. */
void jd_read_annex(struct jitdis_method *method, struct jd_cursor annex, struct jd_reading *reading,
                   bool with_notes);

#endif
