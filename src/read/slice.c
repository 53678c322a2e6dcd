#include "read/slice.h"

#include <stdlib.h>

const uint8_t jd_hex_digits[256] = {
    ['0'] = 1,  2,  3,  4,  5,  6,  7, 8, 9, 10, //
    ['A'] = 11, 12, 13, 14, 15, 16,              //
    ['a'] = 11, 12, 13, 14, 15, 16,
};

bool jd_take(struct jd_slice *text, const char *phrase)
{
    struct jd_slice rest = *text;
    jd_skip_blanks(&rest);
    for (; *phrase; phrase++) {
        char c = jd_peek(rest);
        if (*phrase == ' ' && jd_is_blank(c))
            jd_skip_blanks(&rest);
        else if (jd_lower(c) == jd_lower(*phrase))
            rest.at++;
        else
            return false;
    }
    *text = rest;
    return true;
}

/* Nearly every line of a log starts with 16 digits, so they are read at once. */
static bool read_16_digits(const char *digits, uint64_t *value)
{
    typedef uint8_t bytes16 __attribute__((vector_size(16)));
    typedef uint16_t pairs8 __attribute__((vector_size(16)));
    typedef uint8_t bytes8 __attribute__((vector_size(8)));
    typedef uint64_t words2 __attribute__((vector_size(16)));

    bytes16 text;
    memcpy(&text, digits, sizeof text);
    bytes16 is_letter = (bytes16)((text | 0x20) - 'a' < 6);
    words2 is_digit = (words2)(is_letter | (bytes16)(text - '0' < 10));
    pairs8 nibbles = (pairs8)((text & 15) + (is_letter & 9));
    bytes8 bytes = __builtin_convertvector((nibbles << 4 | nibbles >> 8) & 0xff, bytes8);
    if ((is_digit[0] & is_digit[1]) != UINT64_MAX)
        return false;
    *value = jd_load(&bytes, 8, true);
    return true;
}

static unsigned take_digits(struct jd_slice *text, const char *start, unsigned most,
                            uint64_t *value)
{
    const char *at = start, *end = start + JD_MIN((size_t)most, (size_t)(text->end - start));
    uint64_t sum = 0;
    if (end - at == 16 && read_16_digits(at, &sum))
        at = end;
    for (; at < end && jd_hex_digits[(uint8_t)*at]; at++)
        sum = sum << 4 | (jd_hex_digits[(uint8_t)*at] - 1U);
    if (at > start) {
        *value = sum;
        text->at = at;
    }
    return (unsigned)(at - start);
}

unsigned jd_take_hex(struct jd_slice *text, unsigned most, uint64_t *value)
{
    struct jd_slice rest = *text;
    jd_skip_blanks(&rest);
    return take_digits(text, rest.at, most, value);
}

unsigned jd_take_address(struct jd_slice *text, unsigned most, uint64_t *value)
{
    struct jd_slice rest = *text;
    jd_skip_blanks(&rest);
    if (jd_size(rest) < 3 || rest.at[0] != '0' || jd_lower(rest.at[1]) != 'x')
        return 0;
    return take_digits(text, rest.at + 2, most, value);
}

bool jd_take_decimal(struct jd_slice *text, int64_t *value)
{
    struct jd_slice rest = *text;
    jd_skip_blanks(&rest);
    bool is_negative = jd_peek(rest) == '-';
    rest.at += is_negative;
    if (!jd_is_digit(jd_peek(rest)))
        return false;
    int64_t sum = 0;
    for (; jd_is_digit(jd_peek(rest)); rest.at++)
        if (__builtin_mul_overflow(sum, 10, &sum) ||
            __builtin_add_overflow(sum, *rest.at - '0', &sum))
            return false;
    *value = is_negative ? -sum : sum;
    *text = rest;
    return true;
}

struct jd_slice jd_take_word(struct jd_slice *text)
{
    jd_skip_blanks(text);
    const char *start = text->at;
    while (text->at < text->end && !jd_is_blank(*text->at))
        text->at++;
    return (struct jd_slice){start, text->at};
}

bool jd_take_through(struct jd_slice *text, const char *phrase, struct jd_slice *before)
{
    char first = jd_lower(*phrase);
    bool has_case = first >= 'a' && first <= 'z';
    for (const char *at = text->at; at < text->end; at++) {
        if (!has_case && !(at = memchr(at, first, (size_t)(text->end - at))))
            break;
        struct jd_slice rest = {at, text->end};
        if (jd_lower(*at) == first && jd_take(&rest, phrase)) {
            if (before)
                *before = (struct jd_slice){text->at, at};
            *text = rest;
            return true;
        }
    }
    return false;
}

char *jd_copy_tidy(struct jd_arena *arena, struct jd_slice text)
{
    char *copy = jd_copy_slice(arena, jd_trim(text)), *out = copy;
    if (!copy)
        return NULL;
    for (const char *at = copy; *at; at++)
        if (!jd_is_blank(*at))
            *out++ = *at;
        else if (out[-1] != ' ')
            *out++ = ' ';
    *out = 0;
    return copy;
}

char *jd_copy_lower(struct jd_arena *arena, struct jd_slice text)
{
    char *copy = jd_copy_tidy(arena, text);
    for (char *at = copy; at && *at; at++)
        *at = jd_lower(*at);
    return copy;
}

void jd_buffer_add(struct jd_buffer *buffer, const void *bytes, size_t size)
{
    if (size == 0)
        return;
    if (size > buffer->capacity - buffer->size) {
        size_t capacity = JD_MAX(2 * buffer->capacity, buffer->size + size + 256);
        char *grown = buffer->failed ? NULL : realloc(buffer->at, capacity);
        buffer->failed = !grown;
        if (!grown)
            return;
        buffer->at = grown;
        buffer->capacity = capacity;
    }
    if (bytes)
        memcpy(buffer->at + buffer->size, bytes, size);
    else
        memset(buffer->at + buffer->size, 0, size);
    buffer->size += size;
}

void jd_buffer_deinit(struct jd_buffer *buffer)
{
    free(buffer->at);
    *buffer = (struct jd_buffer){0};
}
