/* Following flow, and sweeping what it does not reach. */
#include "analyse/tracer.h"

/* Marks that end a run, or that an instruction must not run over. */
#define OCCUPIED (JD_MARK_SIZE | JD_MARK_DATA)
#define EVERY_BYTE(mark) (0x0101010101010101U * (mark))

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

/* In address order, so that a pool's loads are seen before the pool. */
static uint32_t take_first_gap(struct jd_tracer *tracer)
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

static void note_overlap(struct jd_tracer *tracer, struct jd_lead lead, uint32_t holder)
{
    /* A swept branch may be garbage, and does not get to split what flow has reached. */
    if (lead.is_reached || !(tracer->analysis->marks[holder] & JD_MARK_REACHED))
        JD_APPEND(tracer->arena, tracer->overlaps, lead);
}

uint32_t jd_add_lead(struct jd_tracer *tracer, uint64_t address, struct jd_lead lead)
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
    JD_APPEND(tracer->arena, tracer->leads, lead);
    return lead.position;
}

/* How many of `size` bytes lie before the next mark that must start an item. */
JD_HOT unsigned free_size(const uint8_t *marks, unsigned size)
{
    uint64_t ahead = jd_load(marks + 1, 8, false) & EVERY_BYTE(OCCUPIED | JD_MARK_BOUNDARY);
    unsigned free = (unsigned)__builtin_ctzll(ahead | (uint64_t)1 << 63) / 8 + 1;
    if (JD_LIKELY(free >= size))
        return size;
    while (free < size && !(marks[free] & (OCCUPIED | JD_MARK_BOUNDARY)))
        free++;
    return free;
}

/* How much is left of an instruction that runs into something. It wins over a claim if it is
 * reached, or if it is just its immediate that is loaded, which is how V8 shares a constant. */
static unsigned size_to_keep(struct jd_tracer *tracer, uint32_t position, struct jd_facts facts,
                             bool is_reached)
{
    const uint8_t *marks = tracer->analysis->marks + position;
    unsigned free = free_size(marks, facts.size);
    if (!is_reached && (free != facts.immediate.offset || facts.immediate.size != 8))
        return free;
    while (free < facts.size && !(marks[free] & (JD_MARK_SIZE | JD_MARK_BOUNDARY)) &&
           !jd_is_firm(tracer, position + free)) {
        tracer->is_contested |= (marks[free] & JD_MARK_DATA) != 0;
        free++;
    }
    return free;
}

/* Only padding may lie between a call that does not return and the pool after it. */
static bool follows_call(const struct jd_analysis *analysis, uint32_t position, uint32_t start)
{
    while (position > start) {
        struct jd_insn insn;
        position = jd_instruction_holding(analysis, position - 1);
        jd_decode_at(analysis, position, &insn);
        if (!(insn.facts.flags & JD_IS_FILLER) &&
            jd_load(insn.bytes, JD_MIN(insn.facts.size, 8), false))
            return insn.facts.flow == JD_FLOW_CALL;
    }
    return false;
}

static bool may_override(struct jd_tracer *tracer, uint32_t position, struct jd_lead lead)
{
    tracer->is_contested |= !jd_is_firm(tracer, position);
    return lead.is_reached && !jd_is_firm(tracer, position) &&
           !follows_call(tracer->analysis, position, lead.position);
}

static void add_transfer(struct jd_tracer *tracer, uint32_t from, uint32_t to,
                         struct jd_facts facts)
{
    JD_APPEND(tracer->arena, tracer->analysis->transfers,
              (struct jd_transfer){from, to, facts.size, jd_falls_through(&facts), false});
}

/* Acts on an instruction that does more than fall through. False if it turns out to be data. */
static bool examine(struct jd_tracer *tracer, uint32_t position, uint64_t address,
                    struct jd_insn *insn, bool is_reached)
{
    struct jd_facts *facts = &insn->facts;
    const struct jitdis_method *method = tracer->analysis->method;
    const struct jd_relocation *relocation =
        method->relocations.count ? jd_pending_relocation(method, address, facts->size) : NULL;
    if (relocation) {
        insn->numbers[JD_TARGET] = jd_relocation_target(relocation, address + facts->size);
        facts->flags &= (uint8_t)~JD_STARTS_CONSTANT;
    }
    bool has_target = !relocation || relocation->has_target;
    if ((facts->flow >= JD_FLOW_JUMP || facts->reference == JD_REFERS_TO_ADDRESS) && !relocation &&
        !tracer->options->ignore_idioms && jd_claim_idiom(tracer, position, insn, is_reached))
        return false;

    uint32_t to = JD_NOWHERE;
    if (facts->reference == JD_REFERS_TO_CODE && has_target && !(facts->flags & JD_SWITCHES_ISA)) {
        /* A call to the method itself is better named than labelled. */
        bool is_recursion =
            facts->flow == JD_FLOW_CALL && jd_insn_target(insn) == method->segments.at[0].address;
        to = jd_add_lead(tracer, jd_insn_target(insn),
                         (struct jd_lead){0, position, is_reached, !is_recursion});
    } else if (facts->reference == JD_REFERS_TO_DATA && has_target) {
        jd_claim_literal(tracer, position, jd_insn_target(insn), facts->data_size,
                         facts->data_type);
    }
    if (facts->flow > JD_FLOW_CALL)
        add_transfer(tracer, position, to, *facts);
    if (facts->flags & JD_STARTS_CONSTANT)
        jd_fold_constant(tracer, position, *insn, is_reached);
    if ((facts->flow == JD_FLOW_JUMP || facts->flow == JD_FLOW_BRANCH) && !facts->reference)
        jd_follow_switch(tracer, position, is_reached);
    return true;
}

/* Decodes from the lead until flow stops or meets what is already known. */
static void run(struct jd_tracer *tracer, struct jd_lead lead)
{
    const struct jd_analysis *analysis = tracer->analysis;
    const struct jd_span span = *jd_span_of(analysis, lead.position);
    uint8_t *marks = analysis->marks;
    uint8_t isa = marks[lead.position] & JD_MARK_OTHER_ISA;
    uint8_t reached = lead.is_reached ? JD_MARK_REACHED : 0;
    struct jd_decoder *decoder = analysis->decoders[!!isa];
    bool is_linear = tracer->options->linear;
    decoder->it_state = 0;

    uint32_t position = lead.position, end = span.position + span.size;
    while (position < end) {
        uint8_t mark = marks[position];
        if (JD_UNLIKELY((mark ^ isa) & (OCCUPIED | JD_MARK_OTHER_ISA)) &&
            ((mark ^ isa) & (JD_MARK_SIZE | JD_MARK_OTHER_ISA) ||
             !may_override(tracer, position, lead)))
            return;

        struct jd_insn insn;
        uint32_t offset = position - span.position;
        jd_decode(decoder, span.bytes + offset, end - position, span.address + offset, &insn);
        unsigned size = insn.facts.size;
        if (JD_UNLIKELY(free_size(marks + position, size) < size)) {
            unsigned free = size_to_keep(tracer, position, insn.facts, lead.is_reached);
            if (free < size) { /* what is left of it is shown as no instruction, or as a prefix */
                marks[position] = (uint8_t)(mark | free);
                position += free;
                continue;
            }
        }

        marks[position] = (uint8_t)(mark | reached | size);
        if (!is_linear &&
            (insn.facts.flow | insn.facts.reference | (insn.facts.flags & JD_STARTS_CONSTANT))) {
            struct jd_insn copy = insn; /* so that `insn` itself can stay in registers */
            if (!examine(tracer, position, span.address + offset, &copy, lead.is_reached)) {
                marks[position] &= (uint8_t)~(JD_MARK_SIZE | JD_MARK_REACHED);
                return;
            }
            if (!jd_falls_through(&insn.facts)) {
                if (!(marks[position + size] & (OCCUPIED | JD_MARK_BOUNDARY)))
                    jd_add_gap(tracer, position + size);
                return;
            }
        }
        position += size;
    }
}

static void follow_leads(struct jd_tracer *tracer)
{
    const struct jd_analysis *analysis = tracer->analysis;
    while (tracer->next_lead < tracer->leads.count) {
        struct jd_lead lead = tracer->leads.at[tracer->next_lead++];
        if (analysis->marks[lead.position] & JD_MARK_SIZE)
            continue;
        uint32_t holder = jd_instruction_holding(analysis, lead.position);
        if (holder == JD_NOWHERE)
            run(tracer, lead);
        else
            note_overlap(tracer, lead, holder);
    }
}

void jd_trace(struct jd_tracer *tracer)
{
    const struct jd_analysis *analysis = tracer->analysis;
    follow_leads(tracer);
    while (tracer->gaps.count > 0) {
        uint32_t position = take_first_gap(tracer);
        if (analysis->marks[position] & OCCUPIED ||
            jd_instruction_holding(analysis, position) != JD_NOWHERE)
            continue;
        if (tracer->options->linear || !jd_claim_unreached(tracer, position))
            run(tracer, (struct jd_lead){.position = position, .source = JD_NOWHERE});
        follow_leads(tracer);
    }
}
