#include "api/builder.h"

#include "base/arch.h"
#include "base/limits.h"
#include "base/options.h"
#include "model/symbols.h"
#include "runtime/runtime.h"

struct jitdis_builder *jitdis_builder_create(const char *name, const void *code, size_t size,
                                             const struct jitdis_method_options *options)
{
    struct jitdis_method_options full;
    bool has_sound_options = JD_TAKE_OPTIONS(&full, options, NULL) == JITDIS_OK;
    struct jitdis_method *method =
        jd_method_create(name, name ? strlen(name) : 0, full.arch ? full.arch : JD_HOST_ARCH);
    struct jitdis_builder *builder =
        method ? jd_arena_alloc(&method->arena, sizeof *builder) : NULL;
    if (!builder) {
        jitdis_method_destroy(method);
        return NULL;
    }
    *builder = (struct jitdis_builder){
        method, full.address || full.starts_at_zero ? full.address : (uintptr_t)code};
    method->signature = jd_builder_copy(builder, full.signature);
    method->tier = jd_builder_copy(builder, full.tier);
    method->time = full.time;
    method->pid = full.pid;
    method->runtime = full.is_hotspot ? &jd_hotspot_runtime : NULL;
    jd_builder_check(builder, has_sound_options,
                     "the options' size is not the sizeof their struct, or they set a field that "
                     "this version of jitdis does not have");
    jd_builder_check(builder, method->arch && (unsigned)method->arch < JD_ARCH_COUNT,
                     "the options name no instruction set that jitdis knows");
    jitdis_add_segment(builder, JITDIS_SEGMENT_CODE, 0, code, size);
    return builder;
}

enum jitdis_status jitdis_builder_finish(struct jitdis_builder *builder, struct jitdis_error *error,
                                         struct jitdis_method **out)
{
    *out = NULL;
    if (!builder)
        return jd_no_memory(error);
    struct jitdis_method *method = builder->method;
    jd_method_settle_symbols(method, NULL);
    jd_apply_runtime(method);
    enum jitdis_status status =
        builder->status == JITDIS_OK
            ? jd_method_finish(method, error)
            : jd_fail(error, builder->status, "%s: %s", method->name, builder->complaint);
    if (status == JITDIS_OK && builder->resolve)
        status = builder->resolve(builder->resolver, method, error);
    if (status != JITDIS_OK) {
        jitdis_method_destroy(method);
        return status;
    }
    method->samples.in_profile =
        JD_MAX(method->samples.in_profile, jd_samples_total(&method->samples));
    *out = method;
    return JITDIS_OK;
}

void jitdis_builder_destroy(struct jitdis_builder *builder)
{
    if (builder)
        jitdis_method_destroy(builder->method);
}

const char *jd_builder_copy(struct jitdis_builder *builder, const char *text)
{
    return text ? jd_arena_copy(&builder->method->arena, text, strlen(text)) : NULL;
}

bool jd_builder_check(struct jitdis_builder *builder, bool condition, const char *complaint)
{
    if (builder && !condition && builder->status == JITDIS_OK) {
        builder->status = JITDIS_BAD_ARGUMENT;
        builder->complaint = complaint;
    }
    return builder && condition;
}

void jitdis_add_segment(struct jitdis_builder *builder, enum jitdis_segment_kind kind,
                        int64_t offset, const void *bytes, size_t size)
{
    if (jd_builder_check(builder, bytes || !size, "the pointer to its bytes is NULL") &&
        jd_builder_check(builder, (unsigned)kind <= JITDIS_SEGMENT_CONSTANTS,
                         "a segment is of no known kind"))
        JD_APPEND(&builder->method->arena, builder->method->segments,
                  (struct jd_segment){jd_builder_address(builder, offset),
                                      bytes ? bytes : (const void *)"", size,
                                      (enum jd_segment_kind)kind});
}

static void add_region(struct jitdis_builder *builder, int64_t offset, size_t count,
                       unsigned entry_size, struct jd_region region)
{
    if (!jd_builder_check(builder, count <= JD_MAX_METHOD_SIZE, "data is larger than any method"))
        return;
    region.address = jd_builder_address(builder, offset);
    region.entry_size = (uint8_t)JD_MIN(entry_size, UINT8_MAX);
    region.size = region.kind == JD_REGION_DATA ? count : count * region.entry_size;
    if (jd_builder_check(builder, jd_region_is_sound(&region), "an entry has 1, 2, 4 or 8 bytes"))
        JD_APPEND(&builder->method->arena, builder->method->regions, region);
}

void jitdis_add_data(struct jitdis_builder *builder, int64_t offset, size_t size,
                     unsigned entry_size)
{
    add_region(builder, offset, size, entry_size, (struct jd_region){.kind = JD_REGION_DATA});
}

void jitdis_add_constant(struct jitdis_builder *builder, int64_t offset, size_t size,
                         const char *text)
{
    jitdis_add_data(builder, offset, size, 0);
    jitdis_add_operand_comment(builder, offset, text);
}

void jitdis_add_jump_table(struct jitdis_builder *builder, int64_t offset, size_t count,
                           int64_t first_case)
{
    if (builder)
        add_region(builder, offset, count, jd_arch(builder->method->arch)->pointer_size,
                   (struct jd_region){.first_case = first_case, .kind = JD_REGION_TABLE_ABSOLUTE});
}

void jitdis_add_relative_jump_table(struct jitdis_builder *builder, int64_t offset, size_t count,
                                    int64_t first_case, unsigned entry_size, int64_t base)
{
    if (builder)
        add_region(builder, offset, count, entry_size,
                   (struct jd_region){.base = jd_builder_address(builder, base),
                                      .first_case = first_case,
                                      .kind = JD_REGION_TABLE_RELATIVE});
}

static void add_note(struct jitdis_builder *builder, int64_t offset, enum jd_note_kind kind,
                     const char *text)
{
    if (builder && text)
        JD_APPEND(&builder->method->arena, builder->method->notes,
                  (struct jd_note){jd_builder_address(builder, offset),
                                   jd_builder_copy(builder, text), .kind = (uint8_t)kind});
}

void jitdis_add_comment(struct jitdis_builder *builder, int64_t offset, const char *text)
{
    add_note(builder, offset, JD_NOTE_COMMENT, text);
}

void jitdis_add_operand_comment(struct jitdis_builder *builder, int64_t offset, const char *text)
{
    add_note(builder, offset, JD_NOTE_OPERAND, text);
}

void jitdis_add_label(struct jitdis_builder *builder, int64_t offset, const char *name)
{
    if (builder)
        JD_APPEND(
            &builder->method->arena, builder->method->entries,
            (struct jd_entry){jd_builder_address(builder, offset), jd_builder_copy(builder, name)});
}

void jitdis_add_position(struct jitdis_builder *builder, int64_t offset,
                         const struct jitdis_frame *frames, size_t count)
{
    if (!count || !jd_builder_check(builder, frames && count <= JD_MAX_INLINE_DEPTH,
                                    "a position has NULL for its frames, or more than 1024"))
        return;
    struct jd_arena *arena = &builder->method->arena;
    struct jd_frame *chain = jd_arena_alloc(arena, count * sizeof *chain);
    for (size_t i = 0; chain && i < count; i++)
        chain[i] = (struct jd_frame){i + 1 < count ? &chain[i + 1] : NULL,
                                     jd_builder_copy(builder, frames[i].function),
                                     jd_builder_copy(builder, frames[i].file),
                                     frames[i].line,
                                     frames[i].column,
                                     JD_MAX(frames[i].bytecode_index, -1)};
    JD_APPEND(arena, builder->method->notes,
              (struct jd_note){jd_builder_address(builder, offset), .frame = chain,
                               .kind = JD_NOTE_SOURCE});
}

void jitdis_add_relocation(struct jitdis_builder *builder, int64_t offset, const char *kind,
                           const char *symbol, int64_t addend)
{
    if (builder)
        JD_APPEND(&builder->method->arena, builder->method->relocations,
                  (struct jd_relocation){jd_builder_address(builder, offset),
                                         jd_builder_copy(builder, kind),
                                         jd_builder_copy(builder, symbol), addend});
}

void jitdis_add_symbol(struct jitdis_builder *builder, uint64_t address, uint32_t size,
                       const char *name)
{
    struct jd_symbols *symbols = builder && name ? jd_method_own_symbols(builder->method) : NULL;
    if (symbols)
        jd_symbols_add(symbols, (struct jd_symbol){address, 0, name, size, (uint32_t)strlen(name)});
}

void jitdis_add_samples(struct jitdis_builder *builder, int64_t offset, uint64_t count)
{
    if (builder && count)
        JD_APPEND(&builder->method->arena, builder->method->samples.counts,
                  (struct jd_sample_count){jd_builder_address(builder, offset), count});
}

void jitdis_set_profile_total(struct jitdis_builder *builder, uint64_t count)
{
    if (builder)
        builder->method->samples.in_profile = count;
}
