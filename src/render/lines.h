/* The lines of a listing, in order: headings, labels, source positions, comments and items.
 * The text listing, the HTML report and jitdis_print_parts differ only in how they write each. */
#ifndef JD_RENDER_LINES_H
#define JD_RENDER_LINES_H

#include "render/comments.h"
#include "render/tables.h"
#include "render/value.h"

/* What stands above a segment, or NULL. */
static inline const char *jd_span_heading(const struct jd_span *span)
{
    static const char *const headings[] = {[JD_SEGMENT_CODE] = "code",
                                           [JD_SEGMENT_COLD] = "cold code",
                                           [JD_SEGMENT_CONSTANTS] = "constants",
                                           [JD_SEGMENT_PADDING] = NULL};
    return span->kind != JD_SEGMENT_CODE || span->position > 0 ? headings[span->kind] : NULL;
}

/* Whether the item is a no-op or blank data. A run of equal ones is shown as one line. */
JD_HOT bool jd_is_filler(const struct jd_item *item)
{
    return item->data
               ? !item->data->is_typed && (uint32_t)jd_load(item->bytes, item->size, false) + 1 <= 1
               : item->insn.facts.flags & JD_IS_FILLER;
}

JD_HOT bool jd_text_ends_in_target(const struct jd_item *item, const struct jd_referent *referent)
{
    return referent->reference == JD_REFERS_TO_CODE &&
           (item->data || item->insn.facts.flags & JD_TEXT_ENDS_IN_TARGET);
}

/* Replaces the target address at the end of an item's text with a label. Returns the new end. */
JD_HOT char *jd_put_label_for_target(char *end, const struct jd_item *item,
                                     const struct jd_referent *referent, uint32_t label)
{
    uint64_t shown = item->data ? referent->target : jd_insn_target(&item->insn);
    return jd_put_decimal(jd_put(end - 2 - jd_hex_width(shown), "L"), label);
}

/* The label that stands for the address at the end of the item's text, or 0. */
JD_HOT uint32_t jd_target_label(const struct jd_analysis *analysis, const struct jd_item *item,
                                const struct jd_referent *referent)
{
    return jd_text_ends_in_target(item, referent)
               ? jd_label_at(analysis, jd_position_of(analysis, referent->target))
               : 0;
}

/* As jd_put_item, with the method's own names for registers. */
JD_HOT char *jd_put_aliased_item(char *out, const struct jd_analysis *analysis,
                                 const struct jd_item *item)
{
    char *end = jd_put_item(out, analysis, item);
    return analysis->method->aliases.count && item->kind == JD_ITEM_INSN
               ? jd_apply_aliases(analysis->method, out, end)
               : end;
}

/* Writes the first line of `text`, without its line end. Returns the rest, which may be empty. */
static inline const char *jd_write_first_line(struct jd_output *output, const char *text)
{
    size_t size = strcspn(text, "\n");
    jd_write_escaped(output, JD_FOR_TERMINAL, text, size);
    return text + size + (text[size] == '\n');
}

static inline void jd_write_source_position(struct jd_output *output, const struct jd_frame *frame)
{
    jd_puts(output, frame->caller ? "inlined: " : "");
    jd_write_frames(output, JD_FOR_TERMINAL, frame);
}

/* The item that a line stands above. After the last item, `position` is the method's size. */
struct jd_line_place {
    uint32_t position;
    uint64_t address;
};

/* For each item, the functions are called in this order, where there is such a line. */
struct jd_line_writer {
    bool shows_bytecode_index; /* so a position differs if just that does */
    /* Before any line that belongs to the item. May be NULL. */
    void (*start_item)(void *user, const struct jd_item *item, bool starts_segment);
    /* What kind of segment starts here. May be NULL. */
    void (*heading)(void *user, struct jd_line_place place, const char *text);
    void (*label)(void *user, struct jd_line_place place, uint32_t label);
    /* Only where the source position differs from the last one. */
    void (*source)(void *user, struct jd_line_place place, const struct jd_frame *frame);
    /* The name of an entry point, or any other comment. Both may have several lines. */
    void (*entry)(void *user, struct jd_line_place place, const char *text);
    void (*comment)(void *user, struct jd_line_place place, const char *text);
    /* May move the walk past further items that it has written itself, if those have no remarks
     * and start no segment. Returns false to end the listing. */
    bool (*item)(void *user, const struct jd_item *item, struct jd_walk *walk);
};

/* For jd_write_lines. `*shown` is the last source position that was written. */
JD_HOT void jd_write_remark_lines(const struct jd_line_writer *writer, void *user,
                                  struct jd_line_place place, const struct jd_remark *remark,
                                  bool is_past_end, const struct jd_frame **shown)
{
    const struct jd_frame *frame = remark->kind == JD_REMARK_NOTE ? remark->note->frame : NULL;
    if (frame &&
        (!*shown || !jd_same_frames(frame, *shown) ||
         (writer->shows_bytecode_index && frame->bytecode_index != (*shown)->bytecode_index))) {
        *shown = frame;
        writer->source(user, place, frame);
    }
    const char *text = jd_text_above(remark, is_past_end);
    if (text)
        (remark->kind == JD_REMARK_ENTRY ? writer->entry : writer->comment)(user, place, text);
}

/* Writes the items from position `start` up to `end`. It is inline so that the compiler can call
 * the functions of a constant `writer` directly. */
JD_HOT void jd_write_lines(const struct jd_line_writer *writer, void *user,
                           const struct jd_analysis *analysis, uint32_t start, uint32_t end)
{
    const struct jd_frame *shown = NULL;
    struct jd_walk walk = jd_walk_from(analysis, start);
    for (struct jd_item item; walk.position < end && jd_walk_next(&walk, &item);) {
        struct jd_line_place place = {item.position, item.address};
        bool starts_segment = item.position == walk.span->position;
        if (writer->start_item)
            writer->start_item(user, &item, starts_segment);
        if (writer->heading && starts_segment && jd_span_heading(walk.span))
            writer->heading(user, place, jd_span_heading(walk.span));
        uint32_t label = jd_item_label(analysis, &item);
        if (label)
            writer->label(user, place, label);
        for (size_t i = 0; i < item.remark_count; i++)
            jd_write_remark_lines(writer, user, place, &item.remarks[i], false, &shown);
        if (!writer->item(user, &item, &walk))
            return;
    }
    for (; end >= analysis->size && walk.remark != walk.remarks_end; walk.remark++)
        jd_write_remark_lines(writer, user,
                              (struct jd_line_place){analysis->size, walk.remark->address},
                              walk.remark, true, &shown);
}

#endif
