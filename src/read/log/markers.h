/* Finds the phrases by which the parts of a log are known, reading each line once for all. */
#ifndef JD_READ_LOG_MARKERS_H
#define JD_READ_LOG_MARKERS_H

#include "read/io/slice.h"

enum {
    JD_MOST_MARKERS = 192
};

struct jd_log;

struct jd_log_marker {
    const char *text; /* at least two characters; matched as by jd_take */
    /* `rest` is what follows the marker in its line. Sets the log's `block` if a block starts
     * here. May be NULL. */
    void (*read)(struct jd_log *log, struct jd_slice rest);
    /* It cannot be inside a block, so it ends one; what stands before it is the lines' prefix. */
    bool starts_anew;
    /* What to tell the user if the log turns out to hold no code. May be NULL. */
    const char *explanation;
};

/* All zero is empty. */
struct jd_marker_index {
    const struct jd_log_marker *markers[JD_MOST_MARKERS];
    bool may_be_in_block[JD_MOST_MARKERS];
    size_t count;
    /* By a marker's first and second character: a bit for its number, modulo 64. */
    uint64_t starts[2][256];
};

/* There must be room for it. Keeps `marker`. */
void jd_index_log_marker(struct jd_marker_index *index, const struct jd_log_marker *marker);

/* Moves `text` to the next marker that is not `ignored`, and gives what follows that in `rest`.
 * Returns the marker's number, or the index's `count` if there is none. */
size_t jd_find_log_marker(const struct jd_marker_index *index, const bool ignored[JD_MOST_MARKERS],
                          struct jd_slice *text, struct jd_slice *rest);

#endif
