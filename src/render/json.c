/* A method as one line of JSON; docs/json.md describes it. */
#include <inttypes.h>

#include "render/comments.h"
#include "render/render.h"
#include "render/value.h"

enum {
    FORMAT_VERSION = 1
};

static void write_string_field(struct jd_output *output, const char *key, const char *text)
{
    if (!text)
        return;
    jd_puts(output, key);
    jd_write_json_string(output, text);
}

static void write_address_field(struct jd_output *output, const char *key, uint64_t address)
{
    output->at =
        jd_put(jd_put_hex(jd_put(jd_put(jd_output_room(output), key), "\""), address), "\"");
}

static void write_identity(struct jd_output *output, const struct jitdis_method *method)
{
    jd_puts(output, "{\"version\":");
    jd_write_decimal(output, FORMAT_VERSION);
    write_string_field(output, ",\"name\":", method->name);
    write_string_field(output, ",\"signature\":", method->signature);
    write_string_field(output, ",\"tier\":", method->tier);
    write_string_field(output, ",\"arch\":", jitdis_arch_name(method->arch));
    write_address_field(output, ",\"address\":", jitdis_method_address(method));
    jd_puts(output, ",\"size\":");
    jd_write_decimal(output, jitdis_method_size(method));
}

void jd_write_json_summary(struct jd_output *output, const struct jitdis_method *method)
{
    write_identity(output, method);
    jd_puts(output, "}\n");
}

static void write_references(const struct jd_commenter *commenter, struct jd_item item)
{
    static const char comment_key[] = ",\"comment\":\"";
    struct jd_output *output = commenter->output;
    struct jd_referent referent = jd_item_referent(commenter->analysis, &item);
    if (referent.reference)
        write_address_field(output, ",\"target\":", referent.target);
    struct jd_name name = jd_item_symbol(commenter, &item, &referent);
    if (name.text) {
        jd_puts(output, ",\"symbol\":\"");
        jd_write_name(output, JD_FOR_JSON, &name);
        jd_puts(output, "\"");
    }
    bool is_plain_branch = referent.reference == JD_REFERS_TO_CODE && !item.remark_count;
    if (!is_plain_branch &&
        jd_write_side_comments(commenter, &item, &referent, comment_key, sizeof comment_key - 1))
        jd_puts(output, "\"");

    for (size_t i = item.remark_count; i-- > 0;)
        if (item.remarks[i].kind == JD_REMARK_NOTE && item.remarks[i].note->frame) {
            jd_puts(output, ",\"source\":\"");
            jd_write_frames(output, JD_FOR_JSON, item.remarks[i].note->frame);
            jd_puts(output, "\"");
            break;
        }
}

static char *put_label(char *out, const struct jd_analysis *analysis, uint32_t position,
                       uint32_t label)
{
    out = jd_put(jd_put_decimal(jd_put(out, ",\"label\":\"L"), label), "\"");
    const struct jd_block *block = jd_block_at(analysis, position);
    return block && block->is_header ? jd_put_decimal(jd_put(out, ",\"loop\":"), block->depth)
                                     : out;
}

static void write_items(const struct jd_rendering *rendering)
{
    const struct jd_analysis *analysis = rendering->analysis;
    struct jd_output *output = rendering->output;
    struct jd_commenter commenter = {output, JD_FOR_JSON, rendering->namer, analysis, true};
    const struct jd_samples *samples = &analysis->method->samples;
    struct jd_walk walk = jd_walk_from(analysis, 0);
    struct jd_item item;
    while (jd_walk_next(&walk, &item)) {
        char *out = jd_output_room(output);
        *out = ',';
        out = jd_put_hex(jd_put(out + (item.position > 0), "{\"address\":\""), item.address);
        out = jd_put_decimal(jd_put(out, "\",\"size\":"), item.size);
        if (JD_LIKELY(item.kind == JD_ITEM_INSN))
            out = jd_put(out, ",\"kind\":\"insn\",\"text\":\"");
        else
            out = jd_put(out, item.data ? ",\"kind\":\"data\",\"text\":\""
                                        : ",\"kind\":\"invalid\",\"text\":\"");
        out = jd_put(jd_put_item(out, analysis, &item), "\"");

        uint32_t label = jd_item_label(analysis, &item);
        if (label)
            out = put_label(out, analysis, item.position, label);
        uint64_t count =
            samples->counts.count ? jd_samples_in(samples, item.address, item.size) : 0;
        if (count)
            out = jd_put_decimal(jd_put(out, ",\"samples\":"), count);
        if (jd_may_have_comments(&item)) {
            output->at = out;
            write_references(&commenter, item);
            out = jd_output_room(output);
        }
        output->at = jd_put(out, "}");
    }
}

/* The bytes that the input lacks, which "code" has zeros for. */
static void write_gaps(struct jd_output *output, const struct jitdis_method *method)
{
    bool has_any = false;
    for (size_t i = 0; i < method->regions.count; i++) {
        const struct jd_region *region = &method->regions.at[i];
        if (region->kind != JD_REGION_MISSING)
            continue;
        write_address_field(
            output, has_any ? ",{\"address\":" : ",\"gaps\":[{\"address\":", region->address);
        jd_printf(output, ",\"size\":%" PRIu64 "}", region->size);
        has_any = true;
    }
    jd_puts(output, has_any ? "]" : "");
}

void jd_write_json_members(const struct jd_rendering *rendering)
{
    const struct jitdis_method *method = rendering->analysis->method;
    struct jd_output *output = rendering->output;
    write_identity(output, method);
    jd_puts(output, ",\"code\":\"");
    jd_write_hex_bytes(output, jitdis_method_code(method), jitdis_method_size(method));
    jd_puts(output, "\"");
    write_gaps(output, method);
    if (method->crash)
        jd_write_json_crash(rendering);
    jd_puts(output, ",\"items\":[");
    write_items(rendering);
    jd_puts(output, "]");
}

void jd_write_json_listing(const struct jd_rendering *rendering)
{
    jd_write_json_members(rendering);
    jd_puts(rendering->output, "}\n");
}
