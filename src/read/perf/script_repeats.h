/* The fast way through `perf script`. But for its time and period, most samples' text has come
 * before, so what was made of it then is looked up. */
#ifndef JD_READ_PERF_SCRIPT_REPEATS_H
#define JD_READ_PERF_SCRIPT_REPEATS_H

#include "model/numbering.h"
#include "read/io/slice.h"

/* A sample's line with a time, and the lines of its call chain. */
struct jd_sample_text {
    struct jd_slice all;        /* with the empty line after it, if there is one */
    struct jd_slice head, tail; /* before the time, and after the period */
    uint64_t time, period;
};

/* False unless `text` starts with such a sample, and goes on after it. */
bool jd_split_sample(struct jd_slice text, struct jd_sample_text *sample);

struct jd_recalled {
    uint32_t number, line_count;
};

/* What pieces of text stand for. It forgets them all when they get too many. All zero is empty. */
struct jd_repeats {
    struct jd_arena arena;
    struct jd_numbering texts;
    JD_VEC(struct jd_recalled) meanings;
    size_t size;
    bool has_failed; /* memory ran out */
};

/* NULL if the text is not known. */
const struct jd_recalled *jd_recall(const struct jd_repeats *repeats, struct jd_slice text);
void jd_remember(struct jd_repeats *repeats, struct jd_slice text, struct jd_recalled meaning);

#endif
