#include "model/numbering.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    FIRST_SLOT_COUNT = 64
};

static uint32_t *slot_of(const struct jd_numbering *table, struct jd_key wanted)
{
    for (size_t i = wanted.hash;; i++) {
        uint32_t *slot = &table->slots[i & (table->slot_count - 1)];
        const struct jd_key *key = *slot ? &table->keys.at[*slot - 1] : NULL;
        if (!key || (key->hash == wanted.hash && key->size == wanted.size &&
                     memcmp(key->bytes, wanted.bytes, key->size) == 0))
            return slot;
    }
}

static struct jd_key key_of(const void *bytes, size_t size)
{
    return (struct jd_key){bytes, (uint32_t)size, (uint32_t)XXH3_64bits(bytes, size)};
}

static bool grow(struct jd_numbering *table, struct jd_arena *arena)
{
    size_t count = JD_MAX(2 * table->slot_count, (size_t)FIRST_SLOT_COUNT);
    uint32_t *slots = jd_arena_zeroed(arena, count, sizeof *slots);
    if (!slots)
        return false;
    table->slots = slots;
    table->slot_count = count;
    for (uint32_t i = 0; i < table->keys.count; i++)
        *slot_of(table, table->keys.at[i]) = i + 1;
    return true;
}

uint32_t jd_number(struct jd_numbering *table, struct jd_arena *arena, const void *bytes,
                   size_t size)
{
    if (arena->failed || (2 * table->keys.count >= table->slot_count && !grow(table, arena)))
        return JD_NO_NUMBER;
    struct jd_key key = key_of(bytes, size);
    uint32_t *slot = slot_of(table, key);
    if (!*slot) {
        key.bytes = jd_arena_copy(arena, bytes, size);
        if (!key.bytes || !JD_PUSH(arena, table->keys, key))
            return JD_NO_NUMBER;
        *slot = (uint32_t)table->keys.count;
    }
    return *slot - 1;
}

uint32_t jd_find_number(const struct jd_numbering *table, const void *bytes, size_t size)
{
    uint32_t slot = table->slot_count ? *slot_of(table, key_of(bytes, size)) : 0;
    return slot ? slot - 1 : JD_NO_NUMBER;
}
