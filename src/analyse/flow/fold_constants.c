#include "analyse/flow/fold_constants.h"

#include "analyse/flow/claims.h"
#include "analyse/flow/leads.h"

enum {
    PATIENCE_FOR_ADDRESS = 16, /* compilers hoist a page far */
    LONGEST_FOLD = 32,
    LEAST_ADDRESS = 0x1000,
};

struct chain {
    struct jd_tracer *tracer;
    uint64_t start, address_mask;
    unsigned reg;
    uint64_t value;
    bool is_pc_relative, is_page, is_reached;
    struct jd_fold built; /* by the last part so far; its address is 0 while there is just one */
};

static void add_fold(const struct chain *chain, struct jd_fold fold)
{
    JD_APPEND(chain->tracer->arena, chain->tracer->analysis->folds, fold);
}

static void use_as_address(const struct chain *chain, uint32_t position, struct jd_fold fold,
                           const struct jd_effect *effect, const struct jd_facts *facts)
{
    if (!chain->is_pc_relative && fold.value < LEAST_ADDRESS)
        return;
    if (effect->to == JD_PC && effect->operation == JD_OP_ADD) {
        struct jd_tracer *tracer = chain->tracer;
        fold.reference = JD_REFERS_TO_CODE;
        uint32_t to = jd_add_lead(tracer, fold.value & ~(uint64_t)1,
                                  (struct jd_lead){0, position, chain->is_reached, true});
        if (to != JD_NOWHERE && facts->flow != JD_FLOW_CALL)
            JD_APPEND(
                tracer->arena, tracer->analysis->transfers,
                (struct jd_transfer){position, to, facts->size, jd_falls_through(facts), false});
    } else {
        fold.reference = JD_REFERS_TO_DATA;
        fold.data_size = effect->size;
        fold.data_type = effect->data_type;
        jd_claim_literal(chain->tracer, position, fold.value, effect->size, effect->data_type);
    }
    add_fold(chain, fold);
}

/* Returns whether the instruction builds on the chain's value or uses it. */
static bool extend(struct chain *chain, uint32_t position, uint64_t address,
                   struct jd_effect *effect, const struct jd_facts *facts)
{
    if (!jd_uses_only(effect, chain->reg))
        return false;
    struct jd_fold fold = {address,
                           chain->start,
                           jd_apply_effect(effect, chain->value) & chain->address_mask,
                           chain->is_pc_relative ? JD_REFERS_TO_ADDRESS : JD_REFERS_TO_NOTHING,
                           0,
                           0};

    if (effect->to == JD_PC || effect->operation >= JD_OP_LOAD) {
        use_as_address(chain, position, fold, effect, facts);
    } else if (effect->to == chain->reg || effect->to == JD_SPARE_REGISTER) {
        chain->built = effect->to == chain->reg ? fold : chain->built;
        chain->value = fold.value;
        chain->reg = effect->to;
        chain->is_page = false;
        effect->to = JD_NO_REGISTER;
    } else if (chain->is_page) {
        add_fold(chain, fold);
    }
    return true;
}

void jd_fold_constant(struct jd_tracer *tracer, uint32_t position, struct jd_insn first,
                      bool is_reached)
{
    const struct jd_analysis *analysis = tracer->analysis;
    const struct jd_span *span = jd_span_of(analysis, position);
    const struct jd_decoder *decoder =
        analysis->decoders[!!(analysis->marks[position] & JD_MARK_OTHER_ISA)];
    uint64_t start = span->address + (position - span->position);
    if (!first.facts.reference &&
        (tracer->options->no_notes ||
         !jd_number_may_go_on(decoder->isa, first.bytes, span->position + span->size - position)))
        return;
    struct jd_effect effect = decoder->isa->effect(first.bytes, &first.facts, start);
    if (effect.to >= JD_NO_REGISTER || first.it_state)
        return;
    struct chain chain = {.tracer = tracer,
                          .start = start,
                          .address_mask = decoder->address_mask,
                          .reg = effect.to,
                          .value = jd_apply_effect(&effect, 0),
                          .is_pc_relative = first.facts.flags & JD_IS_PC_RELATIVE,
                          .is_page = first.facts.reference == JD_REFERS_TO_PAGE,
                          .is_reached = is_reached};

    int patience = chain.is_page ? PATIENCE_FOR_ADDRESS : JD_PATIENCE_FOR_NUMBER, idle = 0;
    struct jd_insn insn = first;
    for (int count = 0; count < LONGEST_FOLD && idle <= patience; count++) {
        position += insn.facts.size;
        if (position >= span->position + span->size ||
            analysis->marks[position] & (JD_MARK_DATA | JD_MARK_BOUNDARY))
            break;
        uint64_t address = jd_decode_at(analysis, position, &insn);
        if (insn.facts.flow == JD_FLOW_INVALID ||
            (tracer->has_pending_relocations &&
             jd_pending_relocation(analysis->method, address, insn.facts.size)))
            break;
        effect = decoder->isa->effect(insn.bytes, &insn.facts, address);
        idle = extend(&chain, position, address, &effect, &insn.facts) ? 0 : idle + 1;
        if (jd_loses_register(&insn.facts, &effect, chain.reg))
            break;
    }
    if (chain.built.address)
        add_fold(&chain, chain.built);
}
