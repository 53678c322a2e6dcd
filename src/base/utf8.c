#include "base/utf8.h"

/* The ten bits of a surrogate whose second byte starts with `kind`, or a negative number. */
static int32_t surrogate_at(const char *text, unsigned kind)
{
    const uint8_t *bytes = (const uint8_t *)text;
    return bytes[0] == 0xed && (bytes[1] & 0xf0U) == kind && (bytes[2] & 0xc0) == 0x80
               ? (bytes[1] & 0xf) << 6 | (bytes[2] & 0x3f)
               : -1;
}

char *jd_join_surrogates(char *text)
{
    char *out = text ? strchr(text, '\xed') : NULL;
    if (!out)
        return text;
    for (const char *at = out; *at;) {
        int32_t high = surrogate_at(at, 0xa0), low = high < 0 ? -1 : surrogate_at(at + 3, 0xb0);
        if (low < 0) {
            *out++ = *at++;
            continue;
        }
        int32_t code = 0x10000 + (high << 10 | low);
        *out++ = (char)(0xf0 | code >> 18);
        for (int shift = 12; shift >= 0; shift -= 6)
            *out++ = (char)(0x80 | (code >> shift & 0x3f));
        at += 6;
    }
    *out = '\0';
    return text;
}
