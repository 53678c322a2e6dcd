/* Listing code that a debugger reads from a process or a core file. Part of <jitdis.h>. */
#ifndef JITDIS_MEMORY_H
#define JITDIS_MEMORY_H

#include "printer.h"

/* Copies `size` bytes from `address` to `out`; false unless it can read them all. */
typedef bool jitdis_read_fn(void *user, uint64_t address, void *out, size_t size);

/* Prints a text listing, with the constants that the code loads, and marks the instruction at `pc`.
 * It covers the `size` bytes at `address` or, if `size` is 0, the code on both sides of the
 * instruction at `address`, as far as that can be read. `read` gets the `user` of the options. */
JITDIS_API enum jitdis_status jitdis_print_memory(jitdis_read_fn *read, enum jitdis_arch arch,
                                                  uint64_t address, size_t size, uint64_t pc,
                                                  const struct jitdis_print_options *options,
                                                  struct jitdis_sink sink,
                                                  struct jitdis_error *error);

#endif
