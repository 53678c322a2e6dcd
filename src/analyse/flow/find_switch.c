#include "analyse/flow/find_switch.h"

#include "analyse/flow/claims.h"
#include "analyse/flow/jump_table.h"
#include "isa/operands.h"
#include "runtime/roles.h"

enum {
    WINDOW = 24, /* instructions */
    MOST_VARIABLES = 4 * WINDOW,
};

/* What a conditional branch says about the two sides of the last comparison, on the way taken. */
enum order {
    ORDER_UNKNOWN,
    LEFT_IS_LOWER,
    LEFT_IS_HIGHER,
};

struct variable;

struct value {
    struct variable *variable; /* NULL: a constant */
    uint64_t scale, offset;
};

struct variable {
    /* It runs from `least` through `count` values. */
    uint64_t least, count;
    bool is_count_exact;
    /* It is the `size` bytes at `address`, if that size is not 0. */
    struct value address;
    uint8_t size;
    bool is_signed;
};

struct machine {
    const struct jd_analysis *analysis;
    uint64_t address_mask;
    uint64_t known; /* a bit for each register that has a value yet */
    struct value registers[JD_REGISTER_COUNT];
    struct value left, right; /* of the last comparison */
    size_t variable_count;
    struct variable variables[MOST_VARIABLES];
};

static struct value constant(uint64_t number)
{
    return (struct value){NULL, 0, number};
}

static struct value fresh(struct machine *machine, struct variable variable)
{
    machine->variables[machine->variable_count] = variable;
    return (struct value){&machine->variables[machine->variable_count++], 1, 0};
}

static void write_register(struct machine *machine, unsigned reg, struct value value)
{
    machine->registers[reg] = value;
    machine->known |= (uint64_t)1 << reg;
}

static struct value read_register(struct machine *machine, unsigned reg)
{
    if (reg == JD_NO_REGISTER)
        return constant(0);
    if (!(machine->known >> reg & 1))
        write_register(machine, reg, fresh(machine, (struct variable){0}));
    return machine->registers[reg];
}

static struct value sum(struct machine *machine, const struct jd_effect *effect)
{
    struct value base = read_register(machine, effect->base);
    struct value index = read_register(machine, effect->index);
    if (base.variable && index.variable && base.variable != index.variable)
        return fresh(machine, (struct variable){0});
    if (index.variable && effect->is_signed && effect->operation == JD_OP_ADD)
        index.variable->is_signed = true;
    return (struct value){base.variable ? base.variable : index.variable,
                          base.scale + (index.scale << effect->shift),
                          base.offset + (index.offset << effect->shift) + effect->value};
}

static struct value merge(struct machine *machine, const struct jd_effect *effect)
{
    struct value base = read_register(machine, effect->base);
    if (!base.variable)
        return constant((base.offset & effect->keep) | effect->value);
    bool keeps_low_bits = !effect->value && !(effect->keep & (effect->keep + 1));
    if (!keeps_low_bits)
        return fresh(machine, (struct variable){0});
    /* Widening an index or an entry changes nothing; any other mask is a bound. */
    const struct variable *old = base.variable;
    if (effect->keep >= UINT32_MAX || (old->count && old->count - 1 <= effect->keep) ||
        (old->size && effect->keep >= jd_bits(UINT64_MAX, 0, 8U * JD_MIN(old->size, 8))))
        return base;
    return fresh(machine, (struct variable){.count = effect->keep + 1});
}

static struct value load(struct machine *machine, struct value address, unsigned size,
                         bool is_signed)
{
    const struct jitdis_method *method = machine->analysis->method;
    const uint8_t *bytes =
        address.variable || size > 8
            ? NULL
            : jd_method_bytes_at(method, address.offset & machine->address_mask, size);
    if (bytes)
        return constant(jd_load(bytes, size, jd_arch(method->arch)->big_endian));
    return fresh(machine, (struct variable){
                              .address = address, .size = (uint8_t)size, .is_signed = is_signed});
}

static void guard(struct machine *machine, bool is_at_most, enum order order)
{
    struct value index = machine->left, limit = machine->right;
    if (order == (index.variable ? LEFT_IS_HIGHER : LEFT_IS_LOWER))
        return;
    if (!index.variable) { /* "limit < index" splits the values as "index <= limit" does */
        index = machine->right;
        limit = machine->left;
        is_at_most = !is_at_most;
    }
    uint64_t count = (limit.offset & UINT32_MAX) + is_at_most;
    if (!index.variable || index.scale != 1 || limit.variable || count < 2 ||
        count > JD_MAX_TABLE_ENTRIES)
        return;
    index.variable->least = -index.offset;
    index.variable->count = count;
    index.variable->is_count_exact = true;
}

static void step(struct machine *machine, const struct jd_insn *insn, struct jd_effect effect,
                 enum order order)
{
    struct value result = constant(0);
    if (effect.operation == JD_OP_COMPARE) {
        /* A compiler that checks a constant against a bound has emitted the whole table anyway. */
        if (effect.index == JD_NO_REGISTER && effect.base != JD_NO_REGISTER &&
            !read_register(machine, effect.base).variable)
            write_register(machine, effect.base, fresh(machine, (struct variable){0}));
        machine->left = read_register(machine, effect.base);
        machine->right = read_register(machine, effect.index);
        machine->right.offset += effect.value;
    }
    if (effect.guard)
        guard(machine, effect.guard == JD_GUARD_AT_MOST, order);
    if (effect.operation == JD_OP_ADD)
        result = sum(machine, &effect);
    else if (effect.operation == JD_OP_MERGE)
        result = merge(machine, &effect);
    else if (effect.operation == JD_OP_LOAD || effect.operation == JD_OP_TABLE_BRANCH)
        result = load(machine, sum(machine, &effect), effect.size, effect.is_signed);

    machine->known &= insn->facts.flow == JD_FLOW_CALL ? 0 : ~(uint64_t)effect.clobbers;
    if (effect.operation && effect.to != JD_NO_REGISTER)
        write_register(machine, effect.to, result);
}

/* The table that `address` indexes, with the bound of its index. */
static struct jd_table_guess table_at(const struct machine *machine, struct value address)
{
    const struct variable *index = address.variable;
    /* Without a comparison, the subtraction of the lowest case cannot be told from the table's
     * place. */
    uint64_t start = address.offset + index->least * address.scale;
    return (struct jd_table_guess){
        .table = {.address = start & machine->address_mask,
                  .entry_size = (uint8_t)(address.scale <= 32 ? address.scale : 0),
                  .is_inferred = true,
                  .is_typed = true,
                  .first_case = (int32_t)index->least},
        .count = index->count,
        .is_count_exact = index->is_count_exact};
}

/* In a two-level switch, a table of small numbers picks the entry. Returns its number of cases. */
static uint64_t follow_index_table(struct jd_tracer *tracer, const struct machine *machine,
                                   struct variable *index, uint32_t position)
{
    if (!index->size || index->size > 2 || index->is_count_exact || !index->address.variable)
        return 0;
    struct jd_table_guess first = table_at(machine, index->address);
    const struct jitdis_method *method = tracer->analysis->method;
    const uint8_t *bytes =
        jd_method_bytes_at(method, first.table.address, first.count * index->size);
    if (!bytes || !first.is_count_exact || first.table.entry_size != index->size ||
        first.count > tracer->table_budget)
        return 0;

    tracer->table_budget -= first.count;
    index->is_count_exact = true;
    for (size_t i = 0; i < first.count; i++)
        index->count = JD_MAX(index->count, 1 + jd_load(bytes + i * index->size, index->size,
                                                        jd_arch(method->arch)->big_endian));
    first.table.kind = JD_DATA_CASE_INDEX;
    first.table.size = (uint32_t)(first.count * index->size);
    first.table.source = position;
    jd_claim(tracer, first.table, false);
    return first.count;
}

static uint64_t follow_target(struct jd_tracer *tracer, const struct machine *machine,
                              struct value target, uint32_t position, bool is_reached)
{
    const struct variable *entry = target.variable;
    struct jd_table_guess guess;
    uint64_t case_count = 0;
    if (entry->size && entry->address.variable && !entry->is_count_exact) {
        case_count = follow_index_table(tracer, machine, entry->address.variable, position);
        guess = table_at(machine, entry->address);
        struct jd_data *table = &guess.table;
        /* An index that does not change in a loop is checked and scaled before the loop. */
        if (table->entry_size == 1 && !guess.count)
            table->entry_size = entry->size;
        table->kind = JD_DATA_CASE;
        table->base = target.offset & machine->address_mask;
        table->scale = (uint32_t)target.scale;
        table->is_signed = entry->is_signed || (entry->size == 4 && table->base);
        if (table->entry_size == 8 &&
            entry->size == 4) { /* a hashed switch keeps each key beside its offset */
            table->kind = JD_DATA_KEYED_CASE;
            table->address -= 4;
        } else if (table->entry_size != entry->size) {
            return 0;
        }
    } else {
        guess = table_at(machine, target);
    }
    guess.table.source = position;
    guess.is_reached = is_reached;
    uint64_t entry_count = jd_add_table(tracer, guess);
    return entry_count && case_count ? case_count : entry_count;
}

/* Where a branch to `position` starts, or JD_NOWHERE. */
static uint32_t find_branch_to(struct jd_tracer *tracer, uint32_t position)
{
    const struct jd_analysis *analysis = tracer->analysis;
    for (size_t i = analysis->transfers.count; i-- > 0 && tracer->search_budget > 0;
         tracer->search_budget--)
        if (analysis->transfers.at[i].to == position)
            return analysis->transfers.at[i].from;
    return JD_NOWHERE;
}

/* An instruction that runs just before the one at `position`, or JD_NOWHERE. Any will do, since a
 * bound is checked on every path. A branch is preferred to a call, which may never return. */
static uint32_t find_predecessor(struct jd_tracer *tracer, uint32_t position)
{
    const struct jd_analysis *analysis = tracer->analysis;
    uint32_t first = jd_span_of(analysis, position)->position;
    uint32_t before =
        position > first ? jd_instruction_holding(analysis, position - 1) : JD_NOWHERE;
    if (!(analysis->marks[position] & JD_MARK_BOUNDARY))
        return before;
    if (before != JD_NOWHERE) {
        struct jd_insn insn;
        jd_decode_at(analysis, before, &insn);
        if (jd_falls_through(&insn.facts) && !jd_follows_call(analysis, position, first))
            return before;
    }
    return find_branch_to(tracer, position);
}

static enum order order_after(struct jd_decoder *decoder, const struct jd_insn *branch,
                              bool is_taken)
{
    switch (jd_insn_outline(decoder, branch)->condition ^ !is_taken) {
    case JD_IF_BELOW:
    case JD_IF_BELOW_OR_EQUAL:
    case JD_IF_LESS:
    case JD_IF_LESS_OR_EQUAL:
        return LEFT_IS_LOWER;
    case JD_IF_ABOVE:
    case JD_IF_ABOVE_OR_EQUAL:
    case JD_IF_GREATER:
    case JD_IF_GREATER_OR_EQUAL:
        return LEFT_IS_HIGHER;
    default:
        return ORDER_UNKNOWN;
    }
}

/* Most indirect jumps are tail calls whose target has just been loaded from a fixed place: a
 * literal, or a slot in the runtime's own structures. Seeing that spares the search for a table. */
static bool has_fixed_target(const struct jd_analysis *analysis, const struct jd_isa *isa,
                             uint32_t position)
{
    uint32_t before = position ? jd_instruction_holding(analysis, position - 1) : JD_NOWHERE;
    if (before == JD_NOWHERE || analysis->marks[position] & JD_MARK_BOUNDARY ||
        (analysis->marks[before] ^ analysis->marks[position]) & JD_MARK_OTHER_ISA)
        return false;
    struct jd_insn insn;
    uint64_t address = jd_decode_at(analysis, position, &insn);
    struct jd_effect jump = isa->effect(insn.bytes, &insn.facts, address);
    address = jd_decode_at(analysis, before, &insn);
    if (jump.operation != JD_OP_ADD || jump.index != JD_NO_REGISTER ||
        insn.facts.flow != JD_FLOW_NEXT)
        return false;
    struct jd_effect load = isa->effect(insn.bytes, &insn.facts, address);
    return jd_loses_register(&insn.facts, &load, jump.base) &&
           (load.operation == JD_OP_LOAD
                ? load.index == JD_NO_REGISTER && jd_is_base_register(analysis->method, load.base)
                : insn.facts.reference == JD_REFERS_TO_DATA);
}

void jd_follow_switch(struct jd_tracer *tracer, uint32_t position, bool is_reached)
{
    struct jd_analysis *analysis = tracer->analysis;
    uint8_t isa = analysis->marks[position] & JD_MARK_OTHER_ISA;
    struct jd_decoder *decoder = analysis->decoders[!!isa];
    if (has_fixed_target(analysis, decoder->isa, position))
        return;
    uint32_t window[WINDOW], count = 0;
    for (uint32_t at = position;
         count < WINDOW && at != JD_NOWHERE && (analysis->marks[at] & JD_MARK_OTHER_ISA) == isa;
         at = find_predecessor(tracer, at))
        window[count++] = at;

    struct machine machine;
    memset(&machine, 0, offsetof(struct machine, variables));
    machine.analysis = analysis;
    machine.address_mask = decoder->address_mask;
    struct jd_effect effect = {0};
    uint64_t address = 0;
    while (count-- > 0) {
        struct jd_insn insn;
        address = jd_decode_at(analysis, window[count], &insn);
        effect = insn.facts.flow == JD_FLOW_INVALID
                     ? jd_clobber(UINT32_MAX)
                     : decoder->isa->effect(insn.bytes, &insn.facts, address);
        bool is_guard = effect.guard && count && insn.facts.reference == JD_REFERS_TO_CODE;
        step(&machine, &insn, effect,
             is_guard
                 ? order_after(decoder, &insn, window[count - 1] != window[count] + insn.facts.size)
                 : ORDER_UNKNOWN);
    }
    if (effect.to != JD_PC || !effect.operation)
        return;

    struct value target = machine.registers[JD_PC];
    if (effect.operation == JD_OP_TABLE_BRANCH)
        target = (struct value){target.variable, 2, address + 4};
    uint64_t case_count =
        target.variable ? follow_target(tracer, &machine, target, position, is_reached) : 0;
    if (case_count)
        JD_APPEND(tracer->arena, analysis->remarks,
                  (struct jd_remark){address, JD_REMARK_SWITCH, .number = (int64_t)case_count});
}
