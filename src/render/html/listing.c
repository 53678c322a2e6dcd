/* A method as a record of the HTML report. */
#include <inttypes.h>

#include "render/html/html.h"
#include "render/lines.h"
#include "render/tables.h"

struct listing {
    const struct jd_analysis *analysis;
    struct jd_output *code;
    struct jd_commenter commenter;
    const struct jd_frame *frame; /* the last one shown */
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
    uint64_t count = samples->counts.count ? jd_samples_in(samples, item->address, item->size) : 0;
    char *start = jd_output_room(code), *out = jd_put(start, "\t");
    if (jd_text_ends_in_target(item, referent) &&
        (item->data || jd_insn_target(&item->insn) == referent->target))
        out = jd_put(out, "=");
    else if (referent->reference)
        out = jd_put_hex(out, referent->target);
    out = jd_put(out, "\t");
    out = jd_put(count ? jd_put_decimal(out, count) : out, "\t");
    if (has_bytes && !(item->data && item->data->kind == JD_DATA_MISSING))
        out = jd_put_hex_bytes(out, item->bytes, item->size);
    while (out > start && out[-1] == '\t')
        out--;
    code->at = jd_put(out, "\n");
}

static void write_comment_lines(struct jd_output *code, const char *text)
{
    do {
        size_t size = strcspn(text, "\n");
        jd_puts(code, ";");
        jd_write_escaped(code, JD_FOR_TERMINAL, text, size);
        jd_puts(code, "\n");
        text += size + (text[size] == '\n');
    } while (*text);
}

static void write_remark(struct listing *listing, const struct jd_remark *remark, bool is_past_end)
{
    if (jd_takes_new_frame(remark, &listing->frame)) {
        jd_puts(listing->code, listing->frame->caller ? "/inlined: " : "/");
        jd_write_frames(listing->code, JD_FOR_TERMINAL, listing->frame);
        jd_puts(listing->code, "\n");
    }
    const char *text = jd_text_above(remark, is_past_end);
    if (text)
        write_comment_lines(listing->code, text);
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
        /* Counted from this block, they repeat, and so pack well. */
        for (uint32_t i = block->first_successor; i < block[1].first_successor; i++) {
            uint32_t to = analysis->successors[i], from = listing->next_block;
            out = jd_put(jd_output_room(listing->code), to < from ? " -" : " ");
            listing->code->at = jd_put_decimal(out, to < from ? from - to : to - from);
        }
        jd_puts(listing->code, "\n");
    }
}

static void write_item(struct listing *listing, const struct jd_item *item)
{
    const struct jd_analysis *analysis = listing->analysis;
    struct jd_output *code = listing->code;
    uint32_t label = jd_item_label(analysis, item);
    if (label)
        code->at = jd_put(jd_put_decimal(jd_put(jd_output_room(code), ":"), label), "\n");
    for (size_t i = 0; i < item->remark_count; i++)
        write_remark(listing, &item->remarks[i], false);

    jd_start_item_line(code, item);
    char *text = jd_output_room(code), *end = jd_put_item(text, analysis, item);
    if (analysis->method->aliases.count && item->kind == JD_ITEM_INSN)
        end = jd_apply_aliases(analysis->method, text, end);
    struct jd_referent referent = jd_item_referent(analysis, item);
    label = jd_text_ends_in_target(item, &referent)
                ? jd_label_at(analysis, jd_position_of(analysis, referent.target))
                : 0;
    code->at = jd_put(label ? jd_put_label_for_target(end, item, &referent, label) : end, "\t");
    if (jd_may_have_comments(item))
        jd_write_side_comments(&listing->commenter, item, &referent, "", 0);
    jd_end_item_line(code, analysis, item, &referent, listing->has_bytes);
}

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

    struct jd_walk walk = jd_walk_from(analysis, 0);
    for (struct jd_item item; jd_walk_next(&walk, &item);) {
        write_blocks_up_to(&listing, item.position);
        if (item.position == walk.span->position) {
            jd_printf(code, "@0x%" PRIx64 "\n", item.address);
            const char *heading = jd_span_heading(walk.span);
            if (heading)
                write_comment_lines(code, heading);
        }
        write_item(&listing, &item);
    }
    for (; walk.remark != walk.remarks_end; walk.remark++)
        write_remark(&listing, walk.remark, true);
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
