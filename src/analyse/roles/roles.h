/* Finding what instructions are for. Frames and spills are alike everywhere; the method's runtime
 * has the rules for all else. */
#ifndef JD_ANALYSE_ROLES_ROLES_H
#define JD_ANALYSE_ROLES_ROLES_H

#include "analyse/code_view.h"

/* Sets `purposes` and `loop_summaries`, once all else is known. */
void jd_find_roles(struct jd_analysis *analysis, struct jd_arena *arena);

/* ---- Its parts ---- */

/* A gist says which of the parts have to look at the instructions of a shape. */
enum {
    JD_GIST_IS_KNOWN = 0x01,
    JD_GIST_LEAVES = 0x02, /* a call, jump or return */
    JD_GIST_IS_TELLING = 0x04,
    JD_GIST_USES_STACK = 0x08,   /* has the stack pointer in an operand */
    JD_GIST_USES_FRAME = 0x10,   /* reaches memory by the register that may be a frame pointer */
    JD_GIST_USES_VECTORS = 0x20, /* and not just to move or clear one number */
};

uint8_t jd_learn_gist(const struct jd_analysis *analysis, uint32_t position, uint8_t owner);
/* A number that stands for the method's runtime, whose rules a gist depends on. */
uint8_t jd_gist_owner(const struct jitdis_method *method);

/* For the instruction that starts at `position`. */
JD_HOT uint8_t jd_gist_at(const struct jd_analysis *analysis, uint32_t position, uint8_t owner)
{
    const uint32_t *links = jd_current_links(analysis);
    if (JD_LIKELY(links && links[position])) {
        const struct jd_shape *shape =
            jd_cache_shape(&analysis->decoders[0]->cache, links[position]);
        if (JD_LIKELY(shape->gist_owner == owner))
            return shape->gist;
    }
    return jd_learn_gist(analysis, position, owner);
}

/* The register that is the frame pointer, if there is one; UINT8_MAX where none is known. */
static inline unsigned jd_frame_register(enum jitdis_arch arch)
{
    return jd_arch_is_x86(arch) ? 5 : arch == JITDIS_ARCH_AARCH64 ? 29 : UINT8_MAX;
}

/* Returns whether the prologue sets a frame pointer. */
bool jd_find_prologue(const struct jd_code_view *view);
/* `exit` is a return, or a jump out of the method. */
void jd_find_epilogue(const struct jd_code_view *view, const struct jd_step *exit);

/* The instructions whose gists matter, in order. */
struct jd_picks {
    struct jd_pick {
        uint32_t position;
        uint32_t gist;
    } *at;
    size_t count;
};

void jd_find_spills(const struct jd_analysis *analysis, struct jd_arena *arena,
                    struct jd_picks picks);

void jd_sum_up_loops(struct jd_analysis *analysis, struct jd_arena *arena);

#endif
