#include "capture/core.h"

#include <elf.h>
#include <inttypes.h>

#include "capture/core_file.h"
#include "capture/references/resolver.h"
#include "model/symbols.h"
#include "read/demangle.h"

enum {
    REACH = 256,           /* bytes on each side of the pc, as in a JVM's crash file */
    FURTHEST_START = 4096, /* a function that starts this near is shown from its start */
};

struct state {
    struct jd_core_file core;
    bool is_done;
};

static bool recognise(struct jd_input *input)
{
    const uint8_t *bytes;
    /* A live log must not be waited for, so no more is asked for than is needed. */
    return jd_input_peek(input, 1, &bytes) && *bytes == ELFMAG0 &&
           jd_input_peek(input, EI_NIDENT + 2, &bytes) >= EI_NIDENT + 2 &&
           memcmp(bytes, ELFMAG, SELFMAG) == 0 &&
           jd_load(bytes + EI_NIDENT, 2, bytes[EI_DATA] == ELFDATA2MSB) == ET_CORE;
}

static enum jitdis_status open_core(void *user, struct jd_reading *reading,
                                    struct jitdis_error *error)
{
    struct state *state = user;
    enum jitdis_status status = jd_input_make_plain_file(&reading->input, error);
    return status == JITDIS_OK
               ? jd_core_file_read(&state->core, reading->input.fd, reading->input.name, error)
               : status;
}

/* Names the method and the crash's frame from a perf map or a file's symbols, if either can. */
static void find_function(struct jd_core_file *core, const struct jd_reading *reading,
                          const struct jd_mapping *mapping, struct jitdis_method *method,
                          struct jd_crash *crash)
{
    struct jd_arena *arena = &method->arena;
    struct jd_found found = jd_symbols_find(reading->maps, crash->pc, 0);
    struct jd_native_symbol native = {0};
    const char *name = NULL;
    if (found.symbol) {
        name = jd_arena_copy(arena, found.symbol->name, found.symbol->name_size);
        crash->method_start = crash->pc - found.offset;
    } else if (jd_process_symbol_at(core->process, crash->pc, &native) && native.name) {
        name = jd_arena_string(arena, jd_demangle(arena, native.name));
        crash->method_start = native.address;
    }
    const char *file = *mapping->path ? mapping->path : "generated code";
    method->name = name ? name : "code at the pc";
    crash->frame =
        name ? jd_arena_printf(arena, "%s+0x%" PRIx64 " in %s", name,
                               crash->pc - crash->method_start, file)
        : *mapping->path
            ? jd_arena_printf(arena, "%s+0x%" PRIx64, file,
                              crash->pc - mapping->start + mapping->offset)
            : jd_arena_printf(arena, "memory of no file, from 0x%" PRIx64 " to 0x%" PRIx64,
                              mapping->start, mapping->end);
}

/* False if the byte at the pc cannot be read. */
static bool read_window(const struct jd_core_file *core, const struct jd_mapping *mapping,
                        struct jitdis_method *method, const struct jd_crash *crash)
{
    uint8_t bytes[FURTHEST_START + REACH];
    uint64_t before = crash->pc - crash->method_start;
    before = crash->method_start && before <= FURTHEST_START ? before : REACH;
    before = JD_MIN(before, crash->pc - mapping->start);
    size_t wanted = before + JD_MIN((uint64_t)REACH, mapping->end - crash->pc);
    size_t size = jd_process_read(core->process, crash->pc - before, bytes, wanted);
    if (size <= before)
        return false;
    jd_method_add_segment(method, JD_SEGMENT_CODE, crash->pc - before, bytes, size);
    JD_APPEND(&method->arena, method->entries, (struct jd_entry){crash->pc});
    method->is_fragment = true;
    return true;
}

static struct jd_crash *copy_crash(const struct jd_crash *crash, struct jd_arena *arena)
{
    struct jd_crash *copy = jd_arena_copy(arena, crash, sizeof *crash);
    if (!copy)
        return NULL;
    copy->is_window = true;
    copy->signal = jd_arena_string(arena, crash->signal);
    memset(&copy->registers, 0, sizeof copy->registers);
    for (size_t i = 0; i < crash->registers.count; i++)
        JD_APPEND(arena, copy->registers,
                  (struct jd_register_value){jd_arena_string(arena, crash->registers.at[i].name),
                                             crash->registers.at[i].value});
    return copy;
}

static enum jitdis_status name_references(struct jd_core_file *core, struct jd_reading *reading,
                                          struct jitdis_method *method, struct jitdis_error *error)
{
    struct jd_resolver *resolver = NULL;
    bool is_there;
    method->symbols = jd_symbols_retain(reading->maps);
    enum jitdis_status status = jd_method_finish(method, error);
    if (status == JITDIS_OK)
        status =
            jd_resolver_create(core->process, (struct jd_resolver_options){0}, error, &resolver);
    if (status == JITDIS_OK && jd_resolver_begin_round(resolver))
        status = jd_resolve(resolver, method, error, &is_there);
    jd_resolver_destroy(resolver);
    return status;
}

static enum jitdis_status refuse(const struct jd_reading *reading, const struct jd_crash *crash,
                                 const struct jd_mapping *mapping, struct jitdis_error *error)
{
    const char *why =
        !mapping ? "nothing is mapped there: the program jumped to unmapped memory, "
                   "so look at the caller"
        : *mapping->path
            ? "the core file lacks that code, and this machine lacks the same build of "
            : "the core file lacks that code; it may be cut off";
    return jd_fail(error, JITDIS_NO_CODE, "%s: %s at pc 0x%" PRIx64 ": %s%s", reading->input.name,
                   crash->signal, crash->pc, why, mapping ? mapping->path : "");
}

static enum jitdis_status next_method(void *user, struct jd_reading *reading,
                                      struct jitdis_error *error, struct jitdis_method **out)
{
    struct state *state = user;
    struct jd_core_file *core = &state->core;
    if (state->is_done)
        return JITDIS_OK;
    state->is_done = true;
    const struct jd_mapping *mapping = jd_process_mapping_at(core->process, core->crash.pc);
    if (!mapping)
        return refuse(reading, &core->crash, mapping, error);
    struct jitdis_method *method = *out = jd_method_create("", 0, core->arch);
    struct jd_crash *crash = method ? copy_crash(&core->crash, &method->arena) : NULL;
    if (!crash)
        return jd_no_memory(error);
    method->crash = crash;
    find_function(core, reading, mapping, method, crash);
    if (!read_window(core, mapping, method, crash))
        return refuse(reading, &core->crash, mapping, error);
    if (jd_reading_wants(reading, method->name))
        return name_references(core, reading, method, error);
    jitdis_method_destroy(method);
    *out = NULL;
    return JITDIS_OK;
}

static void close_core(void *user)
{
    struct state *state = user;
    jd_core_file_deinit(&state->core);
}

const struct jd_format jd_core_format = {
    .name = "core",
    .recognise = recognise,
    .state_size = sizeof(struct state),
    .open = open_core,
    .next = next_method,
    .close = close_core,
};
