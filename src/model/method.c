#include "model/method.h"

#include <inttypes.h>

#include "base/limits.h"
#include "base/sort.h"
#include "model/image.h"
#include "model/symbols.h"
#include "model/tables.h"

struct jitdis_method *jd_method_create(const char *name, size_t name_size, enum jitdis_arch arch)
{
    struct jd_arena arena = {0};
    struct jitdis_method *method = jd_arena_alloc(&arena, sizeof *method);
    const char *copy = jd_arena_copy(&arena, name, name_size);
    if (!method || !copy) {
        jd_arena_deinit(&arena);
        return NULL;
    }
    *method = (struct jitdis_method){.arena = arena, .name = copy, .arch = arch};
    return method;
}

void jitdis_method_destroy(struct jitdis_method *method)
{
    if (!method)
        return;
    jd_symbols_release(method->symbols);
    jd_image_release(method->image);
    jd_arena_deinit(&method->arena);
}

void jd_method_add_segment(struct jitdis_method *method, enum jd_segment_kind kind,
                           uint64_t address, const void *bytes, size_t size)
{
    /* The slot first: the small allocations then share a chunk, and the bytes get their own. */
    if (JD_PUSH(&method->arena, method->segments, (struct jd_segment){address, NULL, size, kind}))
        method->segments.at[method->segments.count - 1].bytes =
            jd_arena_copy(&method->arena, bytes, size);
}

void jd_method_add_words(struct jitdis_method *method, enum jd_segment_kind kind, uint64_t address,
                         const void *words, size_t size, unsigned word_size)
{
    jd_method_add_segment(method, kind, address, words, size);
    if (!method->arena.failed && word_size > 1)
        method->segments.at[method->segments.count - 1].word_size = (uint8_t)word_size;
}

bool jd_method_add_gap(struct jitdis_method *method, uint64_t address, uint64_t size)
{
    if (method->regions.count) {
        struct jd_region *last = &method->regions.at[method->regions.count - 1];
        if (last->kind == JD_REGION_MISSING && last->address + last->size == address) {
            last->size += size;
            return false;
        }
    }
    JD_APPEND(&method->arena, method->regions,
              (struct jd_region){address, size, .kind = JD_REGION_MISSING});
    return true;
}

struct jd_symbols *jd_method_own_symbols(struct jitdis_method *method)
{
    if (!method->symbols)
        method->symbols = jd_symbols_create();
    method->has_own_symbols = method->symbols;
    method->arena.failed |= !method->symbols;
    return method->symbols;
}

void jd_method_settle_symbols(struct jitdis_method *method, struct jd_symbols *shared)
{
    if (method->symbols) {
        jd_symbols_set_fallback(method->symbols, shared);
        method->arena.failed |= !jd_symbols_seal(method->symbols);
    } else {
        method->symbols = jd_symbols_retain(shared);
    }
}

bool jd_region_is_sound(const struct jd_region *region)
{
    unsigned size = region->entry_size;
    if (region->kind == JD_REGION_TABLE_KEYED)
        return size == 8;
    bool is_table =
        region->kind == JD_REGION_TABLE_ABSOLUTE || region->kind == JD_REGION_TABLE_RELATIVE;
    return size <= 8 && !(size & (size - 1)) && (size || !is_table);
}

static enum jitdis_status check_segments(const struct jitdis_method *method,
                                         struct jitdis_error *error)
{
    if (!method->segments.count || method->segments.count > JD_MAX_SEGMENTS)
        return jd_fail(error, JITDIS_BAD_INPUT, "%s: a method has 1 to %d segments", method->name,
                       JD_MAX_SEGMENTS);
    size_t total = 0;
    for (size_t i = 0; i < method->segments.count; i++) {
        const struct jd_segment *segment = &method->segments.at[i];
        if (segment->size > JD_MAX_METHOD_SIZE - total)
            return jd_fail(error, JITDIS_TOO_LARGE, "%s: larger than the limit of %zu MB a method",
                           method->name, JD_MAX_METHOD_SIZE >> 20);
        total += segment->size;
        if (segment->size > UINT64_MAX - segment->address)
            return jd_fail(error, JITDIS_BAD_INPUT,
                           "%s: the bytes at 0x%" PRIx64 " run past the end of the address space",
                           method->name, segment->address);
        for (const struct jd_segment *other = method->segments.at; other < segment; other++)
            if (JD_MAX(other->address, segment->address) <
                JD_MIN(other->address + other->size, segment->address + segment->size))
                return jd_fail(error, JITDIS_BAD_INPUT, "%s: two segments overlap at 0x%" PRIx64,
                               method->name, JD_MAX(other->address, segment->address));
    }
    return JITDIS_OK;
}

enum jitdis_status jd_method_finish(struct jitdis_method *method, struct jitdis_error *error)
{
    JD_SORT(&method->arena, method->notes);
    JD_SORT(&method->arena, method->relocations);
    JD_SORT(&method->arena, method->regions);
    JD_SORT(&method->arena, method->entries);
    for (size_t i = 0; i < method->tables.count; i++)
        JD_SORT(&method->arena, method->tables.at[i].rows);
    jd_samples_finish(&method->samples, &method->arena);
    return method->arena.failed ? jd_no_memory(error) : check_segments(method, error);
}

const struct jd_segment *jd_method_segment_at(const struct jitdis_method *method, uint64_t address)
{
    for (size_t i = 0; i < method->segments.count; i++)
        if (address - method->segments.at[i].address < method->segments.at[i].size)
            return &method->segments.at[i];
    return NULL;
}

const uint8_t *jd_method_bytes_at(const struct jitdis_method *method, uint64_t address,
                                  uint64_t size)
{
    const struct jd_segment *segment = jd_method_segment_at(method, address);
    if (!segment || size > segment->size - (address - segment->address))
        return NULL;
    return segment->bytes + (address - segment->address);
}

const char *jitdis_method_name(const struct jitdis_method *method)
{
    return method->name;
}

const char *jitdis_method_tier(const struct jitdis_method *method)
{
    return method->tier;
}

enum jitdis_arch jitdis_method_arch(const struct jitdis_method *method)
{
    return method->arch;
}

uint64_t jitdis_method_address(const struct jitdis_method *method)
{
    return method->segments.at[0].address;
}

size_t jitdis_method_size(const struct jitdis_method *method)
{
    return method->segments.at[0].size;
}

const uint8_t *jitdis_method_code(const struct jitdis_method *method)
{
    return method->segments.at[0].bytes;
}
