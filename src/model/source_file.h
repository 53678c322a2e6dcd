/* The text of a source file, which the frames of methods point to. It belongs to the source roots
 * that it was read from. Only listings may write it: no stored format holds source text. */
#ifndef JD_MODEL_SOURCE_FILE_H
#define JD_MODEL_SOURCE_FILE_H

#include "model/method.h"

/* It has no NUL, and need not be valid UTF-8. */
struct jd_source_line {
    const char *text; /* NULL if there is no such line */
    size_t size;      /* without the line end */
};

struct jd_source_file {
    const char *name; /* its path below the root */
    const char *text;
    const uint32_t *line_starts; /* one more than there are lines */
    uint32_t line_count;
};

/* Lines count from 1. `file` may be NULL. */
struct jd_source_line jd_source_line(const struct jd_source_file *file, uint32_t number);

/* The frame's line. Of one that is longer than `most` bytes, as in minified code, it is that much
 * from a little before the frame's column. */
struct jd_source_line jd_source_excerpt(const struct jd_frame *frame, size_t most);

#endif
