/* Checked reading of binary data. A read past the end yields zero and sets `overrun`, which stays
 * set, so a reader may take a whole record and check once. */
#ifndef JD_BASE_CURSOR_H
#define JD_BASE_CURSOR_H

#include "base/util.h"

struct jd_cursor {
    const uint8_t *bytes;
    size_t size, offset;
    bool big_endian, overrun;
};

static inline size_t jd_cursor_left(const struct jd_cursor *cursor)
{
    return cursor->size - cursor->offset;
}

/* NULL if fewer than `size` bytes are left. */
static inline const uint8_t *jd_cursor_bytes(struct jd_cursor *cursor, uint64_t size)
{
    if (size > jd_cursor_left(cursor)) {
        cursor->offset = cursor->size;
        cursor->overrun = true;
        return NULL;
    }
    cursor->offset += size;
    return cursor->bytes + (cursor->offset - size);
}

static inline uint64_t jd_cursor_uint(struct jd_cursor *cursor, size_t size)
{
    const uint8_t *bytes = jd_cursor_bytes(cursor, size);
    return bytes ? jd_load(bytes, size, cursor->big_endian) : 0;
}

static inline uint32_t jd_cursor_u32(struct jd_cursor *cursor)
{
    return (uint32_t)jd_cursor_uint(cursor, 4);
}

static inline uint64_t jd_cursor_u64(struct jd_cursor *cursor)
{
    return jd_cursor_uint(cursor, 8);
}

/* A NUL-terminated string, in place; "" if the NUL is missing. */
static inline const char *jd_cursor_string(struct jd_cursor *cursor)
{
    size_t left = jd_cursor_left(cursor);
    size_t length = left ? strnlen((const char *)cursor->bytes + cursor->offset, left) : 0;
    const uint8_t *bytes = jd_cursor_bytes(cursor, length + 1);
    return bytes ? (const char *)bytes : "";
}

#endif
