/* Bytes that something shows to be data, and what becomes of them. */
#ifndef JD_ANALYSE_FLOW_CLAIMS_H
#define JD_ANALYSE_FLOW_CLAIMS_H

#include "analyse/flow/tracer.h"

/* Claims what `data` covers, if that is within the method. */
void jd_claim(struct jd_tracer *tracer, struct jd_data data, bool is_firm);
/* For an idiom whose first instruction, the claim's source, turns out to be data itself. */
void jd_claim_own_bytes(struct jd_tracer *tracer, struct jd_data data, bool is_firm);
void jd_claim_literal(struct jd_tracer *tracer, uint32_t source, uint64_t address, unsigned size,
                      unsigned type);
/* Marks the bytes of an earlier pass's claim, which this pass has yet to make. */
void jd_mark_claim(struct jd_tracer *tracer, const struct jd_data *data);
/* Drops the claims that instructions overlap, and adds a gap where that leaves bytes undecoded. */
void jd_settle_claims(struct jd_tracer *tracer);
/* Fills the analysis's `data` from the settled claims. */
void jd_type_data(struct jd_tracer *tracer);

#endif
