/* The package of a source file for the JVM, and the lines that each of its methods spans. It serves
 * to tell the file from a namesake, or from another version of itself. */
#ifndef JD_READ_SOURCE_JAVA_OUTLINE_H
#define JD_READ_SOURCE_JAVA_OUTLINE_H

#include "model/source_file.h"
#include "runtime/runtime.h"

/* A name, parentheses and a block. "if" and "for" look the same, which does no harm. */
struct jd_java_body {
    struct jd_piece name;
    uint32_t first_line, last_line;
};

struct jd_java_outline {
    const char *package; /* "" for none */
    JD_VEC(struct jd_java_body) bodies;
};

/* NULL if memory ran out. */
const struct jd_java_outline *jd_outline_java(const struct jd_source_file *file,
                                              struct jd_arena *arena);

#endif
