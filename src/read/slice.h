/* Taking text apart in place. A phrase matches in any case, and a blank in it matches any run of
 * blanks, since text that was pasted keeps neither. */
#ifndef JD_READ_SLICE_H
#define JD_READ_SLICE_H

#include "base/arena.h"

struct jd_slice {
    const char *at, *end;
};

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

static inline void jd_skip_blanks(struct jd_slice *text)
{
    while (text->end - text->at >= 8 && memcmp(text->at, "        ", 8) == 0)
        text->at += 8;
    while (text->at < text->end && jd_is_blank(*text->at))
        text->at++;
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

/* Each jd_take function passes over blanks and then what it names; on failure it takes nothing. */
bool jd_take(struct jd_slice *text, const char *phrase);
/* At most `most` digits, up to 16. Returns how many there were. */
unsigned jd_take_hex(struct jd_slice *text, unsigned most, uint64_t *value);
/* The same after "0x". */
unsigned jd_take_address(struct jd_slice *text, unsigned most, uint64_t *value);
bool jd_take_decimal(struct jd_slice *text, int64_t *value);
/* Up to the next blank. */
struct jd_slice jd_take_word(struct jd_slice *text);
/* Takes everything through the first `phrase`. `before`, which may be NULL, gets what led to it. */
bool jd_take_through(struct jd_slice *text, const char *phrase, struct jd_slice *before);

static inline bool jd_starts_with(struct jd_slice text, const char *phrase)
{
    return jd_take(&text, phrase);
}

static inline bool jd_contains(struct jd_slice text, const char *phrase)
{
    return jd_take_through(&text, phrase, NULL);
}

static inline bool jd_equals(struct jd_slice text, const char *phrase)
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

/* A trimmed copy in which each run of blanks is one space. */
char *jd_copy_tidy(struct jd_arena *arena, struct jd_slice text);

/* The same, in lower case. */
char *jd_copy_lower(struct jd_arena *arena, struct jd_slice text);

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
