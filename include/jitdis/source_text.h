/* The text of source files, for the positions in methods. Part of <jitdis.h>. */
#ifndef JITDIS_SOURCE_TEXT_H
#define JITDIS_SOURCE_TEXT_H

#include "method.h"

/* The folders and archives in which source files may be read. No path in an input leads out of
 * them. Once all are added, any number of threads may use the handle. It holds the text, so it must
 * last as long as the methods that got text from it.
 *
 * With the open option `source_roots`, a source gives each method its text. Listings as text, JSON
 * and HTML then show it; a jitdump or HexCodeFile never holds it. */
struct jitdis_source_roots;

enum jitdis_root_kind {
    /* The user has named it, so it may be a copy of a folder that lay elsewhere during the run. */
    JITDIS_ROOT_NAMED,
    /* It may have nothing to do with the program, as the working directory. A file in it needs more
     * evidence, only the top of a large tree is searched, and it need not exist. */
    JITDIS_ROOT_GUESSED,
};

JITDIS_API enum jitdis_status jitdis_source_roots_create(struct jitdis_error *error,
                                                         struct jitdis_source_roots **out);

/* `path` is a folder, or a zip archive such as a jar. Earlier roots are searched first. */
JITDIS_API enum jitdis_status jitdis_source_roots_add(struct jitdis_source_roots *roots,
                                                      const char *path, enum jitdis_root_kind kind,
                                                      struct jitdis_error *error);

/* Gives its text to a method that did not get it from a source, such as one from a builder. This
 * changes the method, so no other thread may be using it. */
JITDIS_API enum jitdis_status jitdis_source_roots_attach(struct jitdis_source_roots *roots,
                                                         struct jitdis_method *method,
                                                         struct jitdis_error *error);

JITDIS_API void jitdis_source_roots_destroy(struct jitdis_source_roots *roots);

/* The line of source that the code at `address` comes from: that of the innermost inlined function,
 * `*size` bytes without a line end or a NUL. NULL if the method has no text for it. */
JITDIS_API const char *jitdis_method_source_text(const struct jitdis_method *method,
                                                 uint64_t address, size_t *size);

#endif
