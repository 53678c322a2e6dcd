/* Taking text apart in place. A phrase matches in any case, and a blank in it matches any run of
 * blanks, since text that was pasted keeps neither. */
#ifndef JD_READ_IO_SLICE_H
#define JD_READ_IO_SLICE_H

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "base/arena.h"

struct jd_slice {
    const char *at, *end;
};

/* For looking at 16 characters at once. */
typedef int8_t jd_chars16 __attribute__((vector_size(16)));
typedef uint64_t jd_words2 __attribute__((vector_size(16)));

static inline jd_chars16 jd_load_16(const char *at)
{
    jd_chars16 chars;
    memcpy(&chars, at, sizeof chars);
    return chars;
}

/* A bit for each character of which a comparison was true. */
static inline unsigned jd_bits_of_16(jd_chars16 found)
{
#ifdef __SSE2__
    return (unsigned)_mm_movemask_epi8((__m128i)found);
#else
    jd_words2 bits = ((jd_words2)found & 0x8040201008040201U) * 0x0101010101010101U >> 56;
    return (unsigned)(bits[0] | bits[1] << 8);
#endif
}

/* A bit for each of 16 characters that is printable ASCII. */
JD_HOT uint64_t jd_find_printable(const char *at)
{
    return jd_bits_of_16(jd_load_16(at) >= ' ');
}

enum {
    JD_LOOK = 64
};

/* The first character that is not printable ASCII, or NULL if there is none before `last`. May read
 * up to JD_LOOK characters past `last`. */
JD_HOT const char *jd_end_of_printable(const char *at, const char *last)
{
    for (; at < last; at += JD_LOOK) {
        uint64_t others = ~(jd_find_printable(at) | jd_find_printable(at + 16) << 16 |
                            jd_find_printable(at + 32) << 32 | jd_find_printable(at + 48) << 48);
        if (others)
            return at + __builtin_ctzll(others);
    }
    return NULL;
}

/* The start of the next line, if this one ends at `at`; else NULL. Reads two characters. */
JD_HOT const char *jd_after_line_end(const char *at)
{
    return *at == '\n' ? at + 1 : memcmp(at, "\r\n", 2) == 0 ? at + 2 : NULL;
}

/* Each digit's value plus one; 0 for any other character. */
extern const uint8_t jd_hex_digits[256];

static inline size_t jd_size(struct jd_slice text)
{
    return (size_t)(text.end - text.at);
}

static inline struct jd_slice jd_slice_of(const char *text)
{
    return (struct jd_slice){text, text + strlen(text)};
}

static inline bool jd_is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\n';
}

static inline bool jd_is_alphanumeric(char c)
{
    return jd_is_digit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

static inline char jd_lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c | 0x20 : c);
}

/* The first character, or NUL. */
static inline char jd_peek(struct jd_slice text)
{
    return (char)(text.at < text.end ? *text.at : 0);
}

JD_HOT void jd_skip_blanks(struct jd_slice *text)
{
    while (text->at < text->end && (uint8_t)*text->at <= ' ' && jd_is_blank(*text->at)) {
        text->at++;
        if (text->end - text->at >= 16 && *text->at == ' ')
            text->at += __builtin_ctz(~jd_bits_of_16(jd_load_16(text->at) == ' '));
    }
}

static inline struct jd_slice jd_trim(struct jd_slice text)
{
    jd_skip_blanks(&text);
    while (text.end > text.at && jd_is_blank(text.end[-1]))
        text.end--;
    return text;
}

/* The byte that two digits spell, or a negative number. */
static inline int jd_hex_pair(const char *digits)
{
    int high = jd_hex_digits[(uint8_t)digits[0]], low = jd_hex_digits[(uint8_t)digits[1]];
    return high && low ? (high - 1) << 4 | (low - 1) : -1;
}

/* The eight bytes that 16 digits spell, the first one lowest. False if some are no digits. */
JD_HOT bool jd_read_16_digits(uint64_t first_half, uint64_t second_half, uint64_t *bytes)
{
    typedef uint16_t pairs8 __attribute__((vector_size(16)));
    typedef uint8_t bytes8 __attribute__((vector_size(8)));
    typedef uint8_t bytes16 __attribute__((vector_size(16)));

    bytes16 text = (bytes16)(jd_words2){first_half, second_half};
    bytes16 is_letter = (bytes16)((text | 0x20) - 'a' < 6);
    jd_chars16 is_digit = (jd_chars16)(is_letter | (bytes16)(text - '0' < 10));
    pairs8 nibbles = (pairs8)((text & 15) + (is_letter & 9));
    bytes8 packed = __builtin_convertvector((nibbles << 4 | nibbles >> 8) & 0xff, bytes8);
    memcpy(bytes, &packed, sizeof packed);
    return jd_bits_of_16(is_digit) == 0xffff;
}

/* Where `phrase` ends if the text starts with it; else NULL. */
const char *jd_end_of_phrase(struct jd_slice text, const char *phrase);

/* Each jd_take function passes over blanks and then what it names; on failure it takes nothing. */
JD_HOT bool jd_take(struct jd_slice *text, const char *phrase)
{
    /* Most text fails at its first character, or else is spelled just like the phrase. */
    struct jd_slice rest = *text;
    jd_skip_blanks(&rest);
    if ((jd_peek(rest) | 0x20) != (*phrase | 0x20) && *phrase)
        return false;
    size_t size = __builtin_constant_p(strlen(phrase)) ? strlen(phrase) : 0;
    bool is_exact = size && jd_size(rest) >= size && memcmp(rest.at, phrase, size) == 0;
    const char *end = is_exact ? rest.at + size : jd_end_of_phrase(rest, phrase);
    text->at = end ? end : text->at;
    if (is_exact && phrase[size - 1] == ' ')
        jd_skip_blanks(text);
    return end;
}

/* At most `most` digits, up to 16. Returns how many there were. */
unsigned jd_take_hex(struct jd_slice *text, unsigned most, uint64_t *value);
/* The same after "0x". */
JD_HOT unsigned jd_take_address(struct jd_slice *text, unsigned most, uint64_t *value)
{
    struct jd_slice rest = *text;
    uint64_t bytes;
    jd_skip_blanks(&rest);
    if (jd_size(rest) < 3 || rest.at[0] != '0' || (rest.at[1] | 0x20) != 'x' || rest.at[2] < '0')
        return 0;
    rest.at += 2;
    /* Fast path for 16 digits, with which nearly every line of a log starts. */
    if (most == 16 && jd_size(rest) >= 16 &&
        jd_read_16_digits(jd_load(rest.at, 8, false), jd_load(rest.at + 8, 8, false), &bytes)) {
        *value = __builtin_bswap64(bytes);
        text->at = rest.at + 16;
        return 16;
    }
    struct jd_slice copy = rest; /* a copy, so that the caller's slice can stay in registers */
    unsigned digits = jd_take_hex(&copy, most, value);
    text->at = digits ? copy.at : text->at;
    return digits;
}

bool jd_take_decimal(struct jd_slice *text, int64_t *value);
/* Up to the next blank. */
struct jd_slice jd_take_word(struct jd_slice *text);

/* Takes everything through the first `phrase`. `before`, which may be NULL, gets what led to it. */
JD_HOT bool jd_take_through(struct jd_slice *text, const char *phrase, struct jd_slice *before)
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

JD_HOT bool jd_starts_with(struct jd_slice text, const char *phrase)
{
    return jd_take(&text, phrase);
}

JD_HOT bool jd_contains(struct jd_slice text, const char *phrase)
{
    return jd_take_through(&text, phrase, NULL);
}

JD_HOT bool jd_equals(struct jd_slice text, const char *phrase)
{
    return jd_take(&text, phrase) && !jd_size(jd_trim(text));
}

/* Up to the last `c`; empty if there is none. */
static inline struct jd_slice jd_before_last(struct jd_slice text, char c)
{
    const char *last = memrchr(text.at, c, jd_size(text));
    return (struct jd_slice){text.at, last ? last : text.at};
}

static inline char *jd_copy_slice(struct jd_arena *arena, struct jd_slice text)
{
    return jd_arena_copy(arena, text.at, jd_size(text));
}

/* Writes the text with one space for each run of blanks, and returns the end. */
char *jd_put_tidy(char *out, struct jd_slice text);

/* A trimmed copy in which each run of blanks is one space. */
char *jd_copy_tidy(struct jd_arena *arena, struct jd_slice text);

/* The same, in lower case. */
char *jd_copy_lower(struct jd_arena *arena, struct jd_slice text);

/* The three as one string. If `first` or `second` is NULL, just the other. */
const char *jd_join(struct jd_arena *arena, const char *first, const char *separator,
                    const char *second);

/* Bytes on the heap that grow. All zero is empty; a failed allocation sets `failed` for good. */
struct jd_buffer {
    char *at;
    size_t size, capacity;
    bool failed;
};

/* Appends `size` bytes, or as many zeros if `bytes` is NULL. */
void jd_buffer_add(struct jd_buffer *buffer, const void *bytes, size_t size);
void jd_buffer_deinit(struct jd_buffer *buffer);

static inline void jd_buffer_add_slice(struct jd_buffer *buffer, struct jd_slice text)
{
    jd_buffer_add(buffer, text.at, jd_size(text));
}

static inline struct jd_slice jd_buffer_slice(const struct jd_buffer *buffer)
{
    return buffer->at ? (struct jd_slice){buffer->at, buffer->at + buffer->size} : jd_slice_of("");
}

#endif
