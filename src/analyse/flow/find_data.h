/* Finding data that no load points at: after a runtime's markers and patches, and in bytes that no
 * flow reaches. */
#ifndef JD_ANALYSE_FLOW_FIND_DATA_H
#define JD_ANALYSE_FLOW_FIND_DATA_H

#include "analyse/flow/tracer.h"

/* For an instruction that has just been decoded. True if it is itself data. */
bool jd_claim_idiom(struct jd_tracer *tracer, uint32_t position, const struct jd_insn *insn,
                    bool is_reached);
/* For a direct jump whose transfer has just been added, in case the runtime laid it over code. */
void jd_follow_patch(struct jd_tracer *tracer, uint32_t position, const struct jd_insn *jump,
                     bool is_reached);
/* For bytes that no flow reaches. True if those at `position` are now claimed. */
bool jd_claim_unreached(struct jd_tracer *tracer, uint32_t position);

#endif
