/* A method as one line of JSON; docs/json.md describes it. */
#include "model/crash.h"
#include "model/json_words.h"
#include "render/comments.h"
#include "render/json/facts.h"
#include "render/json/surroundings.h"
#include "render/render.h"
#include "render/source_text.h"
#include "render/value.h"
#include "runtime/runtime.h"

static void write_identity(struct jd_output *output, const struct jitdis_method *method)
{
    jd_puts(output, "{\"version\":");
    jd_write_decimal(output, JD_JSON_VERSION);
    jd_json_text(output, "name", method->name);
    jd_json_text(output, "signature", method->signature);
    jd_json_text(output, "tier", method->tier);
    jd_json_text(output, "arch", jitdis_arch_name(method->arch));
    jd_json_address(output, "address", jitdis_method_address(method));
    jd_json_signed(output, "size", (int64_t)jitdis_method_size(method));
}

void jd_write_json_summary(struct jd_output *output, const struct jitdis_method *method)
{
    write_identity(output, method);
    jd_json_heat(output, jd_heat_total(&method->samples));
    jd_puts(output, "}\n");
}

static void write_origin(struct jd_output *output, const struct jitdis_method *method)
{
    jd_json_text(output, "runtime", jd_runtime_of(method)->name);
    jd_json_count(output, "pid", method->pid);
    if (jd_nanoseconds(method, method->time))
        jd_json_address(output, "time", method->time);
    if (method->load_number)
        jd_json_address(output, "code_index", method->load_number - 1);
    struct jd_json_list list = {output, "moves"};
    for (size_t i = 0; i < method->moves.count; i++) {
        jd_json_next_at(&list, method->moves.at[i].address);
        jd_json_address(output, "time", jd_nanoseconds(method, method->moves.at[i].time));
        jd_puts(output, "}");
    }
    jd_json_end(&list);
}

struct items {
    const struct jd_analysis *analysis;
    struct jd_output *output;
    struct jd_commenter commenter;
    struct jd_surroundings surroundings;
};

static void write_symbol(struct jd_output *output, const struct jd_name *name)
{
    if (!name->text)
        return;
    jd_puts(output, ",\"symbol\":\"");
    jd_write_name(output, JD_FOR_JSON, name);
    jd_puts(output, "\"");
}

static void write_references(const struct jd_commenter *commenter, const struct jd_item *item)
{
    static const char comment_key[] = ",\"comment\":\"";
    struct jd_output *output = commenter->output;
    struct jd_referent referent = jd_item_referent(commenter->analysis, item);
    if (referent.reference)
        jd_json_address(output, "target", referent.target);
    struct jd_name name = jd_item_symbol(commenter, item, &referent);
    write_symbol(output, &name);
    bool is_plain_branch = referent.reference == JD_REFERS_TO_CODE && !item->remark_count &&
                           !(item->purpose & JD_PURPOSE_MAY_DEOPT);
    if (!is_plain_branch &&
        jd_write_side_comments(commenter, item, &referent, comment_key, sizeof comment_key - 1))
        jd_puts(output, "\"");

    for (size_t i = item->remark_count; i-- > 0;)
        if (item->remarks[i].kind == JD_REMARK_NOTE && item->remarks[i].note->frame) {
            jd_puts(output, ",\"source\":\"");
            jd_write_frames(output, JD_FOR_JSON, item->remarks[i].note->frame);
            jd_puts(output, "\"");
            jd_write_json_source_text(output, item->remarks[i].note->frame);
            if (item->remarks[i].note->frame->bytecode_index >= 0)
                jd_json_signed(output, "bytecode_index",
                               item->remarks[i].note->frame->bytecode_index);
            break;
        }
}

static char *put_count(char *out, const char *key, uint32_t count)
{
    return count ? jd_put_decimal(jd_put(jd_put(jd_put(out, ",\""), key), "\":"), count) : out;
}

static char *put_summary(char *out, const struct jd_summary *summary)
{
    if (!summary)
        return out;
    out = jd_put_decimal(jd_put(out, ",\"summary\":{\"instructions\":"), summary->instructions);
    out = put_count(put_count(out, "vector_bits", summary->vector_bits), "calls", summary->calls);
    out = jd_put(out, summary->has_scalable_vectors ? ",\"scalable_vectors\":true" : "");
    for (enum jd_role role = JD_ROLE_RANGE_CHECK; role <= JD_ROLE_SPILL; role++)
        out = put_count(out, jd_role_name(role), summary->counts[role]);
    return jd_put(out, "}");
}

JD_HOT char *put_label(char *out, const struct jd_analysis *analysis, uint32_t position,
                       uint8_t mark)
{
    uint32_t label = mark & JD_MARK_BOUNDARY ? jd_label_at(analysis, position) : 0;
    if (!label)
        return out;
    out = jd_put(jd_put_decimal(jd_put(out, ",\"label\":\"L"), label), "\"");
    const struct jd_block *block = jd_block_at(analysis, position);
    if (!block || !block->is_header)
        return out;
    return put_summary(jd_put_decimal(jd_put(out, ",\"loop\":"), block->depth),
                       jd_loop_summary(analysis, block));
}

JD_HOT char *put_role(char *out, uint8_t purpose)
{
    enum jd_role role = purpose & JD_PURPOSE_ROLE;
    return role ? jd_put(jd_put(jd_put(out, ",\"role\":\""), jd_role_name(role)), "\"") : out;
}

JD_HOT char *put_item_start(char *out, uint64_t address, uint32_t size)
{
    return jd_put_decimal(
        jd_put(jd_put_hex(jd_put(out, "{\"address\":\""), address), "\",\"size\":"), size);
}

static void write_item(struct items *items, const struct jd_item *item)
{
    struct jd_output *output = items->output;
    char *out = jd_output_room(output);
    *out = ',';
    out = put_item_start(out + (item->position > 0), item->address, item->size);
    if (JD_LIKELY(item->kind == JD_ITEM_INSN))
        out = jd_put(out, ",\"kind\":\"insn\",\"text\":\"");
    else
        out = jd_put(out, item->data ? ",\"kind\":\"data\",\"text\":\""
                                     : ",\"kind\":\"invalid\",\"text\":\"");
    out = jd_put(jd_put_item(out, items->analysis, item), "\"");
    output->at =
        put_role(put_label(out, items->analysis, item->position, item->mark), item->purpose);

    const struct jd_samples *samples = &items->analysis->method->samples;
    if (samples->counts.count)
        jd_json_heat(output, jd_heat_in(samples, item->address, item->size));
    const struct jd_crash *crash = items->analysis->method->crash;
    if (crash && item->address < crash->sure_start && !item->data)
        jd_json_flag(output, "uncertain", true);
    if (jd_may_have_comments(item))
        write_references(&items->commenter, item);
    jd_take_surroundings(&items->surroundings, item);
    jd_puts(output, "}");
}

/* Ends the item of a direct branch or call. */
JD_HOT char *end_direct_item(struct items *items, char *out, uint64_t target)
{
    out = jd_put_quoted_hex(jd_put(out, ",\"target\":"), target);
    if (jd_span_at(items->analysis, target))
        return out;
    items->output->at = out;
    write_symbol(items->output, jd_name_of(items->commenter.namer, target));
    jd_take_symbol(&items->surroundings, target);
    return jd_output_room(items->output);
}

/* Fast path for instructions without remarks. Must write exactly what write_item does. */
static void write_usual_items(struct items *items, struct jd_walk *walk)
{
    const struct jd_analysis *analysis = items->analysis;
    struct jd_decoder *decoder = analysis->decoders[0];
    struct jd_run run = jd_walk_run(walk, analysis->size);
    const uint64_t start = analysis->method->segments.at[0].address;
    for (; run.position < run.end; run.position += run.links[run.position] & JD_LINK_SIZE) {
        uint8_t mark = run.marks[run.position];
        uint32_t link = jd_run_link(&run);
        const struct jd_shape *shape = jd_cache_shape(&decoder->cache, link);
        bool is_plain = link & JD_LINK_IS_PLAIN;
        if (!is_plain && !jd_is_simple_direct(link, shape))
            break;
        uint64_t address = run.base + run.position;
        uint64_t number = is_plain ? jd_read_shown(decoder, shape, jd_run_bytes(&run))
                                   : jd_read_target(decoder, shape, jd_run_bytes(&run), address);
        const struct jd_template *template = jd_known_template(decoder, shape, number);
        if (!template ||
            (is_plain ? jd_may_be_address(&items->surroundings, number) : number == start))
            break;

        char *out = put_item_start(jd_put(jd_output_room(items->output), ","), address,
                                   link & JD_LINK_SIZE);
        out = jd_template_fill_one(template, number, jd_put(out, ",\"kind\":\"insn\",\"text\":\""));

        out = put_label(jd_put(out, "\""), analysis, (uint32_t)run.position, mark);
        uint8_t purpose = jd_purpose_at(analysis, (uint32_t)run.position);
        out = put_role(out, purpose);
        out = is_plain ? out : end_direct_item(items, out, number);
        if (purpose & (JD_PURPOSE_MAY_DEOPT | JD_PURPOSE_RELOADS))
            out = jd_put(jd_put_purpose(jd_put(out, ",\"comment\":\""), purpose), "\"");
        items->output->at = jd_put(out, "}");
    }
    walk->position = (uint32_t)run.position;
}

static void write_items(const struct jd_rendering *rendering)
{
    const struct jd_analysis *analysis = rendering->analysis;
    struct items items = {analysis,
                          rendering->output,
                          {rendering->output, JD_FOR_JSON, rendering->namer, analysis, true},
                          jd_start_surroundings(rendering)};
    struct jd_walk walk = jd_walk_from(analysis, 0);
    struct jd_item item;
    jd_puts(items.output, ",\"items\":[");
    while (jd_walk_next(&walk, &item)) {
        write_item(&items, &item);
        if (!analysis->method->samples.counts.count && !analysis->method->crash)
            write_usual_items(&items, &walk);
    }
    jd_puts(items.output, "]");
    jd_write_surroundings(&items.surroundings);
}

void jd_write_json_members(const struct jd_rendering *rendering)
{
    const struct jitdis_method *method = rendering->analysis->method;
    struct jd_output *output = rendering->output;
    write_identity(output, method);
    jd_json_bytes(output, "code", jitdis_method_code(method), jitdis_method_size(method));
    write_origin(output, method);
    jd_write_json_facts(output, method);
    jd_write_json_notes(output, rendering->arena, method);
    if (method->crash)
        jd_write_json_crash(rendering);
    write_items(rendering);
}

void jd_write_json_listing(const struct jd_rendering *rendering)
{
    jd_write_json_members(rendering);
    jd_puts(rendering->output, "}\n");
}
