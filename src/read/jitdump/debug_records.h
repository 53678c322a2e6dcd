/* A jitdump's debug records: source lines, or for Dart the compiler's comments. */
#ifndef JD_READ_JITDUMP_DEBUG_RECORDS_H
#define JD_READ_JITDUMP_DEBUG_RECORDS_H

#include "base/cursor.h"
#include "model/method.h"

/* Adds the entries of a record to `method` as notes, with `bias` taken off their addresses.
 * `dump_path` may be NULL. False, with nothing added, if the record is corrupt.
 * The record's bytes are used up. */
bool jd_add_debug_notes(struct jitdis_method *method, struct jd_cursor body, uint64_t bias,
                        const char *dump_path);

#endif
