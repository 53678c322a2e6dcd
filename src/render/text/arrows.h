/* Branches drawn in a listing's margin. All branches to one label share a lane; short ones get the
 * inner lanes, and one that finds no lane is left to its label. */
#ifndef JD_RENDER_TEXT_ARROWS_H
#define JD_RENDER_TEXT_ARROWS_H

#include "analyse/analysis.h"

struct jd_arrows {
    struct jd_ranked ends; /* the positions where a branch leaves or arrives */
    struct jd_arrow_row {
        uint8_t below;  /* a bit for each lane that goes on under this end */
        uint8_t joined; /* and for each that it is joined to */
        bool is_target;
    } *rows; /* by rank, from 1 */
    unsigned lane_count;
};

/* If memory runs out, sets the arena's `failed` and leaves no arrows. */
void jd_lay_arrows(struct jd_arrows *arrows, const struct jd_analysis *analysis,
                   struct jd_arena *arena);

/* The margin of the item at `position`, or of a line above it: `lane_count` + 1 columns. */
char *jd_put_margin(char *out, const struct jd_arrows *arrows, uint32_t position, bool is_above);

#endif
