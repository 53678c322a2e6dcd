/* Ready-made places for output. Part of <jitdis.h>. Each sink keeps its argument. */
#ifndef JITDIS_SINKS_H
#define JITDIS_SINKS_H

#include <stdio.h>

#include "builder.h"
#include "printer.h"

/* Writes with fwrite, and does not flush. */
JITDIS_API struct jitdis_sink jitdis_file_sink(FILE *file);

/* As tmpfile, but in $TMPDIR, where the library keeps its own. It suits output that has to wait,
 * such as the comparisons that follow a tally. */
JITDIS_API FILE *jitdis_temporary_file(void);

/* The shortest way to a listing: ends the builder, and writes its method to `file`, or else why it
 * could not. For many methods, a printer that is kept is far quicker. */
JITDIS_API enum jitdis_status jitdis_dump(struct jitdis_builder *builder, FILE *file);

/* All zero is empty. After any output `text` is terminated; the caller ends it with free.
 * To reuse the memory, set `size` to 0. */
struct jitdis_string {
    char *text;
    size_t size, capacity;
};

JITDIS_API struct jitdis_sink jitdis_string_sink(struct jitdis_string *string);

/* The caller's memory. `text` is always terminated, unless `capacity` is 0. Output that does not
 * fit is no failure: `text` then ends in "...", after a whole character, and `needed` is more than
 * `capacity`. */
struct jitdis_buffer {
    char *text;
    size_t capacity;
    size_t needed; /* for all output so far, with its NUL */
};

/* Empties the buffer; call it again to start anew. */
JITDIS_API struct jitdis_sink jitdis_buffer_sink(struct jitdis_buffer *buffer);

#endif
