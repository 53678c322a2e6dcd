/* A gist says why the instructions of a shape may matter for roles, so that most instructions need
 * no second look. The shape keeps it, along with a number for the runtime that it was made for. */
#ifndef JD_ANALYSE_ROLES_GIST_H
#define JD_ANALYSE_ROLES_GIST_H

#include "analyse/analysis.h"

enum {
    JD_GIST_LEAVES = 0x01,       /* a call, jump or return */
    JD_GIST_IS_TELLING = 0x02,   /* as the runtime's rules say */
    JD_GIST_USES_STACK = 0x04,   /* has the stack pointer in an operand */
    JD_GIST_USES_FRAME = 0x08,   /* reaches memory by the register that may be a frame pointer */
    JD_GIST_USES_VECTORS = 0x10, /* and not just to move or clear one number */
    JD_GIST_POPS = 0x20,
    JD_GIST_OWNER = 0xff00,
};

/* Besides a general register's number, what a shape's `defined` can be. */
enum {
    JD_DEFINES_NOTHING = 0xff,
    JD_DEFINES_SEVERAL = 0xfe,
};

/* The bits of JD_GIST_OWNER for the method's runtime. */
uint16_t jd_gist_owner(const struct jitdis_method *method);

/* The shape of the instruction that starts at `position`, with a gist for this method. */
const struct jd_shape *jd_learn_gist(const struct jd_analysis *analysis, uint32_t position);

JD_HOT const struct jd_shape *jd_shape_with_gist(const struct jd_analysis *analysis,
                                                 uint32_t position)
{
    const uint32_t *links = jd_current_links(analysis);
    if (JD_LIKELY(links && links[position])) {
        const struct jd_shape *shape =
            jd_cache_shape(&analysis->decoders[0]->cache, links[position]);
        if (JD_LIKELY((shape->gist & JD_GIST_OWNER) == analysis->gist_owner))
            return shape;
    }
    return jd_learn_gist(analysis, position);
}

/* The register that is the frame pointer, if there is one; UINT8_MAX where none is known. */
static inline unsigned jd_frame_register(enum jitdis_arch arch)
{
    return jd_arch_is_x86(arch) ? 5 : arch == JITDIS_ARCH_AARCH64 ? 29 : UINT8_MAX;
}

#endif
