/* What other files add to a method once it has been read. */
#ifndef JD_API_ANNOTATE_H
#define JD_API_ANNOTATE_H

#include "isa/decoder.h"
#include "read/reader.h"

/* Adds what the open options ask for. On failure it destroys the method and sets it to NULL. */
enum jitdis_status jd_annotate(const struct jd_reading *reading, struct jd_decoders *decoders,
                               struct jitdis_error *error, struct jitdis_method **method);

#endif
