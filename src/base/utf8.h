/* Telling text from bytes that only look like it. mbrtowc depends on the host's locale. */
#ifndef JD_BASE_UTF8_H
#define JD_BASE_UTF8_H

#include "base/util.h"

#define JD_NOT_UTF8 UINT32_MAX

/* Reads one character from `left` > 0 bytes and returns its size.
 * A byte that starts no valid sequence has size 1 and the code JD_NOT_UTF8. */
static inline size_t jd_utf8_decode(const char *text, size_t left, uint32_t *code)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    uint32_t lead = (uint8_t)text[0];
    size_t size = (size_t)__builtin_clz(~(lead << 24));
    *code = size ? JD_NOT_UTF8 : lead;
    if (size < 2 || size > 4 || size > left)
        return 1;

    uint32_t value = lead & 0x7fU >> size;
    for (size_t i = 1; i < size; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 1;
        value = value << 6 | (text[i] & 0x3f);
    }
    if (value < least[size] || value > 0x10ffff || (value & ~0x7ffU) == 0xd800)
        return 1;
    *code = value;
    return size;
}

/* Turns Java's "modified UTF-8", which spells a character past U+FFFF as two surrogates, into
 * UTF-8, in place. Returns `text`, which may be NULL. */
char *jd_join_surrogates(char *text);

/* False for what a terminal would act on: C0 and C1 controls and the overrides of direction. */
static inline bool jd_is_printable(uint32_t code)
{
    bool control = code < 0x20 || (code >= 0x7f && code < 0xa0);
    bool direction = (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    return !control && !direction && code != JD_NOT_UTF8;
}

#endif
