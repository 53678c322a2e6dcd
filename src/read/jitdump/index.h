/* A first pass over a jitdump, so that calls to methods loaded later are named too. */
#ifndef JD_READ_JITDUMP_INDEX_H
#define JD_READ_JITDUMP_INDEX_H

#include "read/jitdump/records.h"

struct jd_indexed_move {
    uint64_t index; /* of the load */
    struct jd_move to;
    bool is_named;
};

struct jd_jitdump_index {
    struct jd_arena arena;
    struct jd_symbols *symbols;           /* sealed */
    JD_VEC(struct jd_indexed_move) moves; /* sorted */
    JD_VEC(struct jd_segment) surveyed;
    size_t surveyed_size;
    uint64_t least_line_offset; /* of any first debug entry, from its code */
    uint32_t header_padding;
    bool has_misnamed_files;          /* some code may have, by its runtime's rule */
    const struct jd_runtime *runtime; /* NULL: not known */
};

/* Fills `index`, which starts as all zero, and goes back to the first record, where the input is.
 * False if memory ran out. */
bool jd_index_jitdump(struct jd_record_walk walk, uint32_t header_padding,
                      struct jd_jitdump_index *index);
void jd_jitdump_index_deinit(struct jd_jitdump_index *index);

#endif
