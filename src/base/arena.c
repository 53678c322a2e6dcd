#include "base/arena.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    ALIGNMENT = alignof(max_align_t),
    FIRST_CHUNK_SIZE = 1000,
    LARGEST_SHARED_CHUNK = 1 << 20,
    FIRST_VEC_CAPACITY = 4,
};

struct jd_chunk {
    struct jd_chunk *older;
    size_t size;
    alignas(max_align_t) char bytes[];
};

void jd_arena_init_fixed(struct jd_arena *arena, void *memory, size_t size)
{
    *arena = (struct jd_arena){.next = memory, .end = (char *)memory + size, .fixed = memory};
}

static void free_chunks(struct jd_chunk *chunk)
{
    while (chunk) {
        struct jd_chunk *older = chunk->older;
        free(chunk);
        chunk = older;
    }
}

void jd_arena_reset(struct jd_arena *arena)
{
    struct jd_chunk *newest = arena->chunks;
    arena->failed = false;
    if (arena->fixed) {
        arena->next = arena->fixed;
    } else if (newest && newest->size <= LARGEST_SHARED_CHUNK) {
        free_chunks(newest->older);
        newest->older = NULL;
        arena->next = newest->bytes;
    } else {
        jd_arena_deinit(arena);
    }
}

void jd_arena_deinit(struct jd_arena *arena)
{
    /* The arena may itself live in one of its chunks. */
    struct jd_chunk *chunks = arena->chunks;
    *arena = (struct jd_arena){0};
    free_chunks(chunks);
}

static void *fail(struct jd_arena *arena)
{
    arena->failed = true;
    return NULL;
}

static bool add_chunk(struct jd_arena *arena, size_t needed)
{
    size_t usual = arena->chunks ? JD_MIN(2 * arena->chunks->size, (size_t)LARGEST_SHARED_CHUNK)
                                 : FIRST_CHUNK_SIZE;
    size_t size = JD_MAX(usual, needed);
    struct jd_chunk *chunk = arena->fixed ? NULL : malloc(sizeof *chunk + size);
    if (!chunk)
        return false;
    chunk->older = arena->chunks;
    chunk->size = size;
    arena->chunks = chunk;
    arena->next = chunk->bytes;
    arena->end = chunk->bytes + size;
    return true;
}

void *jd_arena_alloc(struct jd_arena *arena, size_t size)
{
    if (size > SIZE_MAX / 4)
        return fail(arena);
    size_t rounded = (JD_MAX(size, 1) + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (rounded > (uintptr_t)arena->end - (uintptr_t)arena->next && !add_chunk(arena, rounded))
        return fail(arena);
    void *memory = arena->next;
    arena->next += rounded;
    return memory;
}

void *jd_arena_zeroed(struct jd_arena *arena, size_t count, size_t size)
{
    size_t total;
    if (__builtin_mul_overflow(count, size, &total))
        return fail(arena);
    void *memory = jd_arena_alloc(arena, total);
    return memory ? memset(memory, 0, total) : NULL;
}

void *jd_arena_copy(struct jd_arena *arena, const void *bytes, size_t size)
{
    char *copy = jd_arena_alloc(arena, size + 1);
    if (!copy)
        return NULL;
    if (size)
        memcpy(copy, bytes, size);
    copy[size] = '\0';
    return copy;
}

char *jd_arena_string(struct jd_arena *arena, const char *text)
{
    return text ? jd_arena_copy(arena, text, strlen(text)) : NULL;
}

char *jd_arena_printf(struct jd_arena *arena, const char *format, ...)
{
    char usual[256];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(usual, sizeof usual, format, arguments);
    va_end(arguments);
    if ((size_t)length < sizeof usual)
        return jd_arena_copy(arena, usual, (size_t)length);

    char *text = length < 0 ? fail(arena) : jd_arena_alloc(arena, (size_t)length + 1);
    if (text) {
        va_start(arguments, format);
        vsnprintf(text, (size_t)length + 1, format, arguments);
        va_end(arguments);
    }
    return text;
}

bool jd_vec_grow(struct jd_arena *arena, void *pointer_to_at, size_t *capacity, size_t item_size)
{
    return jd_vec_reserve(arena, pointer_to_at, capacity, item_size,
                          JD_MAX(*capacity + 1, (size_t)FIRST_VEC_CAPACITY));
}

bool jd_vec_reserve(struct jd_arena *arena, void *pointer_to_at, size_t *capacity, size_t item_size,
                    size_t wanted)
{
    if (wanted <= *capacity)
        return true;
    size_t grown = JD_MAX(wanted, 2 * *capacity), size;
    if (__builtin_mul_overflow(grown, item_size, &size))
        return fail(arena);
    void *old, *fresh = jd_arena_alloc(arena, size);
    if (!fresh)
        return false;
    memcpy(&old, pointer_to_at, sizeof old);
    if (old)
        memcpy(fresh, old, *capacity * item_size);
    memcpy(pointer_to_at, &fresh, sizeof fresh);
    *capacity = grown;
    return true;
}
