#ifndef JD_READ_DEMANGLE_H
#define JD_READ_DEMANGLE_H

#include "base/arena.h"

/* The readable form of a C++ name, in `arena`; any other name, or one that would be too long to
 * read, is returned as it is. */
const char *jd_demangle(struct jd_arena *arena, const char *name);

#endif
