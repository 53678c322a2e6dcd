/* A method as a record of the HTML report. */
#include <inttypes.h>

#include "render/html/html.h"
#include "render/lines.h"

struct listing {
    const struct jd_analysis *analysis;
    struct jd_output *code;
    struct jd_commenter commenter;
    uint32_t next_block;
    bool has_bytes;
};

static char kind_of(const struct jd_item *item)
{
    static const char by_flow[] = {
        [JD_FLOW_NEXT] = 'i',   [JD_FLOW_CALL] = 'c', [JD_FLOW_BRANCH] = 'b', [JD_FLOW_JUMP] = 'j',
        [JD_FLOW_RETURN] = 'r', [JD_FLOW_TRAP] = 't', [JD_FLOW_INVALID] = 'x'};
    if (jd_is_filler(item))
        return item->data ? 'z' : 'p';
    return (char)(item->data ? 'd' : by_flow[item->insn.facts.flow]);
}

void jd_start_item_line(struct jd_output *code, const struct jd_item *item)
{
    char *out = jd_output_room(code);
    *out = kind_of(item);
    code->at = jd_put(jd_put_decimal(out + 1, item->size), "\t");
}

void jd_end_item_line(struct jd_output *code, const struct jd_analysis *analysis,
                      const struct jd_item *item, const struct jd_referent *referent,
                      bool has_bytes)
{
    const struct jd_samples *samples = &analysis->method->samples;
    struct jd_heat heat = samples->counts.count ? jd_heat_in(samples, item->address, item->size)
                                                : (struct jd_heat){0};
    char *start = jd_output_room(code), *out = jd_put(start, "\t");
    if (jd_text_ends_in_target(item, referent) &&
        (item->data || jd_insn_target(&item->insn) == referent->target))
        out = jd_put(out, "=");
    else if (referent->reference)
        out = jd_put_hex(out, referent->target);
    out = jd_put(out, "\t");
    if (heat.count)
        out = jd_put_decimal(out, heat.count);
    if (heat.weight != heat.count)
        out = jd_put_decimal(jd_put(out, " "), heat.weight);
    out = jd_put(out, "\t");
    if (has_bytes && !(item->data && item->data->kind == JD_DATA_MISSING))
        out = jd_put_hex_bytes(out, item->bytes, item->size);
    if (item->purpose & JD_PURPOSE_ROLE)
        out = jd_put(jd_put(out, "\t"), jd_role_name(item->purpose & JD_PURPOSE_ROLE));
    while (out > start && out[-1] == '\t')
        out--;
    code->at = jd_put(out, "\n");
}

static void write_comment_lines(void *user, struct jd_line_place place, const char *text)
{
    (void)place;
    const struct listing *listing = user;
    do {
        jd_puts(listing->code, ";");
        text = jd_write_first_line(listing->code, text);
        jd_puts(listing->code, "\n");
    } while (*text);
}

static void write_source_line(void *user, struct jd_line_place place, const struct jd_frame *frame)
{
    (void)place;
    const struct listing *listing = user;
    jd_puts(listing->code, "/");
    jd_write_source_position(listing->code, frame);
    jd_puts(listing->code, "\n");
}

static void write_label(void *user, struct jd_line_place place, uint32_t label)
{
    (void)place;
    struct jd_output *code = ((const struct listing *)user)->code;
    code->at = jd_put(jd_put_decimal(jd_put(jd_output_room(code), ":"), label), "\n");
}

static void write_blocks_up_to(struct listing *listing, uint32_t position)
{
    const struct jd_analysis *analysis = listing->analysis;
    for (; analysis->blocks && listing->next_block < analysis->leaders.count &&
           analysis->blocks[listing->next_block].position <= position;
         listing->next_block++) {
        const struct jd_block *block = &analysis->blocks[listing->next_block];
        char *out = jd_put_decimal(jd_put(jd_output_room(listing->code), "B"), block->depth);
        listing->code->at = jd_put(out, block->is_header ? " 1" : " 0");
        /* Successors are relative to this block, since numbers that repeat compress well. */
        for (uint32_t i = block->first_successor; i < block[1].first_successor; i++) {
            uint32_t to = analysis->successors[i], from = listing->next_block;
            out = jd_put(jd_output_room(listing->code), to < from ? " -" : " ");
            listing->code->at = jd_put_decimal(out, to < from ? from - to : to - from);
        }
        jd_puts(listing->code, "\n");
    }
}

JD_HOT void start_item(void *user, const struct jd_item *item, bool starts_segment)
{
    struct listing *listing = user;
    write_blocks_up_to(listing, item->position);
    if (starts_segment)
        jd_printf(listing->code, "@0x%" PRIx64 "\n", item->address);
}

JD_HOT bool write_item(void *user, const struct jd_item *item, struct jd_walk *walk)
{
    const struct listing *listing = user;
    const struct jd_analysis *analysis = walk->analysis;
    struct jd_output *code = listing->code;
    jd_start_item_line(code, item);
    char *end = jd_put_aliased_item(jd_output_room(code), analysis, item);
    struct jd_referent referent = jd_item_referent(analysis, item);
    uint32_t label = jd_target_label(analysis, item, &referent);
    code->at = jd_put(label ? jd_put_label_for_target(end, item, &referent, label) : end, "\t");
    if (jd_may_have_comments(item))
        jd_write_side_comments(&listing->commenter, item, &referent, "", 0);
    jd_end_item_line(code, analysis, item, &referent, listing->has_bytes);
    return true;
}

static const struct jd_line_writer line_writer = {
    .start_item = start_item,
    .heading = write_comment_lines,
    .label = write_label,
    .source = write_source_line,
    .entry = write_comment_lines,
    .comment = write_comment_lines,
    .item = write_item,
};

static void write_code(struct jd_output *code, const void *user)
{
    struct jd_rendering rendering = *(const struct jd_rendering *)user;
    const struct jd_analysis *analysis = rendering.analysis;
    const struct jitdis_method *method = analysis->method;
    struct listing listing = {
        .analysis = analysis,
        .code = code,
        .commenter = {code, JD_FOR_TERMINAL, rendering.namer, analysis, false},
        .has_bytes = rendering.options->bytes,
    };
    rendering.output = code;
    if (method->crash && rendering.plain_decoder) {
        jd_write_json_crash(&rendering);
        jd_puts(code, "\n");
    }
    for (size_t i = 0; i < method->moves.count; i++)
        jd_printf(code, ";later moved to 0x%" PRIx64 "\n", method->moves.at[i].address);
    for (size_t i = 0; i < method->aliases.count; i++)
        jd_printf(code, "A%s\t%s\n", method->aliases.at[i].alias, method->aliases.at[i].name);

    jd_write_lines(&line_writer, &listing, analysis, 0, analysis->size);
    jd_write_tables(code, JD_FOR_TERMINAL, method, false);
}

void jd_write_html_listing(const struct jd_rendering *rendering)
{
    const struct jitdis_method *method = rendering->analysis->method;
    jd_open_record(rendering->output, "method");
    jd_record_method(rendering->output, "", method);
    jd_record_number(rendering->output, "", "crashed", method->crash != NULL);
    jd_close_record_with_code(rendering->output, rendering->arena, write_code, rendering);
}
