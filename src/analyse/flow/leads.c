#include "analyse/flow/leads.h"

void jd_add_gap(struct jd_tracer *tracer, uint32_t position)
{
    if (position >= tracer->analysis->size || !JD_PUSH(tracer->arena, tracer->gaps, position))
        return;
    uint32_t *heap = tracer->gaps.at;
    size_t at = tracer->gaps.count - 1;
    for (; at > 0 && heap[(at - 1) / 2] > position; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = position;
}

uint32_t jd_take_first_gap(struct jd_tracer *tracer)
{
    uint32_t *heap = tracer->gaps.at;
    size_t count = --tracer->gaps.count, at = 0;
    uint32_t first = heap[0], last = heap[count];
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && heap[child + 1] < heap[child];
        if (heap[child] >= last)
            break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return first;
}

uint32_t jd_add_lead(struct jd_tracer *tracer, uint64_t address, struct jd_lead lead)
{
    return jd_add_lead_inline(tracer, address, lead);
}
