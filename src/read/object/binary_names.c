/* The readable form of a C++ name, in Microsoft's mangling or the usual one. */
#include <stdlib.h>

#include "base/limits.h"
#include "read/demangle.h"
#include "read/object/binary.h"

enum {
    MOST_MANGLED_SIZE = 4096, /* Microsoft's compiler hashes a longer name */
    MOST_GROWTH = 1 << 22,
    /* No access, calling convention, return type, kind of member or type of variable. */
    ONLY_NAME_AND_PARAMETERS = 0x3e,
};

/* LLVM's C interface lacks llvm::microsoftDemangle. The first two parameters are a string_view. */
char *
jd_llvm_microsoft_demangle(size_t size, const char *name, size_t *used, int *status,
                           int flags) __asm__("_ZN4llvm17microsoftDemangleESt17basic_string_"
                                              "viewIcSt11char_traitsIcEEPmPiNS_15MSDemangleFlagsE");

/* LLVM cannot be stopped, and each digit may refer back to a part, which doubles the text. */
static bool may_grow_too_long(const char *name, size_t size)
{
    for (const char *at = name; *at && size <= MOST_GROWTH; at++)
        size <<= *at >= '0' && *at <= '9';
    return size > MOST_GROWTH;
}

const char *jd_binary_demangle(struct jd_binary *binary, const char *name)
{
    if (name[0] != '?')
        return jd_demangle(&binary->arena, name);
    size_t size = strlen(name);
    /* A string's name would only repeat the start of its text. */
    if (strncmp(name, "??_C@", 5) == 0 || size > MOST_MANGLED_SIZE || may_grow_too_long(name, size))
        return name;
    size_t used = 0;
    char *readable = jd_llvm_microsoft_demangle(size, name, &used, NULL, ONLY_NAME_AND_PARAMETERS);
    const char *copy = readable && used == size && strlen(readable) <= JD_MAX_DEMANGLED_SIZE
                           ? jd_arena_string(&binary->arena, readable)
                           : NULL;
    free(readable);
    return copy ? copy : name;
}
