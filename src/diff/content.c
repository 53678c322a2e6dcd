/* Constants that a linked file keeps apart from the code, in its read-only sections. */
#include "diff/judge.h"
#include "model/symbols.h"

enum {
    LONGEST_CONSTANT = 1 << 16,
    SHORTEST_STRING = 6, /* fewer printable bytes may well be the start of a table */
};

struct contents {
    const uint8_t *bytes[2];
    size_t size; /* that both have */
};

static uint32_t case_position(const struct jd_judge *judge, const struct jd_operand *table,
                              const uint8_t *entry, size_t side, bool is_relative)
{
    size_t size = is_relative ? 4 : judge->arch->pointer_size;
    uint64_t value = jd_load(entry, size, judge->arch->big_endian);
    return jd_position_of(&judge->sides[side].analysis,
                          is_relative ? table->values[side] + (uint64_t)jd_sign_extend(value, 32)
                                      : value);
}

/* Returns whether it starts as a jump table, which goes on for as long as it leads into the method.
 * What follows may pass for more entries, so a mismatch is not sure to be a change. */
static bool judge_table(const struct jd_judge *judge, const struct jd_operand *table,
                        struct contents contents, bool is_relative, enum jitdis_reason *reason)
{
    size_t size = is_relative ? 4 : judge->arch->pointer_size, at = 0;
    *reason = JITDIS_REASON_NONE;
    for (; at + size <= contents.size && !*reason; at += size) {
        uint32_t one = case_position(judge, table, contents.bytes[0] + at, 0, is_relative);
        uint32_t other = case_position(judge, table, contents.bytes[1] + at, 1, is_relative);
        if (one == JD_NOWHERE && other == JD_NOWHERE)
            break;
        if (one == JD_NOWHERE || other == JD_NOWHERE || !jd_positions_correspond(judge, one, other))
            *reason = JITDIS_REASON_UNCAPTURED_DATA;
    }
    /* A case that leads out of the method, to cold code, would hide those after it. */
    if (!*reason && at && at + 2 * size <= contents.size &&
        case_position(judge, table, contents.bytes[0] + at + size, 0, is_relative) != JD_NOWHERE)
        *reason = JITDIS_REASON_UNCAPTURED_DATA;
    return at >= 2 * size;
}

/* With its NUL; 0 if the bytes are no string. */
static size_t string_size(const uint8_t *bytes, size_t most)
{
    size_t size = 0;
    while (size < most && ((bytes[size] >= ' ' && bytes[size] <= '~') || bytes[size] == '\n'))
        size++;
    return size >= SHORTEST_STRING && size < most && !bytes[size] ? size + 1 : 0;
}

bool jd_judge_read_only(struct jd_judge *judge, const struct jd_operand *operand,
                        enum jitdis_reason *reason)
{
    struct contents contents = {.size = LONGEST_CONSTANT};
    for (size_t side = 0; side < 2; side++) {
        size_t size = 0;
        contents.bytes[side] =
            jd_symbols_content(jd_method_of(judge, side)->symbols, operand->values[side], &size);
        contents.size = JD_MIN(contents.size, size);
        if (!contents.bytes[side] || size < operand->data_size)
            return false;
    }
    if (operand->data_size) {
        *reason = jd_judge_literal(judge, operand, contents.bytes);
        return true;
    }
    /* Nothing says where it ends. */
    if (memcmp(contents.bytes[0], contents.bytes[1], contents.size) == 0) {
        *reason = JITDIS_REASON_NONE;
        return true;
    }
    if (judge_table(judge, operand, contents, true, reason) ||
        judge_table(judge, operand, contents, false, reason))
        return true;
    size_t size = string_size(contents.bytes[0], contents.size);
    *reason = !size || !string_size(contents.bytes[1], contents.size)
                  ? JITDIS_REASON_UNCAPTURED_DATA
              : memcmp(contents.bytes[0], contents.bytes[1], size) ? JITDIS_REASON_LITERAL
                                                                   : JITDIS_REASON_NONE;
    return true;
}
