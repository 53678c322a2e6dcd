#ifndef TESTS_OBJDUMP_H
#define TESTS_OBJDUMP_H

#include "support.h"

/* Fails unless a linear sweep of `code` gives llvm-objdump's boundaries and text, wherever that
 * finds an instruction. Returns how many were compared. */
size_t compare_with_objdump(enum jitdis_arch arch, enum jitdis_syntax syntax, struct bytes code);

#endif
