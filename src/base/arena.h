/* Memory that is freed all at once, and growable arrays in it.
 * A failed allocation sets `failed`, which stays set, so a builder may check once at its end. */
#ifndef JD_BASE_ARENA_H
#define JD_BASE_ARENA_H

#include "base/util.h"

struct jd_chunk;

/* All zero is an empty arena on the heap. */
struct jd_arena {
    struct jd_chunk *chunks;
    char *next, *end;
    char *fixed; /* set if the arena lives in the caller's memory and never touches the heap */
    bool failed;
};

/* `memory` must be aligned for any type. */
void jd_arena_init_fixed(struct jd_arena *arena, void *memory, size_t size);
/* Forgets every allocation and `failed`, but keeps a modest block for reuse. */
void jd_arena_reset(struct jd_arena *arena);
void jd_arena_deinit(struct jd_arena *arena);

void *jd_arena_alloc(struct jd_arena *arena, size_t size);
void *jd_arena_zeroed(struct jd_arena *arena, size_t count, size_t size);
/* The copy is followed by a NUL, so this also makes strings. */
void *jd_arena_copy(struct jd_arena *arena, const void *bytes, size_t size);
/* NULL for NULL too. */
char *jd_arena_string(struct jd_arena *arena, const char *text);
char *jd_arena_printf(struct jd_arena *arena, const char *format, ...) JD_PRINTF(2, 3);

/* All zero is an empty array. Growing it moves it. */
#define JD_VEC(type)                                                                               \
    struct {                                                                                       \
        type *at; /* NOLINT(bugprone-macro-parentheses) */                                         \
        size_t count, capacity;                                                                    \
    }

/* Appends the value that follows `vec`; false if memory ran out. */
#define JD_PUSH(arena, vec, ...)                                                                   \
    ((vec).count < (vec).capacity ||                                                               \
             jd_vec_grow(arena, (void *)&(vec).at, &(vec).capacity, sizeof *(vec).at)              \
         ? ((vec).at[(vec).count] = (__VA_ARGS__), (vec).count += 1, true)                         \
         : false)

/* As JD_PUSH, for callers that look at `failed` later. */
#define JD_APPEND(arena, vec, ...) ((void)JD_PUSH(arena, vec, __VA_ARGS__))

/* Makes room for `more` items at once, since each growth leaves the old array behind. */
#define JD_RESERVE(arena, vec, more)                                                               \
    jd_vec_reserve(arena, (void *)&(vec).at, &(vec).capacity, sizeof *(vec).at,                    \
                   (vec).count + (more))

bool jd_vec_grow(struct jd_arena *arena, void *pointer_to_at, size_t *capacity, size_t item_size);
bool jd_vec_reserve(struct jd_arena *arena, void *pointer_to_at, size_t *capacity, size_t item_size,
                    size_t wanted);

#endif
