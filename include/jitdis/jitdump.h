/* Telling perf and jitdis of code as it is compiled. Part of <jitdis.h>.
 * Nothing here decodes: linked statically, it and the builder need only the C library. */
#ifndef JITDIS_JITDUMP_H
#define JITDIS_JITDUMP_H

#include "method.h"

struct jitdis_jitdump;

/* Creates or replaces jit-PID.dump in `folder` (NULL: the working directory), and maps it, which is
 * how "perf record -k mono" finds it. A process has one; the child of a fork opens its own. */
JITDIS_API enum jitdis_status jitdis_jitdump_open(const char *folder, struct jitdis_error *error,
                                                  struct jitdis_jitdump **out);

/* Call it before the code runs. A method without a time gets the present one. When this returns the
 * record is in the file, so a crash loses nothing. Any number of threads may call it at once. */
JITDIS_API enum jitdis_status jitdis_jitdump_write(struct jitdis_jitdump *dump,
                                                   const struct jitdis_method *method,
                                                   struct jitdis_error *error);

/* False if the folder is mounted noexec: jitdis can still read the file, but perf will miss it. */
JITDIS_API bool jitdis_jitdump_is_mapped(const struct jitdis_jitdump *dump);

JITDIS_API void jitdis_jitdump_close(struct jitdis_jitdump *dump);

#endif
