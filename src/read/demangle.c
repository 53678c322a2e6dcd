#include "read/demangle.h"

#include <setjmp.h>

#include "base/limits.h"

/* A name refers back to its own parts, so a few hundred bytes can stand for gigabytes. This form of
 * __cxa_demangle allocates nothing and can be stopped. GCC's libsupc++ has it, but no header. */
// NOLINTNEXTLINE(bugprone-reserved-identifier)
int __gcclibcxx_demangle_callback(const char *name,
                                  void (*take)(const char *text, size_t size, void *user),
                                  void *user);

struct readable {
    jmp_buf too_long;
    size_t size;
    char text[JD_MAX_DEMANGLED_SIZE];
};

static void take_text(const char *text, size_t size, void *user)
{
    struct readable *readable = user;
    if (size > sizeof readable->text - readable->size)
        longjmp(readable->too_long, 1);
    memcpy(readable->text + readable->size, text, size);
    readable->size += size;
}

static bool demangle(const char *name, struct readable *readable)
{
    readable->size = 0;
    if (setjmp(readable->too_long))
        return false;
    return __gcclibcxx_demangle_callback(name, take_text, readable) == 0;
}

const char *jd_demangle(struct jd_arena *arena, const char *name)
{
    struct readable readable;
    const char *copy = strncmp(name, "_Z", 2) == 0 && demangle(name, &readable)
                           ? jd_arena_copy(arena, readable.text, readable.size)
                           : NULL;
    return copy ? copy : name;
}
