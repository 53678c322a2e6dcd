/* Source positions in a text listing. Of a chain of inlined frames only what has changed is shown,
 * innermost first, and each package is named once. */
#ifndef JD_RENDER_TEXT_CHAIN_H
#define JD_RENDER_TEXT_CHAIN_H

#include "render/comments.h"

/* All zero is ready for a listing. */
struct jd_chain_writer {
    const struct jd_frame *shown;
    uint32_t packages[64]; /* the hashes of those that have been named; a collision replaces */
};

/* Writes the rest of a comment that has been opened. */
void jd_write_chain(struct jd_chain_writer *writer, struct jd_output *output,
                    struct jd_wrapping wrapping, const struct jd_frame *frame);

#endif
