/* A listing in pieces, for callers that lay it out themselves. */
#ifndef JD_RENDER_PARTS_H
#define JD_RENDER_PARTS_H

#include "jitdis/instruction.h"
#include "render/render.h"
#include "render/value.h"

enum {
    JD_MOST_OPERANDS = 16
};

/* An instruction, and what its strings point into. */
struct jd_split_instruction {
    struct jitdis_instruction shown;
    const char *operands[JD_MOST_OPERANDS];
    char text[JD_VALUE_ROOM + 1], pieces[JD_VALUE_ROOM + 1];
};

static inline struct jitdis_field jd_public_field(struct jd_field field)
{
    return (struct jitdis_field){field.offset, field.size};
}

/* Sets the strings from `text`, which the caller has filled up to `end`. */
void jd_split_instruction(struct jd_split_instruction *split, char *end);

void jd_give_parts(const struct jd_rendering *rendering,
                   bool (*take)(void *user, const struct jitdis_part *part), void *user);

#endif
