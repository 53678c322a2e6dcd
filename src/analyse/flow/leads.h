/* The two lists of places that wait to be decoded: leads and gaps. tracer.h defines both. */
#ifndef JD_ANALYSE_FLOW_LEADS_H
#define JD_ANALYSE_FLOW_LEADS_H

#include "analyse/flow/tracer.h"

/* Notes that an instruction starts at `address`. Returns its position, or JD_NOWHERE if that is not
 * in the method's code. */
uint32_t jd_add_lead(struct jd_tracer *tracer, uint64_t address, struct jd_lead lead);

/* The same, for the innermost loop. */
JD_HOT uint32_t jd_add_lead_inline(struct jd_tracer *tracer, uint64_t address, struct jd_lead lead)
{
    struct jd_analysis *analysis = tracer->analysis;
    const struct jd_span *span = jd_span_at(analysis, address);
    if (!span || span->kind == JD_SEGMENT_CONSTANTS)
        return JD_NOWHERE;
    uint32_t offset = (uint32_t)(address - span->address);
    lead.position = span->position + offset;
    uint8_t *mark = &analysis->marks[lead.position];
    unsigned unit = analysis->decoders[!!(*mark & JD_MARK_OTHER_ISA)]->unit;
    if (offset & (unit - 1) && address & (unit - 1))
        return JD_NOWHERE;
    *mark |= JD_MARK_BOUNDARY;
    analysis->labels.bits[lead.position / 64] |= (uint64_t)lead.has_label << lead.position % 64;
    if (!(*mark & JD_MARK_SIZE))
        JD_APPEND(tracer->arena, tracer->leads, lead);
    return lead.position;
}

void jd_add_gap(struct jd_tracer *tracer, uint32_t position);
/* Gaps are taken in address order, so that a pool's loads are seen before the pool. There must be
 * one. */
uint32_t jd_take_first_gap(struct jd_tracer *tracer);

#endif
