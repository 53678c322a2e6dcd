/* HotSpot retires a method by a jump over its verified entry, and may do so before it has reported
 * the method. Whether it did is a matter of timing, so a dump should have the compiler's bytes. */
#ifndef JVMTI_RETIRED_ENTRY_H
#define JVMTI_RETIRED_ENTRY_H

#include <stddef.h>
#include <stdint.h>

/* Each takes a copy of the `size` bytes from a verified entry on, and puts back what a jump has
 * replaced. The jump stays if that cannot be told. `shadow_pages` is the JVM's flag
 * StackShadowPages, or 0. */
void restore_x86_64_entry(uint8_t *entry, size_t size, int shadow_pages);
void restore_aarch64_entry(uint8_t *entry, size_t size);

#endif
