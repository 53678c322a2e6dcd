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

/* Where the time went, and the ranking. */
void jd_write_hot_tables(struct jd_output *output, const struct jitdis_hot *hot, bool color);
/* The region's method is the one of `rendering`. Cold stretches are left out to fit `lines`;
 * returns how many of those it did not need. */
size_t jd_write_hot_region(const struct jd_rendering *rendering, const struct jitdis_hot *hot,
                           size_t index, size_t lines);

void jd_write_hot_json_summary(struct jd_output *output, const struct jitdis_hot *hot);
/* The method at `index`, which is the one of `rendering`. */
void jd_write_hot_json_method(const struct jd_rendering *rendering, const struct jitdis_hot *hot,
                              size_t index);

#endif
