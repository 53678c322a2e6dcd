/* What is hot, for people and for scripts. */
#ifndef JD_RENDER_HOT_H
#define JD_RENDER_HOT_H

#include "jitdis/profile.h"
#include "render/render.h"

static inline double jd_hot_percent(const struct jitdis_hot *hot, uint64_t weight)
{
    return jd_percent(weight, hot->weight);
}

/* Of a share, a method, a region or a row. */
#define JD_HEAT_OF(thing) ((struct jd_heat){(thing).weight, (thing).samples})

/* The hottest functions, the overhead, where the time went, and the ranking. */
void jd_write_hot_tables(struct jd_output *output, const struct jitdis_hot *hot, bool color);
void jd_write_hot_view(struct jd_output *output, const struct jitdis_hot *hot,
                       enum jitdis_view view, size_t most_rows, bool color);
void jd_write_hot_stacks(struct jd_output *output, const struct jitdis_hot *hot,
                         const struct jitdis_print_options *options);

struct jd_region_room {
    size_t number;      /* for its heading, from 1 */
    size_t lines;       /* what it should take */
    size_t whole_lines; /* what it may take to be shown whole */
    size_t most_lines;  /* what it may take so that only cold code is cut */
    bool has_slack;     /* it may take more, so as not to leave gaps of a few instructions */
};

/* The region's method is the one of `rendering`. If more than cold code would have to be cut, any
 * region but the first gets only its heading. Returns how many lines it took. */
size_t jd_write_hot_region(const struct jd_rendering *rendering, const struct jitdis_hot *hot,
                           size_t index, struct jd_region_room room);

void jd_write_hot_json_view(struct jd_output *output, const struct jitdis_hot *hot,
                            enum jitdis_view view, size_t most_rows, bool color);
void jd_write_hot_json_summary(struct jd_output *output, const struct jitdis_hot *hot);
/* The method at `index`, which is the one of `rendering`. */
void jd_write_hot_json_method(const struct jd_rendering *rendering, const struct jitdis_hot *hot,
                              size_t index);

#endif
