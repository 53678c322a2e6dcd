/* What a reader must leave open until the instruction set is known. */
#ifndef JD_API_COMPLETE_METHOD_H
#define JD_API_COMPLETE_METHOD_H

#include "isa/decoder.h"
#include "read/reader.h"

/* Puts values into memory order, and finds where instructions start in a fragment and after a gap.
 */
enum jitdis_status jd_settle_bytes(struct jitdis_method *method, struct jd_reading *reading,
                                   struct jd_decoders *decoders, struct jitdis_error *error);

/* How many bits shorter than noise the first few thousand bytes are as code. */
int jd_likelihood(struct jd_decoder *decoder, const uint8_t *bytes, size_t size);

#endif
