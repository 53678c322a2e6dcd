#include "model/frames.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/limits.h"

/* Open addressing. A slot holds the upper half of a hash above a number, or 0. */
struct set {
    uint64_t *slots;
    size_t capacity;
};

struct numbering {
    struct jd_arena *arena;
    struct jd_frame_table *table;
    struct set strings, frames;
};

static uint64_t *next_slot(const struct set *set, const uint64_t *slot, uint32_t hash)
{
    size_t at = (slot ? (size_t)(slot - set->slots) + 1 : hash) & (set->capacity - 1);
    while (set->slots[at] && set->slots[at] >> 32 != hash)
        at = (at + 1) & (set->capacity - 1);
    return &set->slots[at];
}

static bool make_room(struct jd_arena *arena, struct set *set, size_t count)
{
    if (2 * count < set->capacity)
        return true;
    struct set grown = {.capacity = JD_MAX(4 * set->capacity, 64)};
    if (!(grown.slots = jd_arena_zeroed(arena, grown.capacity, sizeof *grown.slots)))
        return false;
    for (size_t i = 0; i < set->capacity; i++) {
        uint64_t *slot = NULL;
        while (set->slots[i] && *(slot = next_slot(&grown, slot, (uint32_t)(set->slots[i] >> 32))))
            continue;
        if (slot)
            *slot = set->slots[i];
    }
    *set = grown;
    return true;
}

static uint32_t number_string(struct numbering *numbering, const char *text)
{
    struct jd_frame_table *table = numbering->table;
    if (!text || !make_room(numbering->arena, &numbering->strings, table->strings.count))
        return 0;
    uint32_t hash = (uint32_t)XXH3_64bits(text, strlen(text));
    uint64_t *slot = NULL;
    while (*(slot = next_slot(&numbering->strings, slot, hash)))
        if (strcmp(table->strings.at[(uint32_t)*slot - 1], text) == 0)
            return (uint32_t)*slot;
    if (JD_PUSH(numbering->arena, table->strings, text))
        *slot = (uint64_t)hash << 32 | table->strings.count;
    return (uint32_t)*slot;
}

static uint32_t number_frame(struct numbering *numbering, const struct jd_frame *frame,
                             uint32_t caller)
{
    struct jd_frame_table *table = numbering->table;
    struct jd_numbered_frame key = {caller, .line = frame->line, .column = frame->column,
                                    .bytecode_index = JD_MAX(frame->bytecode_index, -1)};
    key.function = number_string(numbering, frame->function);
    key.file = number_string(numbering, frame->file);
    if (!make_room(numbering->arena, &numbering->frames, table->frames.count))
        return 0;
    uint32_t hash = (uint32_t)XXH3_64bits(&key, sizeof key);
    uint64_t *slot = NULL;
    while (*(slot = next_slot(&numbering->frames, slot, hash)))
        if (memcmp(&table->frames.at[(uint32_t)*slot - 1], &key, sizeof key) == 0)
            return (uint32_t)*slot;
    if (JD_PUSH(numbering->arena, table->frames, key))
        *slot = (uint64_t)hash << 32 | table->frames.count;
    return (uint32_t)*slot;
}

bool jd_number_frames(const struct jitdis_method *method, struct jd_arena *arena,
                      struct jd_frame_table *table)
{
    *table = (struct jd_frame_table){
        .of_note = jd_arena_zeroed(arena, method->notes.count, sizeof *table->of_note)};
    struct numbering numbering = {arena, table};
    for (size_t i = 0; i < method->notes.count && !arena->failed; i++) {
        const struct jd_frame *chain[JD_MAX_INLINE_DEPTH], *frame = method->notes.at[i].frame;
        size_t depth = 0;
        for (; frame && depth < JD_MAX_INLINE_DEPTH; frame = frame->caller)
            chain[depth++] = frame;
        while (depth-- > 0)
            table->of_note[i] = number_frame(&numbering, chain[depth], table->of_note[i]);
    }
    return !arena->failed;
}

bool jd_link_frame(struct jd_read_frame *frames, size_t count, uint64_t caller)
{
    if (caller > count)
        return false;
    frames[count].frame.caller = caller ? &frames[caller - 1].frame : NULL;
    frames[count].depth = caller ? frames[caller - 1].depth + 1 : 1;
    return frames[count].depth <= JD_MAX_INLINE_DEPTH;
}
