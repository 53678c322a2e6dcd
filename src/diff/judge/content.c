#include "diff/judge/content.h"

#include "diff/judge/operand.h"
#include "model/symbols.h"

enum {
    LONGEST_CONSTANT = 1 << 16,
    SHORTEST_STRING = 6, /* fewer printable bytes may well be the start of a table */
};

struct contents {
    const uint8_t *bytes[2];
    size_t size; /* that both have */
};

static uint32_t case_position(const struct jd_judge *judge, const struct jd_operand_pair *table,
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
static bool judge_table(const struct jd_judge *judge, const struct jd_operand_pair *table,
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

bool jd_have_equal_content(const struct jd_judge *judge, const uint64_t starts[2], size_t size)
{
    for (size_t at = 0; at < size;) {
        size_t sizes[2] = {0, 0};
        const uint8_t *bytes[2];
        for (size_t side = 0; side < 2; side++)
            bytes[side] = jd_symbols_content(jd_method_of(judge, side)->symbols, starts[side] + at,
                                             &sizes[side]);
        size_t part = JD_MIN(JD_MIN(sizes[0], sizes[1]), size - at);
        if (!sizes[0] != !sizes[1] || (part && memcmp(bytes[0], bytes[1], part) != 0))
            return false;
        at += part ? part : 8 - at % 8;
    }
    return true;
}

/* How much is left of the object that holds the address; 0 if no symbol says. */
static size_t size_by_symbol(const struct jitdis_method *method, uint64_t address)
{
    struct jd_found found = jd_symbols_find(method->symbols, address, method->time);
    return found.symbol && found.symbol->size ? found.symbol->size - found.offset : 0;
}

/* Word by word, since it may hold addresses.  */
static enum jitdis_reason judge_object(struct jd_judge *judge, struct contents contents)
{
    enum jitdis_reason reason = JITDIS_REASON_NONE;
    for (size_t at = 0; at < contents.size && reason < JITDIS_REASON_ENCODING;) {
        struct jd_operand_pair load = {
            .data_size = (uint8_t)JD_MIN(judge->arch->pointer_size, contents.size - at)};
        const uint8_t *words[2] = {contents.bytes[0] + at, contents.bytes[1] + at};
        reason = jd_worse(reason, jd_judge_literal(judge, &load, words));
        at += load.data_size;
    }
    return reason;
}

static enum jitdis_reason judge_unsized(struct jd_judge *judge,
                                        const struct jd_operand_pair *operand,
                                        struct contents contents)
{
    enum jitdis_reason reason;
    if (judge_table(judge, operand, contents, true, &reason) ||
        judge_table(judge, operand, contents, false, &reason))
        return reason;
    size_t size = string_size(contents.bytes[0], contents.size);
    if (!size || !string_size(contents.bytes[1], contents.size))
        return JITDIS_REASON_UNCAPTURED_DATA;
    return memcmp(contents.bytes[0], contents.bytes[1], size) ? JITDIS_REASON_LITERAL
                                                              : JITDIS_REASON_NONE;
}

bool jd_judge_read_only(struct jd_judge *judge, const struct jd_operand_pair *operand,
                        enum jitdis_reason *reason)
{
    struct contents contents = {.size = LONGEST_CONSTANT};
    if (judge->is_in_content)
        return false;
    for (size_t side = 0; side < 2; side++) {
        size_t size = 0;
        contents.bytes[side] =
            jd_symbols_content(jd_method_of(judge, side)->symbols, operand->values[side], &size);
        contents.size = JD_MIN(contents.size, size);
        if (!contents.bytes[side] || size < operand->data_size)
            return false;
    }
    size_t sizes[2] = {operand->data_size, operand->data_size};
    for (size_t side = 0; side < 2 && !operand->data_size; side++)
        sizes[side] = size_by_symbol(jd_method_of(judge, side), operand->values[side]);
    bool is_sized = sizes[0] && sizes[1];
    contents.size = is_sized ? JD_MIN(contents.size, sizes[0]) : contents.size;

    judge->is_in_content = true;
    *reason = is_sized && sizes[0] != sizes[1] ? JITDIS_REASON_LITERAL
              : memcmp(contents.bytes[0], contents.bytes[1], contents.size) == 0
                  ? JITDIS_REASON_NONE
              : operand->data_size ? jd_judge_literal(judge, operand, contents.bytes)
              : is_sized           ? judge_object(judge, contents)
                                   : judge_unsized(judge, operand, contents);
    judge->is_in_content = false;
    /* A large object comes in pieces, and only the first has been judged. */
    if (is_sized && !*reason && contents.size < JD_MIN(sizes[0], LONGEST_CONSTANT) &&
        !jd_have_equal_content(judge, operand->values, JD_MIN(sizes[0], LONGEST_CONSTANT)))
        *reason = JITDIS_REASON_UNCAPTURED_DATA;
    return true;
}
