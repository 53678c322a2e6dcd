#include "operands.h"

#include <stdlib.h>

enum {
    HOLE = '?', /* stands for a number that was taken out of a text */
    THUMB_PC_AHEAD = 4,
    ARM64_ADR_LOW_BITS = 0x60000000, /* the decoder's mask leaves them out */
    ARM64_NARROWEST_UNSIGNED = 12,   /* in bits; its offsets of 7 and 9 bits have a sign */
};

/* Operands that the decoder does not single out, and that LLVM prints other than it holds them. */
static const struct field {
    enum jitdis_arch arch;
    struct jd_pattern pattern;
    uint32_t mask;
} encoded_fields[] = {
    {JITDIS_ARCH_AARCH64, {0x1f800000, 0x12000000}, 0x007ffc00}, /* and, orr, eor */
    {JITDIS_ARCH_AARCH64, {0x7f800000, 0x12800000}, 0x001fffe0}, /* movn */
    {JITDIS_ARCH_THUMB, {0xfffff800, 0xa000}, 0x00ff},           /* adr */
    {JITDIS_ARCH_THUMB, {0xffffff00, 0xb000}, 0x007f},           /* add to sp, sub */
};

static uint64_t encoded_field_of(enum jitdis_arch arch, uint64_t bits)
{
    for (const struct field *field = encoded_fields;
         field < encoded_fields + JD_COUNT(encoded_fields); field++)
        if (field->arch == arch && jd_matches(bits, field->pattern.mask, field->pattern.value))
            return field->mask;
    return 0;
}

static bool is_arm64_adr_or_adrp(const struct jd_decoder *decoder, const struct jd_word *word)
{
    return decoder->arch == JITDIS_ARCH_AARCH64 && jd_matches(word->bits, 0x1f000000, 0x10000000);
}

/* Arm64's operands are its fields, unscaled. The others' are in bytes. */
static uint64_t operand_of(const struct jd_decoder *decoder, const struct jd_facts *facts,
                           const struct jd_word *word)
{
    uint64_t field = encoded_field_of(decoder->arch, word->bits);
    if (field)
        return (word->bits & field) >> __builtin_ctzll(field);
    if (is_arm64_adr_or_adrp(decoder, word))
        return (uint64_t)(word->distance >> facts->page_bits);
    if (decoder->arch == JITDIS_ARCH_AARCH64) {
        unsigned width = jd_count_bits(word->mask);
        bool is_signed = facts->reference || width < ARM64_NARROWEST_UNSIGNED;
        return jd_bits((uint64_t)word->number, 0, is_signed ? 64 : width);
    }
    if (!facts->reference || facts->reference == JD_REFERS_TO_PAGE)
        return (uint64_t)word->number;
    return (uint64_t)(word->distance - (decoder->arch == JITDIS_ARCH_THUMB ? THUMB_PC_AHEAD : 0));
}

enum cdt_difference cdt_compare_fields(const struct jd_decoder *decoder, const struct jd_insn *left,
                                       const struct jd_insn *right, struct cdt_numbers *numbers)
{
    struct jd_word first = decoder->split(left->bytes, left->facts.size);
    struct jd_word second = decoder->split(right->bytes, right->facts.size);
    uint64_t mask = first.mask | encoded_field_of(decoder->arch, first.bits) |
                    (is_arm64_adr_or_adrp(decoder, &first) ? ARM64_ADR_LOW_BITS : 0);
    if (first.mask != second.mask || (first.bits ^ second.bits) & ~mask)
        return mask && decoder->arch == JITDIS_ARCH_AARCH64 ? CDT_ELSEWHERE : CDT_UNDECIDED;
    numbers->count = 1;
    numbers->values[0][0] = operand_of(decoder, &left->facts, &first);
    numbers->values[1][0] = operand_of(decoder, &right->facts, &second);
    return CDT_IN_NUMBER;
}

/* Whether the digits at `at` begin an operand. Those of a register, a lane or the shift that scales
 * another operand are part of what the instruction is. */
static bool starts_number(bool is_arm, const char *at)
{
    at -= at[-1] == '-';
    if (!is_arm)
        return at[-1] == ' ' || at[-1] == '\t' || at[-1] == '[' || at[-1] == ':';
    return at[-1] == '#' && (at[-2] == '\t' || at[-3] == ',');
}

/* Replaces each number by a hole, and returns how many there were. An address without a
 * displacement gets one of 0, so that it has the same form as one with. */
static size_t take_numbers(bool is_arm, const char *text, char *form, uint64_t *values)
{
    size_t count = 0;
    char *out = form;
    *out++ = *text;
    for (const char *at = text + 1; *at;) {
        bool has_room = count < CDT_MOST_NUMBERS;
        if (JD_UNLIKELY(jd_is_digit(*at)) && has_room && starts_number(is_arm, at)) {
            char *end;
            uint64_t value = strtoull(at, &end, 0);
            if (!*end || strchr(",]( :", *end)) {
                values[count++] = at[-1] == '-' || at[-2] == '-' ? -value : value;
                while (out > form + 1 && strchr(*end == ']' ? " +-#," : " +-#", out[-1]))
                    out--;
                *out++ = HOLE;
                at = end;
                continue;
            }
        } else if (JD_UNLIKELY(*at == ']') && has_room && out[-1] != HOLE) {
            values[count++] = 0;
            *out++ = HOLE;
        }
        *out++ = *at++;
    }
    *out = '\0';
    return count;
}

static size_t count_outside_brackets(const char *form, char wanted)
{
    size_t count = 0;
    for (int depth = 0; *form; form++) {
        count += !depth && *form == wanted;
        depth += (*form == '[' || *form == '{') - (*form == ']' || *form == '}');
    }
    return count;
}

static const char *reason_for(const char *left, const char *right)
{
    size_t same = 0;
    while (left[same] && left[same] == right[same])
        same++;
    const char *operands = strrchr(left, '\t');
    if (!operands || operands == left || operands[-1] == '\t' || left + same <= operands)
        return CDT_OPCODE_MISMATCH;
    if (count_outside_brackets(left, ',') != count_outside_brackets(right, ','))
        return "Operand Count Mismatch";
    if (count_outside_brackets(left, '[') != count_outside_brackets(right, '[') ||
        count_outside_brackets(left, HOLE) != count_outside_brackets(right, HOLE))
        return "Operand Kind Mismatch";
    while (same > 0 && !strchr("\t [#-*", left[same - 1]))
        same--;
    return jd_is_digit(left[same]) || jd_is_digit(right[same]) ? CDT_VALUE_MISMATCH
                                                               : "Operand Register Mismatch";
}

const char *cdt_compare_texts(enum jitdis_arch arch, const char *left, const char *right,
                              struct cdt_numbers *numbers)
{
    bool is_arm = arch == JITDIS_ARCH_AARCH64 || arch == JITDIS_ARCH_THUMB;
    char forms[2][JD_TEXT_ROOM] = {0};
    numbers->count = take_numbers(is_arm, left, forms[0], numbers->values[0]);
    take_numbers(is_arm, right, forms[1], numbers->values[1]);
    if (strcmp(forms[0], forms[1]) != 0)
        return reason_for(forms[0], forms[1]);
    /* Two encodings that read the same are two opcodes to LLVM. */
    bool reads_the_same =
        memcmp(numbers->values[0], numbers->values[1], numbers->count * sizeof(uint64_t)) == 0;
    return reads_the_same ? CDT_OPCODE_MISMATCH : NULL;
}
