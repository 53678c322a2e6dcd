/* The table of output formats. A new format is its functions and a row in writers.c. */
#ifndef JD_RENDER_WRITERS_H
#define JD_RENDER_WRITERS_H

#include "render/diff.h"
#include "render/hot.h"

/* A function is NULL if the format has no such output. */
struct jd_writer {
    const char *name; /* for --format */
    /* People read it as it is: operands line up, and a diff leaves out pairs with no change. */
    bool is_plain_text;
    bool has_color;
    bool needs_all_blocks; /* of the analysis, and not just those of loops */
    /* A diff also has the rows of methods that only one side has, and of all that have samples. */
    bool shows_unchanged_code;

    /* Before and after all methods. `end` also follows a report of what is hot. */
    void (*start)(struct jd_output *output, const struct jitdis_method *first);
    void (*end)(struct jd_output *output);
    /* A format has one of these two, according to whether it needs the method analysed. */
    void (*listing)(const struct jd_rendering *rendering);
    void (*method)(struct jd_output *output, struct jd_arena *scratch,
                   const struct jitdis_method *method);
    /* One line in place of the listing. */
    void (*summary)(struct jd_output *output, const struct jitdis_method *method, bool color);
    /* The number of methods and the size of their code, after their listings or summaries. */
    void (*totals)(struct jd_output *output, bool follows_summaries, uint64_t method_count,
                   uint64_t code_size);

    /* One pair of methods, and the totals over all pairs. */
    void (*diff)(const struct jd_diff_rendering *rendering);
    void (*tally)(struct jd_output *output, const struct jitdis_tally *tally);

    /* A report of what is hot has a start, and then either the hottest regions or each method. */
    void (*hot_start)(struct jd_output *output, const struct jitdis_hot *hot,
                      const struct jitdis_print_options *options);
    size_t (*hot_region)(const struct jd_rendering *rendering, const struct jitdis_hot *hot,
                         size_t index, struct jd_region_room room);
    void (*hot_method)(const struct jd_rendering *rendering, const struct jitdis_hot *hot,
                       size_t index);
    void (*hot_method_without_code)(struct jd_output *output, const struct jitdis_hot *hot,
                                    size_t index);
    /* In place of the report. */
    void (*hot_view)(struct jd_output *output, const struct jitdis_hot *hot, enum jitdis_view view,
                     size_t most_rows, bool color);
};

/* NULL if there is no such format, or if it cannot hold that content. */
const struct jd_writer *jd_writer_for(enum jitdis_format format, enum jitdis_content content);

#endif
