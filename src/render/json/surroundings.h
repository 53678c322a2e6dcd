/* What a method's code refers to in the rest of its file: symbols and read-only data. A line of
 * JSON stands alone, so it takes along all that a listing or a comparison would look up. */
#ifndef JD_RENDER_JSON_SURROUNDINGS_H
#define JD_RENDER_JSON_SURROUNDINGS_H

#include "analyse/walk.h"
#include "model/symbols.h"
#include "render/render.h"

struct jd_surroundings {
    const struct jd_rendering *rendering;
    uint64_t least_address; /* a smaller number is just a number */
    JD_VEC(struct jd_symbol) symbols;
    JD_VEC(struct jd_segment) constants;
};

struct jd_surroundings jd_start_surroundings(const struct jd_rendering *rendering);

/* Whether a number in an instruction is worth looking up. */
JD_HOT bool jd_may_be_address(const struct jd_surroundings *surroundings, uint64_t number)
{
    return number >= surroundings->least_address && number >> 56 != 0xff;
}

void jd_take_symbol(struct jd_surroundings *surroundings, uint64_t address);
/* All that the item refers to, or might. */
void jd_take_surroundings(struct jd_surroundings *surroundings, const struct jd_item *item);

/* "symbols" and "constants". */
void jd_write_surroundings(struct jd_surroundings *surroundings);

#endif
