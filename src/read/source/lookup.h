/* Finding the source files of a method's frames. A file is taken only on evidence that it is the
 * one that ran, since the text of a namesake would mislead. docs/source.md gives the rules. */
#ifndef JD_READ_SOURCE_LOOKUP_H
#define JD_READ_SOURCE_LOOKUP_H

#include <pthread.h>

#include "jitdis/source.h"
#include "read/source/root.h"

struct jitdis_source_roots {
    pthread_mutex_t lock; /* held for the whole of a look-up */
    struct jd_arena arena, scratch;
    JD_VEC(struct jd_source_root) roots;
    struct jd_string_map inputs;  /* those that jd_is_new_source_input was asked about */
    struct jd_string_map answers; /* by all that a frame says of its file */
};

/* True only the first time that it is asked about an input. */
bool jd_is_new_source_input(struct jitdis_source_roots *roots, const char *name);

/* Gives up the JDK's source, if that was a guess and is not the src.zip of the JDK at `home`. */
void jd_rule_out_other_jdks(struct jitdis_source_roots *roots, const char *home,
                            const struct jitdis_open_options *options);

/* Sets `source` in the method's frames. `recorded` is when the method's input was last written, or
 * zero. Of `options`, only `warn` is used. False if memory ran out. */
bool jd_attach_source_text(struct jitdis_source_roots *roots, struct jitdis_method *method,
                           struct timespec recorded, const struct jitdis_open_options *options);

#endif
