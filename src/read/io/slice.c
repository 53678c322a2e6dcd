#include "read/io/slice.h"

#include <stdlib.h>

const uint8_t jd_hex_digits[256] = {
    ['0'] = 1,  2,  3,  4,  5,  6,  7, 8, 9, 10, //
    ['A'] = 11, 12, 13, 14, 15, 16,              //
    ['a'] = 11, 12, 13, 14, 15, 16,
};

const char *jd_end_of_phrase(struct jd_slice text, const char *phrase)
{
    for (; *phrase; phrase++) {
        char c = jd_peek(text);
        if (*phrase == ' ' && jd_is_blank(c))
            jd_skip_blanks(&text);
        else if (c == *phrase || jd_lower(c) == jd_lower(*phrase))
            text.at++;
        else
            return NULL;
    }
    return text.at;
}

unsigned jd_take_hex(struct jd_slice *text, unsigned most, uint64_t *value)
{
    struct jd_slice rest = *text;
    jd_skip_blanks(&rest);
    const char *at = rest.at, *end = at + JD_MIN((size_t)most, jd_size(rest));
    uint64_t sum = 0;
    for (; at < end && jd_hex_digits[(uint8_t)*at]; at++)
        sum = sum << 4 | (jd_hex_digits[(uint8_t)*at] - 1U);
    if (at > rest.at) {
        *value = sum;
        text->at = at;
    }
    return (unsigned)(at - rest.at);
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

/* Of these 16 characters, with the one after them: whether a blank is any but a single space. */
static bool is_untidy(const char *at)
{
    jd_chars16 chars = jd_load_16(at), next = jd_load_16(at + 1);
    return jd_bits_of_16((chars < ' ') | (next < ' ') | ((chars == ' ') & (next == ' ')));
}

char *jd_put_tidy(char *out, struct jd_slice text)
{
    enum {
        STEP = sizeof(jd_chars16)
    };
    const char *start = text.at;
    for (; jd_size(text) > STEP && !is_untidy(text.at); text.at += STEP)
        out = mempcpy(out, text.at, STEP);
    if (text.at > start && jd_size(text) <= STEP && !is_untidy(text.end - STEP - 1))
        return mempcpy(out + jd_size(text) - STEP, text.end - STEP, STEP);
    for (bool was_blank = false; text.at < text.end; text.at++) {
        bool is_blank = jd_is_blank(*text.at);
        *out = (char)(is_blank ? ' ' : *text.at);
        out += !(is_blank && was_blank);
        was_blank = is_blank;
    }
    return out;
}

char *jd_copy_tidy(struct jd_arena *arena, struct jd_slice text)
{
    text = jd_trim(text);
    char *copy = jd_arena_alloc(arena, jd_size(text) + 1);
    if (copy)
        *jd_put_tidy(copy, text) = 0;
    return copy;
}

char *jd_copy_lower(struct jd_arena *arena, struct jd_slice text)
{
    char *copy = jd_copy_tidy(arena, text);
    for (char *at = copy; at && *at; at++)
        *at = jd_lower(*at);
    return copy;
}

const char *jd_join(struct jd_arena *arena, const char *first, const char *separator,
                    const char *second)
{
    if (!first || !second)
        return first ? first : second;
    char *both = jd_arena_alloc(arena, strlen(first) + strlen(separator) + strlen(second) + 1);
    if (both)
        stpcpy(stpcpy(stpcpy(both, first), separator), second);
    return both;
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
