/* Names the entries of a VM's tables, such as Dart's object pool, where code reaches them. */
#include "analyse/vm_tables.h"

#include "base/sort.h"
#include "isa/operands.h"
#include "model/tables.h"

/* A register and a number. */
struct sum {
    struct jd_reg base;
    uint64_t displacement;
};

/* ARM reaches far into a pool in two steps: "add x16, x27, #0x1, lsl #12; ldr x0, [x16, #0x8]". */
static bool is_step(const struct jd_operands *operands)
{
    return operands->action == JD_DOES_ADD && operands->count == 3 &&
           operands->at[2].kind == JD_OPERAND_IMMEDIATE;
}

static void note_access(struct jd_analysis *analysis, struct jd_arena *arena, uint64_t address,
                        const struct sum *access)
{
    for (size_t i = 0; i < analysis->method->tables.count; i++) {
        const struct jd_vm_table *table = &analysis->method->tables.at[i];
        if (!table->base ||
            !jd_is_same_reg(jd_reg_named(analysis->method->arch, table->base), access->base))
            continue;
        size_t at = JD_LOWER_BOUND(table->rows, access->displacement);
        const struct jd_table_row *row = at < table->rows.count ? &table->rows.at[at] : NULL;
        if (row && row->key == access->displacement && row->note.text)
            JD_APPEND(arena, analysis->remarks,
                      (struct jd_remark){address, JD_REMARK_NOTE, .note = &row->note});
    }
}

static void note_accesses(struct jd_analysis *analysis, struct jd_arena *arena)
{
    struct jd_reg stepped = {0}; /* the register in which the last instruction left `step` */
    struct sum step = {0};
    for (uint32_t position = 0; position < analysis->size; position++) {
        uint8_t mark = analysis->marks[position];
        if (!(mark & JD_MARK_SIZE))
            continue;
        struct jd_insn insn;
        struct jd_operands operands;
        uint64_t address = jd_decode_at(analysis, position, &insn);
        jd_insn_operands(analysis->decoders[!!(mark & JD_MARK_OTHER_ISA)], &insn, &operands);
        const struct jd_operand *memory = jd_memory_operand(&operands);
        if (jd_is_plain_memory(memory)) {
            struct sum access = {memory->reg, (uint64_t)memory->value};
            if (jd_is_same_reg(stepped, access.base) && !jd_label_at(analysis, position))
                access = (struct sum){step.base, step.displacement + access.displacement};
            note_access(analysis, arena, address, &access);
        }
        stepped = is_step(&operands) ? operands.at[0].reg : (struct jd_reg){0};
        step = (struct sum){operands.at[1].reg, (uint64_t)operands.at[2].value};
    }
}

void jd_note_table_rows(struct jd_analysis *analysis, struct jd_arena *arena)
{
    bool has_base = false;
    for (size_t i = 0; i < analysis->method->tables.count; i++) {
        const struct jd_vm_table *table = &analysis->method->tables.at[i];
        has_base |= table->base != NULL;
        for (size_t r = 0; !table->base && r < table->rows.count; r++) {
            const struct jd_note *note = &table->rows.at[r].note;
            if (note->text)
                JD_APPEND(arena, analysis->remarks,
                          (struct jd_remark){note->address, JD_REMARK_NOTE, .note = note});
        }
    }
    if (has_base)
        note_accesses(analysis, arena);
}
