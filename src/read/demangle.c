#include "read/demangle.h"

#include <stdlib.h>

/* From the C++ run-time library, which LLVM needs anyway. Its header is not C. */
// NOLINTNEXTLINE(bugprone-reserved-identifier)
char *__cxa_demangle(const char *name, char *buffer, size_t *size, int *status);

const char *jd_demangle(struct jd_arena *arena, const char *name)
{
    char *readable = strncmp(name, "_Z", 2) == 0 ? __cxa_demangle(name, NULL, NULL, NULL) : NULL;
    const char *copy = jd_arena_string(arena, readable);
    free(readable);
    return copy ? copy : name;
}
