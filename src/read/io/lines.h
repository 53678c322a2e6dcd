/* An input as lines of text. */
#ifndef JD_READ_IO_LINES_H
#define JD_READ_IO_LINES_H

#include "read/io/input.h"

struct jd_line {
    const char *text; /* without its line end or a byte order mark; not NUL-terminated */
    size_t size;
    uint64_t number; /* from 1 */
};

/* Reads the line after `line`, which starts zeroed. The text holds until the input is next used.
 * False at the end, or at a line past the limit, which is then the input's failure. */
bool jd_next_line(struct jd_input *input, struct jd_line *line);

#endif
