/* Shares the copies of strings that often repeat: kinds, file names, comments. */
#ifndef JD_READ_IO_RECENT_STRINGS_H
#define JD_READ_IO_RECENT_STRINGS_H

#include "base/hash.h"
#include "read/io/slice.h"

/* All zero is empty. It serves one arena. */
struct jd_recent_strings {
    const char *by_hash[64];
};

/* As jd_copy_slice, but may give an earlier copy. */
static inline const char *jd_copy_shared(struct jd_arena *arena, struct jd_recent_strings *recent,
                                         struct jd_slice text)
{
    size_t size = jd_size(text), tail = JD_MIN(size, 8);
    uint64_t hash = jd_hash_step(size, jd_load(text.end - tail, tail, false));
    const char **slot = &recent->by_hash[(hash >> 32) % JD_COUNT(recent->by_hash)];
    if (!*slot || strnlen(*slot, size + 1) != size || memcmp(*slot, text.at, size) != 0)
        *slot = jd_copy_slice(arena, text);
    return *slot;
}

#endif
