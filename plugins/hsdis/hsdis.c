/* The entry points. HotSpot calls them from several threads at once, on small stacks, and inside
 * its crash handler: nothing below may wait, use the heap, or read outside the buffer. */
#include "lines.h"
#include "runtime/runtime.h"
#include "workspace.h"

JITDIS_EXPORT hsdis_decode_virtual_fn decode_instructions_virtual;
JITDIS_EXPORT hsdis_decode_fn decode_instructions;

enum {
    BYTES_PER_LINE = 8 /* in the byte column of JDK 8 and 11 */
};

struct options {
    enum jitdis_syntax syntax;
    bool wants_help;
};

static bool is_word(const char *text, size_t size, const char *word)
{
    return size == strlen(word) && memcmp(text, word, size) == 0;
}

/* The JVM passes its own words on too, so an unknown one is no mistake. */
static struct options parse_options(const char *text)
{
    struct options options = {.syntax = JITDIS_SYNTAX_ATT};
    while (text && *text) {
        size_t size = strcspn(text, ", \t\n");
        if (is_word(text, size, "intel"))
            options.syntax = JITDIS_SYNTAX_INTEL;
        if (is_word(text, size, "att"))
            options.syntax = JITDIS_SYNTAX_ATT;
        options.wants_help |= is_word(text, size, "help");
        text += size + (text[size] != '\0');
    }
    return options;
}

static void print_help(const struct host *host)
{
    host_print(host, HSDIS_SIGNATURE " ");
    host_print(host, jitdis_version());
    host_print(host, ". Its options:\n"
                     "  att    x86 in the syntax of the GNU assembler (the default)\n"
                     "  intel  x86 in the syntax of Intel\n"
                     "  help   this text\n");
}

/* Needs no memory, whatever the size. */
static void sweep(const struct host *host, const struct jitdis_method *method,
                  struct jd_decoder *decoder)
{
    const struct jd_segment *code = method->segments.at;
    const struct jd_analysis nothing_known = {.method = method};
    struct jd_item item = {.decoder = decoder};
    for (size_t at = 0; at < code->size; at += item.size) {
        item.address = code->address + at;
        item.bytes = code->bytes + at;
        jd_decode(decoder, item.bytes, code->size - at, item.address, &item.insn);
        item.size = item.insn.facts.size;
        item.kind = item.insn.facts.flow == JD_FLOW_INVALID ? JD_ITEM_INVALID : JD_ITEM_INSN;
        print_item(host, &nothing_known, &item);
    }
}

static void list(const struct host *host, struct jd_segment code, struct jd_decoders *decoders,
                 struct jd_arena *scratch)
{
    const struct jitdis_method method = {
        .name = "", .arch = HSDIS_ARCH, .runtime = &jd_hotspot_runtime, .segments = {&code, 1, 1}};
    const struct jd_analysis_options options = {.no_blocks = true};
    struct jd_analysis analysis;
    if (code.size > JD_MAX_METHOD_SIZE ||
        jd_analyse(&method, &options, decoders, scratch, NULL, &analysis) != JITDIS_OK) {
        sweep(host, &method, decoders->by_arch[HSDIS_ARCH]);
        return;
    }
    struct jd_walk walk = jd_walk_from(&analysis, 0);
    for (struct jd_item item; jd_walk_next(&walk, &item);)
        print_item(host, &analysis, &item);
}

static void print_code(const struct host *host, struct jd_segment code, enum jitdis_syntax syntax)
{
    struct workspace *workspace = workspace_take(syntax);
    if (!workspace) {
        print_bytes(host, code.address, code.bytes, code.size);
        return;
    }
    list(host, code, &workspace->decoders[syntax], &workspace->scratch);
    workspace_give_back(workspace);
}

static void *decode(const struct host *host, struct jd_segment code, const char *option_text)
{
    struct options options = parse_options(option_text);
    if (options.wants_help)
        print_help(host);
    host_send(host, "insns", (uintptr_t)code.address);
    host_send(host, "mach name='%s'", (uintptr_t)HSDIS_MACH);
    host_send(host, "format bytes-per-line='%p'/", BYTES_PER_LINE);
    if (code.size)
        print_code(host, code, options.syntax);
    /* No "/insns": that tells the host that decoding stopped early. */
    return (void *)(uintptr_t)(code.address + code.size);
}

static struct jd_segment range(uintptr_t start, uintptr_t end, const void *buffer, size_t length)
{
    size_t size = buffer && end > start ? JD_MIN(end - start, length) : 0;
    return (struct jd_segment){start, buffer, size, JD_SEGMENT_CODE};
}

void *decode_instructions_virtual(uintptr_t start, uintptr_t end, unsigned char *buffer,
                                  uintptr_t length, hsdis_event_fn *event, void *event_stream,
                                  hsdis_printf_fn *print, void *print_stream, const char *options,
                                  int newline)
{
    const struct host host = {event, event_stream, print, print_stream, newline != 0};
    return decode(&host, range(start, end, buffer, length), options);
}

void *decode_instructions(void *start, void *end, hsdis_event_fn *event, void *event_stream,
                          hsdis_printf_fn *print, void *print_stream, const char *options)
{
    const struct host host = {event, event_stream, print, print_stream, false};
    return decode(&host, range((uintptr_t)start, (uintptr_t)end, start, SIZE_MAX), options);
}
