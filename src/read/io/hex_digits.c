#include "read/io/hex_digits.h"

const uint8_t *jd_take_hex_bytes(struct jd_arena *arena, struct jd_slice *digits, size_t *size)
{
    struct jd_slice rest = *digits;
    uint8_t *bytes = jd_arena_alloc(arena, jd_size(rest) / 2 + 1), *out = bytes;
    *size = 0;
    if (!bytes)
        return NULL;
    for (;;) {
        for (uint64_t eight;
             jd_size(rest) >= 16 &&
             jd_read_16_digits(jd_load(rest.at, 8, false), jd_load(rest.at + 8, 8, false), &eight);
             rest.at += 16)
            out = mempcpy(out, &eight, sizeof eight);
        jd_skip_blanks(&rest);
        int byte = jd_size(rest) >= 2 ? jd_hex_pair(rest.at) : -1;
        if (byte < 0)
            break;
        *out++ = (uint8_t)byte;
        rest.at += 2;
    }
    *out = 0;
    *size = (size_t)(out - bytes);
    *digits = rest;
    return bytes;
}
