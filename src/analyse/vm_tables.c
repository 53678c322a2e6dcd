/* An instruction's effect tells only of plain loads and stores, but a pool is also compared with,
 * pushed and called through. So memory operands are read from the text. */
#include "analyse/vm_tables.h"

#include <stdlib.h>

#include "base/sort.h"
#include "model/tables.h"

/* A register and a number. */
struct sum {
    char base[JD_MAX_REGISTER_NAME + 1];
    uint64_t displacement;
};

static const char *take_register(const char *text, char name[JD_MAX_REGISTER_NAME + 1])
{
    text += strspn(text, " ,%$");
    size_t size =
        JD_MIN(strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789"), (size_t)JD_MAX_REGISTER_NAME);
    *(char *)mempcpy(name, text, size) = '\0';
    return text + size;
}

/* Takes ", #-0x8" or " - 0x8"; leaves anything else, with 0 for its value. */
static const char *take_number(const char *text, uint64_t *value)
{
    const char *digits = text + strspn(text, " ,#+-");
    char *end = (char *)text;
    *value = *digits >= '0' && *digits <= '9' ? strtoull(digits, &end, 0) : 0;
    *value = memchr(text, '-', (size_t)(digits - text)) ? -*value : *value;
    return end;
}

/* "[r15 + 0x17]", "[x27, #0x10]", "0x17(%r15)", or LoongArch's "ld.d $a0, $s7, 0x10". */
static bool find_access(const char *text, enum jitdis_arch arch, struct sum *access)
{
    if (arch == JITDIS_ARCH_LOONGARCH64) {
        const char *comma = strchr(text, ','), *stem = text + strspn(text, "fvx");
        return comma && (strncmp(stem, "ld", 2) == 0 || strncmp(stem, "st", 2) == 0) &&
               !*take_number(take_register(comma, access->base), &access->displacement);
    }
    const char *open = strpbrk(text, "[("), *number = open;
    if (!open)
        return false;
    const char *rest = take_register(open + 1, access->base);
    if (*open == '[')
        return *take_number(rest, &access->displacement) == ']';
    while (number > text && !strchr(" ,*", number[-1]))
        number--;
    return *rest == ')' && take_number(number, &access->displacement) == open;
}

/* ARM reaches far into a pool in two steps: "add x16, x27, #0x1, lsl #12; ldr x0, [x16, #0x8]". */
static bool find_step(const char *text, char to[JD_MAX_REGISTER_NAME + 1], struct sum *step)
{
    if (strncmp(text, "add ", 4) != 0)
        return false;
    const char *operand = take_register(take_register(text + 3, to), step->base);
    const char *rest = take_number(operand, &step->displacement);
    bool is_shifted = strcmp(rest, ", lsl #12") == 0;
    step->displacement <<= is_shifted ? 12 : 0;
    return rest > operand && (is_shifted || !*rest);
}

static void note_access(struct jd_analysis *analysis, struct jd_arena *arena, uint64_t address,
                        const struct sum *access)
{
    for (size_t i = 0; i < analysis->method->tables.count; i++) {
        const struct jd_vm_table *table = &analysis->method->tables.at[i];
        if (!table->base || strcmp(table->base, access->base) != 0)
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
    char text[JD_TEXT_ROOM + 1], stepped[JD_MAX_REGISTER_NAME + 1] = "";
    struct sum step = {0}, access;
    for (uint32_t position = 0; position < analysis->size; position++) {
        uint8_t mark = analysis->marks[position];
        if (!(mark & JD_MARK_SIZE))
            continue;
        struct jd_insn insn;
        uint64_t address = jd_decode_at(analysis, position, &insn);
        struct jd_decoder *decoder = analysis->decoders[!!(mark & JD_MARK_OTHER_ISA)];
        *(insn.facts.flow == JD_FLOW_INVALID ? text : jd_insn_text(decoder, &insn, text)) = '\0';
        if (find_access(text, decoder->arch, &access)) {
            if (*stepped && !jd_label_at(analysis, position) && strcmp(access.base, stepped) == 0) {
                step.displacement += access.displacement;
                access = step;
            }
            note_access(analysis, arena, address, &access);
        }
        if (!find_step(text, stepped, &step))
            *stepped = '\0';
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
