/* The parts of an instruction's text, for those who show them. See operands.h for their meaning. */
#ifndef JD_ISA_TEXT_H
#define JD_ISA_TEXT_H

#include "base/util.h"

/* Where the mnemonic ends, counting prefixes such as "lock" or "{nf}" as part of it. */
size_t jd_mnemonic_end(const char *text);

/* Whether x86 text in the verbatim style starts with a prefix. Two tabs follow one, whether the
 * decoder joined it on or LLVM did, as with "rep". */
static inline bool jd_verbatim_has_prefix(const char *text, const char *end)
{
    const char *tab = memchr(text + 1, '\t', (size_t)(end - text - 1));
    return tab && tab + 1 != end && tab[1] == '\t';
}

#endif
