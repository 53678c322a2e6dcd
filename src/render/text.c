/* The listing that people read. */
#include <inttypes.h>

#include "render/arrows.h"
#include "render/color.h"
#include "render/comments.h"
#include "render/render.h"
#include "render/value.h"

enum {
    TEXT_WIDTH = 44, /* side comments start this far after the mnemonic */
    LEAST_PADDING_RUN = 3,
    X86_BYTES_SHOWN = 10, /* longer instructions push their text to the right */
};

#define BLANKS "                                                                                "

struct listing {
    const struct jd_rendering *rendering;
    const struct jd_analysis *analysis;
    struct jd_output *output;
    struct jd_commenter commenter;
    struct jd_arrows arrows;
    const struct jd_frame *frame; /* the last one shown */
    unsigned address_digits, bytes_width;
    bool color;
};

static void start_line_above(const struct listing *listing, uint32_t position)
{
    if (listing->arrows.lane_count)
        listing->output->at =
            jd_put_margin(jd_output_room(listing->output), &listing->arrows, position, true);
}

static void start_comment_line(const struct listing *listing, uint32_t position)
{
    start_line_above(listing, position);
    jd_puts(listing->output, listing->color ? "  " JD_COLOR_COMMENT "; " : "  ; ");
}

static void end_colored_line(const struct listing *listing)
{
    jd_puts(listing->output, listing->color ? JD_COLOR_OFF "\n" : "\n");
}

static void write_comment_lines(const struct listing *listing, uint32_t position, const char *text)
{
    do {
        size_t size = strcspn(text, "\n");
        start_comment_line(listing, position);
        jd_write_escaped(listing->output, JD_FOR_TERMINAL, text, size);
        end_colored_line(listing);
        text += size + (text[size] == '\n');
    } while (*text);
}

/* Past the last byte there is no instruction to stand beside, so all text gets lines of its own. */
static void write_remark_above(struct listing *listing, uint32_t position,
                               const struct jd_remark *remark)
{
    bool is_past_end = position == listing->analysis->size;
    const char *text = NULL;
    if (remark->kind == JD_REMARK_ENTRY) {
        text = remark->entry->name;
    } else if (remark->kind == JD_REMARK_RELOCATION && is_past_end) {
        text = remark->relocation->symbol ? remark->relocation->symbol : remark->relocation->kind;
    } else if (remark->kind == JD_REMARK_NOTE) {
        const struct jd_note *note = remark->note;
        text = note->kind == JD_NOTE_COMMENT || is_past_end ? note->text : NULL;
        if (note->frame && !jd_same_frames(note->frame, listing->frame)) {
            listing->frame = note->frame;
            start_comment_line(listing, position);
            jd_puts(listing->output, note->frame->caller ? "inlined: " : "");
            jd_write_frames(listing->output, JD_FOR_TERMINAL, note->frame);
            end_colored_line(listing);
        }
    }
    if (text)
        write_comment_lines(listing, position, text);
}

static void write_label(const struct listing *listing, uint32_t position, uint32_t label)
{
    start_line_above(listing, position);
    char *start = jd_put(jd_output_room(listing->output), listing->color ? JD_COLOR_LABEL : "");
    char *out = jd_put(jd_put_decimal(jd_put(start, "L"), label), ":");

    const struct jd_block *block = jd_block_at(listing->analysis, position);
    if (block && block->is_header) {
        size_t column = 6 + listing->address_digits + listing->bytes_width + TEXT_WIDTH;
        size_t blanks = column - (size_t)(out - start);
        out = (char *)memset(out, ' ', blanks) + blanks;
        out = jd_put(out, "; loop");
        if (block->loop != JD_NOWHERE) {
            out = jd_put_decimal(jd_put(out, ", depth "), block->depth);
            uint32_t outer =
                jd_label_at(listing->analysis, listing->analysis->blocks[block->loop].position);
            out = outer ? jd_put_decimal(jd_put(out, ", in L"), outer) : out;
        }
    }
    listing->output->at = out;
    end_colored_line(listing);
}

static void write_segment_heading(const struct listing *listing, const struct jd_span *span)
{
    static const char *const headings[] = {[JD_SEGMENT_CODE] = "code",
                                           [JD_SEGMENT_COLD] = "cold code",
                                           [JD_SEGMENT_CONSTANTS] = "constants",
                                           [JD_SEGMENT_PADDING] = NULL};
    if (headings[span->kind] && (span->kind != JD_SEGMENT_CODE || span->position > 0))
        write_comment_lines(listing, span->position, headings[span->kind]);
}

static char *put_bytes(const struct listing *listing, char *out, const struct jd_item *item)
{
    char *start = out;
    for (size_t i = 0; i < item->size; i++)
        out = jd_put(jd_put_hex_digits(out, item->bytes[i], 2), " ");
    do
        *out++ = ' ';
    while (out < start + listing->bytes_width);
    return out;
}

/* Passes over the copies of a filler that follow it, and returns how many there are in all. */
static size_t take_padding(struct jd_walk *walk, const struct jd_item *item)
{
    size_t count = 1, size = item->size;
    uint8_t mark = item->mark & (JD_MARK_SIZE | JD_MARK_OTHER_ISA);
    while ((count + 1) * size <= walk->span_end - item->position &&
           (walk->marks[item->position + count * size] & ~JD_MARK_REACHED) == mark &&
           item->address + (count + 1) * size <= walk->remark_address &&
           memcmp(item->bytes, item->bytes + count * size, size) == 0)
        count++;
    if (count < LEAST_PADDING_RUN || item->insn.it_state)
        return 1;
    walk->position = (uint32_t)(item->position + count * size);
    return count;
}

/* Swaps the address that ends the text for its label, if it has one. */
JD_HOT bool use_label(const struct jd_analysis *analysis, char **end, uint64_t shown,
                      uint64_t target)
{
    uint32_t label = jd_label_at(analysis, jd_position_of(analysis, target));
    if (label)
        *end = jd_put_decimal(jd_put(*end - 2 - jd_hex_width(shown), "L"), label);
    return label;
}

/* The rest of a line whose text, from `text` to `end`, may need a label, colours or a comment. */
static void finish_line(struct listing *listing, struct jd_item item, char *text, char *end,
                        size_t repeats)
{
    static const char plain_opener[] = BLANKS "; ", color_opener[] = BLANKS JD_COLOR_COMMENT "; ";
    struct jd_output *output = listing->output;
    struct jd_referent referent = jd_item_referent(listing->analysis, &item);
    if (referent.reference == JD_REFERS_TO_CODE &&
        (item.data || item.insn.facts.flags & JD_TEXT_ENDS_IN_TARGET))
        use_label(listing->analysis, &end, item.data ? referent.target : jd_insn_target(&item.insn),
                  referent.target);

    size_t width = (size_t)(end - text);
    if (listing->color) {
        char copy[JD_VALUE_ROOM];
        end = jd_put_colored(text, memcpy(copy, text, width), width, item.insn.facts.flow);
    }
    output->at = end;

    size_t skipped = sizeof BLANKS - 1 - (width + 2 < TEXT_WIDTH ? TEXT_WIDTH - width : 2);
    const char *opener = (listing->color ? color_opener : plain_opener) + skipped;
    size_t opener_size = (listing->color ? sizeof color_opener : sizeof plain_opener) - 1 - skipped;
    bool has_comment =
        jd_write_side_comments(&listing->commenter, &item, &referent, opener, opener_size);
    if (repeats > 1)
        jd_printf(output, "%spadding: %zu times, %zu bytes", has_comment ? "; " : opener, repeats,
                  repeats * item.size);
    jd_puts(output, listing->color && (has_comment || repeats > 1) ? JD_COLOR_OFF "\n" : "\n");
}

static char *put_decorated_start(const struct listing *listing, char *out, struct jd_item item)
{
    if (listing->arrows.lane_count)
        out = jd_put_margin(out, &listing->arrows, item.position, false);
    const uint64_t *marked = listing->rendering->marked;
    out = jd_put(out, marked && *marked - item.address < item.size ? "=>" : "  ");
    out = jd_put(out, listing->color ? JD_COLOR_FAINT "0x" : "0x");
    out = jd_put(jd_put_hex_digits(out, item.address, listing->address_digits), "  ");
    if (listing->bytes_width)
        out = put_bytes(listing, out, &item);
    return jd_put(out, listing->color ? JD_COLOR_OFF : "");
}

static void write_items(struct listing *listing, uint32_t start, uint32_t end)
{
    const struct jd_analysis *analysis = listing->analysis;
    struct jd_output *output = listing->output;
    const bool color = listing->color;
    const bool is_decorated =
        color || listing->rendering->marked || listing->bytes_width || listing->arrows.lane_count;
    const bool joins_padding = !listing->rendering->options->linear && !listing->rendering->marked;
    const unsigned address_digits = listing->address_digits;

    struct jd_walk walk = jd_walk_from(analysis, start);
    struct jd_item item;
    while (walk.position < end && jd_walk_next(&walk, &item)) {
        if (JD_UNLIKELY(item.position == walk.span->position))
            write_segment_heading(listing, walk.span);
        uint32_t label = jd_item_label(analysis, &item);
        if (label)
            write_label(listing, item.position, label);
        for (size_t i = 0; i < item.remark_count; i++)
            write_remark_above(listing, item.position, &item.remarks[i]);

        char *text = jd_output_room(output);
        if (JD_UNLIKELY(is_decorated))
            text = put_decorated_start(listing, text, item);
        else
            text =
                jd_put(jd_put_hex_digits(jd_put(text, "  0x"), item.address, address_digits), "  ");
        char *out = jd_put_item(text, analysis, &item);

        size_t repeats = 1;
        if (JD_UNLIKELY(item.insn.facts.flags & JD_IS_FILLER) && joins_padding) {
            struct jd_walk ahead = walk;
            struct jd_item filler = item;
            repeats = take_padding(&ahead, &filler);
            walk.position = ahead.position;
        }
        /* The commonest reference of all needs nothing but its label. */
        bool is_done = !jd_may_have_comments(&item);
        if (item.insn.facts.reference == JD_REFERS_TO_CODE &&
            item.insn.facts.flow != JD_FLOW_CALL && !item.remark_count && !color)
            is_done =
                use_label(analysis, &out, jd_insn_target(&item.insn), jd_insn_target(&item.insn));
        if (is_done && !color && repeats == 1) {
            *out = '\n';
            output->at = out + 1;
        } else {
            finish_line(listing, item, text, out, repeats);
        }
    }
    for (; end >= analysis->size && walk.remark != walk.remarks_end; walk.remark++)
        write_remark_above(listing, analysis->size, walk.remark);
}

void jd_write_text_items(const struct jd_rendering *rendering, uint32_t start, uint32_t end)
{
    const struct jd_analysis *analysis = rendering->analysis;
    const struct jd_span *last = &analysis->spans[JD_MAX(analysis->span_count, 1) - 1];
    enum jitdis_arch arch = analysis->method->arch;
    unsigned bytes_shown = jd_arch_is_x86(arch) ? X86_BYTES_SHOWN : 8;
    struct listing listing = {
        .rendering = rendering,
        .analysis = analysis,
        .output = rendering->output,
        .commenter = {rendering->output, JD_FOR_TERMINAL, rendering->namer, analysis, false},
        .address_digits = jd_hex_width(last->address + last->size - 1),
        .bytes_width = rendering->options->bytes ? 3 * bytes_shown + 1 : 0,
        .color = rendering->options->color,
    };
    if (rendering->options->arrows)
        jd_lay_arrows(&listing.arrows, analysis, rendering->arena);
    write_items(&listing, start, end);
}

void jd_write_text_listing(const struct jd_rendering *rendering)
{
    const struct jitdis_method *method = rendering->analysis->method;
    jd_write_title(rendering->output, method, rendering->options->color);
    jd_puts(rendering->output, "\n");
    for (size_t i = 0; i < method->moves.count; i++)
        jd_printf(rendering->output, "  ; later moved to 0x%" PRIx64 "\n",
                  method->moves.at[i].address);
    jd_write_text_items(rendering, 0, rendering->analysis->size);
    jd_puts(rendering->output, "\n");
}
