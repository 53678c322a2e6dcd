/* Loads a plug-in, anyone's, and calls it as a JVM would. */
#ifndef CLI_HSDIS_PROBE_H
#define CLI_HSDIS_PROBE_H

#include "hsdis/plugin_file.h"

enum probe_result {
    PROBE_WORKS,
    PROBE_DOES_NOT_LOAD, /* the JVM goes on to its next place */
    PROBE_IS_USELESS,    /* it loads, so the JVM looks no further */
};

/* Says what it finds, in indented lines. `name` is a path, or a bare name for the system's loader.
 * The plug-in runs in a process of its own, since it may crash or hang. */
enum probe_result probe_plugin(const char *name, bool takes_old_entry_point);

#endif
