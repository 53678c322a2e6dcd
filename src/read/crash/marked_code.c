#include "read/crash/marked_code.h"

enum {
    ROW_SIZE = 16,
    MOST_BYTES = 4096,
    LONGEST_LOOK = 512, /* characters */
};

static bool is_opening(char c)
{
    return c == '<' || c == '(' || c == '[';
}

static bool is_separator(char c)
{
    return jd_is_blank(c) || is_opening(c) || c == '>' || c == ')' || c == ']' || c == '-';
}

/* The kernel and QEMU write these for what they could not read. */
static bool is_placeholder(char c)
{
    return c == 'X' || c == '?';
}

static struct jd_slice take_group(struct jd_slice *text, bool *is_marked)
{
    *is_marked = false;
    for (; text->at < text->end && is_separator(*text->at); text->at++)
        *is_marked |= is_opening(*text->at);
    const char *start = text->at;
    while (text->at < text->end && !is_separator(*text->at))
        text->at++;
    return (struct jd_slice){start, text->at};
}

static bool is_number(struct jd_slice group, bool allows_placeholders)
{
    for (const char *at = group.at; at < group.end; at++)
        if (!jd_hex_digits[(uint8_t)*at] && !(allows_placeholders && is_placeholder(*at)))
            return false;
    return jd_size(group) && jd_size(group) % 2 == 0;
}

struct jd_slice jd_leading_groups(struct jd_slice text, bool has_text_column)
{
    struct jd_slice rest = text;
    const char *end = text.at;
    bool is_marked;
    for (size_t count = 0; !has_text_column || count < ROW_SIZE; count++) {
        if (!is_number(take_group(&rest, &is_marked), true))
            break;
        while (rest.at < rest.end && is_separator(*rest.at) && !is_opening(*rest.at))
            rest.at++;
        end = rest.at;
    }
    return (struct jd_slice){text.at, end};
}

bool jd_starts_marked_code(struct jd_slice text)
{
    bool is_marked;
    text.end = text.at + JD_MIN(jd_size(text), (size_t)LONGEST_LOOK);
    return jd_starts_with(text, "Bad ") || jd_starts_with(text, "Unable to access") ||
           (is_number(take_group(&text, &is_marked), true) &&
            (is_marked || jd_size(take_group(&text, &is_marked))));
}

static size_t width_of_mark(struct jd_slice text)
{
    bool is_marked;
    for (struct jd_slice group; jd_size(group = take_group(&text, &is_marked));)
        if (is_marked)
            return is_number(group, false) ? jd_size(group) : 0;
    return 0;
}

struct jd_marked_code jd_read_marked_code(struct jd_slice text, struct jd_buffer *bytes)
{
    struct jd_marked_code code = {0};
    size_t width = width_of_mark(text);
    if (width != 2 && width != 4 && width != 8)
        return code;
    bool is_marked;
    for (struct jd_slice group; jd_size(group = take_group(&text, &is_marked));) {
        if (is_marked && !code.word_size) {
            code.word_size = (unsigned)width / 2;
            code.pc = bytes->size;
        }
        /* RISC-V mixes parcels with whole instructions of two. */
        size_t step = width == 8 && jd_size(group) == 4 ? 4 : width;
        if (!is_number(group, false) || jd_size(group) % step || bytes->size > MOST_BYTES) {
            code.is_spoilt |= !is_placeholder(*group.at);
            if (code.word_size)
                break;
            bytes->size = 0;
            continue;
        }
        for (uint64_t value; jd_take_hex(&group, (unsigned)step, &value);)
            jd_buffer_add(bytes, &value, step / 2);
    }
    return code;
}

void jd_read_numbers(struct jd_slice text, unsigned word_size, struct jd_buffer *bytes)
{
    while (bytes->size < MOST_BYTES) {
        struct jd_slice word = jd_take_word(&text);
        uint64_t value;
        jd_take(&word, "0x");
        if (!jd_take_hex(&word, 2 * word_size, &value) || jd_size(word))
            return;
        jd_buffer_add(bytes, &value, word_size);
    }
}
