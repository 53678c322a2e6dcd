/* jitdis: show, compare and profile the machine code of JIT compilers.
 *
 * Rules that hold for the whole interface:
 * - Handles are opaque. One thread at a time may use a handle; different handles are independent.
 *   A finished method is immutable, so any number of threads may read it.
 * - An option struct starts with `size`, which the caller sets to its sizeof. Fields are only ever
 *   appended and zero is always the default. A NULL pointer to options means all defaults.
 *   Too small a size is JITDIS_BAD_ARGUMENT, and so is a field that is set but that the library in
 *   use does not have. No struct ends in padding, which a later field could be mistaken for.
 * - `error` may be NULL. On failure an `out` parameter is set to NULL.
 * - Arguments are not kept unless the declaration says so. Every destructor accepts NULL.
 * - The library never prints or exits by itself. */
#ifndef JITDIS_H
#define JITDIS_H

#include "jitdis/builder.h"
#include "jitdis/core.h"
#include "jitdis/diff.h"
#include "jitdis/filter.h"
#include "jitdis/history.h"
#include "jitdis/instruction.h"
#include "jitdis/jitdump.h"
#include "jitdis/memory.h"
#include "jitdis/method.h"
#include "jitdis/printer.h"
#include "jitdis/profile.h"
#include "jitdis/recording.h"
#include "jitdis/sinks.h"
#include "jitdis/source.h"
#include "jitdis/source_text.h"
#include "jitdis/tables.h"

#endif
