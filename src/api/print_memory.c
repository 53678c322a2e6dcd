/* A listing of memory that the caller reads, as a debugger does. */
#include <inttypes.h>

#include "api/complete_method.h"
#include "api/printer.h"
#include "base/limits.h"
#include "base/options.h"
#include "capture/references/resolver.h"
#include "model/crash.h"

enum {
    REACH = 256, /* bytes on each side of an instruction */
    PAGE = 4096,
    LEAST_UNUSED = 32, /* so many zeros are no part of any code */
};

struct reader {
    jitdis_read_fn *read;
    void *user;
};

/* A page at a time, to find where the readable memory ends. */
static size_t read_pages(void *user, uint64_t address, void *out, size_t size)
{
    const struct reader *reader = user;
    size_t done = 0;
    for (size_t piece; done < size; done += piece) {
        piece = JD_MIN(size - done, PAGE - (address + done) % PAGE);
        if (!reader->read(reader->user, address + done, (uint8_t *)out + done, piece))
            break;
    }
    return done;
}

/* Leaves out the zeros of memory that holds no code yet. */
static struct jd_segment read_window(struct reader *reader, uint64_t center, uint8_t *bytes)
{
    size_t before = JD_MIN(center, (uint64_t)REACH);
    if (!read_pages(reader, center - before, bytes, 1))
        before = JD_MIN(before, center % PAGE);
    size_t start = 0, end = read_pages(reader, center - before, bytes, before + REACH);
    if (end <= before)
        return (struct jd_segment){0};
    while (start < before && !bytes[start])
        start++;
    /* Code is aligned, and an instruction of fixed size may start with a zero. */
    start -= JD_MIN(start, (center - before + start) % 4);
    while (end > before + JD_MAX_INSN_SIZE + 4 && !jd_load(bytes + end - 8, 8, false))
        end -= 4;
    return (struct jd_segment){center - before + start, bytes + start, end - start};
}

/* Finds where the instructions before `center` start, as for the bytes around a crash. */
static enum jitdis_status settle_window(struct jitdis_method *method, uint64_t center,
                                        struct jitdis_error *error)
{
    /* A window that is this much short begins where its memory was first used. */
    uint64_t start = jitdis_method_address(method);
    bool is_start_sure = center - start <= REACH - LEAST_UNUSED;
    struct jd_crash crash = {
        .pc = center, .method_start = is_start_sure ? start : 0, .is_window = true};
    struct jd_reading reading = {.options = &(struct jitdis_open_options){0}};
    struct jd_decoders decoders = {0};
    JD_APPEND(&method->arena, method->entries, (struct jd_entry){center});
    method->is_fragment = true;
    method->crash = &crash;
    enum jitdis_status status = jd_settle_bytes(method, &reading, &decoders, error);
    method->crash = NULL;
    jd_decoders_deinit(&decoders);
    return status;
}

static enum jitdis_status read_code(struct jitdis_method *method, struct reader *reader,
                                    uint64_t address, size_t size, struct jitdis_error *error)
{
    uint8_t *bytes = jd_arena_alloc(&method->arena, size ? size : 2 * REACH);
    if (!bytes)
        return jd_no_memory(error);
    struct jd_segment code =
        size ? (struct jd_segment){address, bytes, read_pages(reader, address, bytes, size)}
             : read_window(reader, address, bytes);
    if (code.size < JD_MAX(size, 1))
        return jd_fail(error, JITDIS_NO_CODE, "the memory at 0x%" PRIx64 " cannot be read",
                       address + code.size);
    JD_APPEND(&method->arena, method->segments, code);
    enum jitdis_status status = jd_method_finish(method, error);
    return status != JITDIS_OK || size ? status : settle_window(method, address, error);
}

static enum jitdis_status read_constants(struct jitdis_method *method, struct reader *reader,
                                         struct jitdis_error *error)
{
    const struct jd_mapping all = {PAGE, UINT64_MAX, .path = "", .is_readable = true};
    struct jd_process *process;
    struct jd_resolver *resolver = NULL;
    enum jitdis_status status =
        jd_process_create((struct jd_memory){read_pages, reader}, &all, 1, error, &process);
    if (status == JITDIS_OK)
        status = jd_resolver_create(process, (struct jd_resolver_options){0}, error, &resolver);
    if (status == JITDIS_OK && jd_resolver_begin_round(resolver))
        status = jd_resolve_given(resolver, method, error);
    jd_resolver_destroy(resolver);
    jd_process_close(process);
    return status;
}

static enum jitdis_status print(struct jitdis_printer *printer, const struct jitdis_method *method,
                                uint64_t pc, struct jitdis_error *error)
{
    struct jd_analysis analysis;
    struct jd_rendering rendering;
    enum jitdis_status status = jd_start_printing(printer, method, error, &analysis, &rendering);
    if (status != JITDIS_OK)
        return status;
    rendering.marked = &pc;
    jd_write_text_listing(&rendering);
    return jd_end_printing(printer, method, error);
}

enum jitdis_status jitdis_print_memory(jitdis_read_fn *read, enum jitdis_arch arch,
                                       uint64_t address, size_t size, uint64_t pc,
                                       const struct jitdis_print_options *options,
                                       struct jitdis_sink sink, struct jitdis_error *error)
{
    struct jitdis_print_options full;
    enum jitdis_status status = JD_TAKE_OPTIONS(&full, options, error);
    if (status != JITDIS_OK)
        return status;
    if (!jd_isa(arch) || full.format != JITDIS_FORMAT_TEXT)
        return jd_fail(
            error, JITDIS_UNSUPPORTED,
            "memory is listed only as text, and in an instruction set that jitdis knows");
    if (size > JD_MAX_METHOD_SIZE)
        return jd_fail(error, JITDIS_TOO_LARGE, "more than the limit of %zu MB a method",
                       JD_MAX_METHOD_SIZE >> 20);
    struct reader reader = {read, full.user};
    struct jitdis_printer *printer = NULL;
    struct jitdis_method *method = jd_method_create("memory", strlen("memory"), arch);
    status = method ? read_code(method, &reader, address, size, error) : jd_no_memory(error);
    if (status == JITDIS_OK)
        status = read_constants(method, &reader, error);
    if (status == JITDIS_OK)
        status = jitdis_printer_create(&full, sink, error, &printer);
    if (status == JITDIS_OK)
        status = print(printer, method, pc, error);
    jitdis_printer_destroy(printer);
    jitdis_method_destroy(method);
    return status;
}
