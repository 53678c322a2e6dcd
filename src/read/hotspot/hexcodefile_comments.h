/* The comments of a HexCodeFile that carry facts: Graal's marks and references, and our own. */
#ifndef JD_READ_HOTSPOT_HEXCODEFILE_COMMENTS_H
#define JD_READ_HOTSPOT_HEXCODEFILE_COMMENTS_H

#include "model/method.h"
#include "read/io/slice.h"

/* Graal's words for a mark or a reference. */
void jd_hcf_read_graal_comment(struct jitdis_method *method, uint64_t address,
                               struct jd_slice text);
/* Adds a segment of the bytes that `digits` starts with. False if other text follows them. */
bool jd_hcf_read_segment(struct jitdis_method *method, enum jd_segment_kind kind, uint64_t address,
                         struct jd_slice *digits);
/* What jitdis writes for the parts of a method that the format lacks. False if it is malformed. */
bool jd_hcf_read_extension(struct jitdis_method *method, uint64_t address, struct jd_slice text);

#endif
