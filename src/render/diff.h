/* Writing comparisons and their totals. Every format reads the same rows as the library's users. */
#ifndef JD_RENDER_DIFF_H
#define JD_RENDER_DIFF_H

#include "base/escape.h"
#include "diff/align/items.h"
#include "diff/compare.h"
#include "diff/slower/slower.h"
#include "diff/totals.h"
#include "render/names.h"
#include "render/value.h"

#define JD_COMMENT_OPENER "  ; "

enum {
    JD_LONGEST_COMMENT = 400, /* in a row; the rest is cut off */
    JD_LINE_ROOM = JD_VALUE_ROOM + JD_LONGEST_COMMENT + 16,
    JD_MOST_HIGHLIGHTS = 16,
    JD_MOST_HOT_CODES_SHOWN = 3, /* of the slower functions, and of the faster */
};

/* Turns a comparison's items into rows with text. All zero is ready for jd_rows_start. */
struct jd_rows {
    const struct jd_comparison *comparison;
    size_t next;
    struct jd_ranked labels; /* the groups that have one on either side */
    struct jitdis_row row;

    struct jd_row_side {
        struct jd_items items;
        struct jd_namer namer;
        struct jitdis_line line;
        struct jd_item item; /* what the line is of */
        struct jd_referent referent;
        char text[JD_LINE_ROOM];
        size_t size;
        struct jitdis_highlight highlights[JD_MOST_HIGHLIGHTS];
    } sides[2];
    char buffer[2 * JD_OUTPUT_ROOM];
};

/* The comparison must have rows. Sets the arena's `failed` if memory runs out. */
void jd_rows_start(struct jd_rows *rows, const struct jd_comparison *comparison,
                   struct jd_arena *arena);
/* NULL at the end. */
const struct jitdis_row *jd_rows_next(struct jd_rows *rows);
/* Passes over a row without making its text. */
void jd_rows_skip(struct jd_rows *rows);
void jd_rows_deinit(struct jd_rows *rows);

/* diff_highlight.c: marks the words that make the two lines differ for that reason. */
void jd_highlight(struct jd_row_side sides[2], enum jitdis_reason reason);

struct jd_diff_rendering {
    struct jd_output *output;
    const struct jitdis_diff_options *options;
    const struct jitdis_comparison *result;
    struct jd_rows *rows;   /* just started; NULL if none are to be shown */
    struct jd_arena *arena; /* scratch memory; its `failed` is set if memory runs out */
};

/* Whether a row with this reason is shown as a change, and not just as context. */
static inline bool jd_is_change(const struct jitdis_diff_options *options,
                                enum jitdis_reason reason)
{
    return reason >= JITDIS_REASON_ENCODING || (reason && options->unproven);
}

/* The rows around each change, for people. */
static inline size_t jd_usual_context(const struct jitdis_diff_options *options)
{
    return options->no_context ? 0 : options->context ? options->context : 3;
}

/* Moves on to the next row that is a change or within `context` rows of one, and gives the end of
 * the rows that follow it without a gap. False if there is none. */
bool jd_rows_find_hunk(const struct jd_diff_rendering *rendering, size_t context, size_t *end);

/* Unified or side by side. */
void jd_write_diff_text(const struct jd_diff_rendering *rendering);
void jd_write_diff_markdown(const struct jd_diff_rendering *rendering);
void jd_write_diff_json(const struct jd_diff_rendering *rendering);

/* One row side by side, without its label or its reason. */
void jd_write_columns(const struct jd_diff_rendering *rendering, const struct jitdis_row *row);
/* The rendering is of the two methods that hold the code. */
void jd_write_hot_code(const struct jd_diff_rendering *rendering,
                       const struct jd_hot_code codes[2]);

void jd_write_tally_text(struct jd_output *output, const struct jitdis_tally *tally);
void jd_write_tally_markdown(struct jd_output *output, const struct jitdis_tally *tally);
void jd_write_tally_json(struct jd_output *output, const struct jitdis_tally *tally);

/* For the totals in both formats that people read. */
void jd_write_change(struct jd_output *output, const uint64_t values[2]);
/* As in "0.250 s -> 0.750 s (+0.500 s, +200%)". */
void jd_write_time_change(struct jd_output *output, const uint64_t weights[2],
                          enum jitdis_weight_unit unit);

#endif
