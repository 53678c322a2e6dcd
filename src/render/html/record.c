/* The page around the records, and the packing of each. */
#define ZLIB_CONST
#include <zlib.h>

#include "render/html/html.h"

enum {
    PACKED_SIZE = JD_OUTPUT_ROOM / 4 * 3, /* as base64, this fills an output's room */
    WINDOW_BITS = 15,
    MEMORY_LEVEL = 7,
};

struct packer {
    struct jd_output *page;
    z_stream stream;
    uint8_t packed[PACKED_SIZE];
    char buffer[JD_OUTPUT_SIZE];
};

void jd_write_html_start(struct jd_output *output)
{
    jd_write(output, jd_page_start, jd_page_start_size);
}

void jd_write_html_end(struct jd_output *output)
{
    jd_open_record(output, "end");
    jd_close_record(output);
    jd_puts(output, "</body>\n</html>\n");
}

void jd_open_record(struct jd_output *output, const char *kind)
{
    jd_printf(output, "<script type=\"text/plain\" class=\"%s\"", kind);
}

static void open_attribute(struct jd_output *output, const char *prefix, const char *key)
{
    output->at =
        jd_put(jd_put(jd_put(jd_put(jd_output_room(output), " data-"), prefix), key), "=\"");
}

void jd_record_text(struct jd_output *output, const char *prefix, const char *key, const char *text)
{
    if (!text)
        return;
    open_attribute(output, prefix, key);
    jd_write_text(output, JD_FOR_XML, text);
    jd_puts(output, "\"");
}

void jd_record_number(struct jd_output *output, const char *prefix, const char *key,
                      uint64_t number)
{
    if (!number)
        return;
    open_attribute(output, prefix, key);
    output->at = jd_put(jd_put_decimal(jd_output_room(output), number), "\"");
}

void jd_record_address(struct jd_output *output, const char *prefix, const char *key,
                       uint64_t address)
{
    if (!address)
        return;
    open_attribute(output, prefix, key);
    output->at = jd_put(jd_put_hex(jd_output_room(output), address), "\"");
}

void jd_record_method(struct jd_output *output, const char *prefix,
                      const struct jitdis_method *method)
{
    jd_record_text(output, prefix, "name", method->name);
    jd_record_text(output, prefix, "signature", method->signature);
    jd_record_text(output, prefix, "tier", method->tier);
    jd_record_text(output, prefix, "arch", jitdis_arch_name(method->arch));
    jd_record_address(output, prefix, "address", jitdis_method_address(method));
    jd_record_number(output, prefix, "size", jitdis_method_size(method));
    jd_record_number(output, prefix, "pid", method->pid);
    jd_record_number(output, prefix, "time", method->time);
    jd_record_number(output, prefix, "samples", jd_samples_total(&method->samples));
    jd_record_number(output, prefix, "in-profile", method->samples.in_profile);
    jd_record_number(output, prefix, "weight", jd_heat_total(&method->samples).weight);
    jd_record_number(output, prefix, "profile-weight", method->samples.profile_weight);
}

void jd_close_record(struct jd_output *output)
{
    jd_puts(output, "></script>\n");
}

static char *put_base64(char *out, const uint8_t *bytes, size_t size)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < size; at += 3) {
        size_t left = size - at;
        uint32_t bits = (uint32_t)bytes[at] << 16 | (left > 1 ? (uint32_t)bytes[at + 1] << 8 : 0) |
                        (left > 2 ? bytes[at + 2] : 0U);
        *out++ = digits[bits >> 18];
        *out++ = digits[bits >> 12 & 63];
        *out++ = (char)(left > 1 ? digits[bits >> 6 & 63] : '=');
        *out++ = (char)(left > 2 ? digits[bits & 63] : '=');
    }
    return out;
}

static void write_packed(struct packer *packer)
{
    packer->page->at = put_base64(jd_output_room(packer->page), packer->packed,
                                  PACKED_SIZE - packer->stream.avail_out);
    packer->stream.next_out = packer->packed;
    packer->stream.avail_out = PACKED_SIZE;
}

static bool pack(void *user, const char *bytes, size_t size)
{
    struct packer *packer = user;
    packer->stream.next_in = (const uint8_t *)bytes;
    packer->stream.avail_in = (uInt)size;
    while (packer->stream.avail_in && deflate(&packer->stream, Z_NO_FLUSH) == Z_OK)
        if (!packer->stream.avail_out)
            write_packed(packer);
    return true;
}

static void *allocate_in_arena(void *arena, uInt count, uInt size)
{
    return jd_arena_alloc(arena, (size_t)count * size);
}

static void leave_in_arena(void *arena, void *memory)
{
    (void)arena;
    (void)memory;
}

void jd_close_record_with_code(struct jd_output *output, struct jd_arena *arena,
                               void (*write)(struct jd_output *code, const void *user),
                               const void *user)
{
    struct packer *packer = jd_arena_alloc(arena, sizeof *packer);
    if (!packer)
        return;
    packer->page = output;
    packer->stream = (z_stream){.next_out = packer->packed,
                                .avail_out = PACKED_SIZE,
                                .zalloc = allocate_in_arena,
                                .zfree = leave_in_arena,
                                .opaque = arena};
    if (deflateInit2(&packer->stream, Z_BEST_SPEED, Z_DEFLATED, WINDOW_BITS, MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK) {
        arena->failed = true;
        return;
    }
    jd_puts(output, ">");
    struct jd_output code;
    jd_output_init(&code, (struct jitdis_sink){pack, packer}, packer->buffer,
                   sizeof packer->buffer);
    write(&code, user);
    jd_output_drain(&code);
    while (deflate(&packer->stream, Z_FINISH) == Z_OK)
        write_packed(packer);
    write_packed(packer);
    jd_puts(output, "</script>\n");
}
