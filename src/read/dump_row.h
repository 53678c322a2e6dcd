/* A line of a hex dump, in the shapes that debuggers, dump tools and source code give it. */
#ifndef JD_READ_DUMP_ROW_H
#define JD_READ_DUMP_ROW_H

#include "read/slice.h"

struct jd_dump_row {
    struct jd_slice label; /* the digits of the address; empty if the line has none */
    uint64_t address;
    size_t size;       /* bytes added */
    size_t unreadable; /* how many of them were "??" */
    size_t first_unreadable;
    unsigned word_size; /* 1, or the size of the values, which were added little-endian */
    bool may_be_words;  /* groups of 8 digits that nothing shows to be bytes or values */
    const char *fault;  /* where the line stops making sense, or NULL */
};

/* Appends the line's bytes. A line that is no row adds none. */
struct jd_dump_row jd_read_dump_row(struct jd_slice line, struct jd_buffer *bytes);

#endif
