/* A JDK: where its JVM looks for the plug-in, and whether it does load ours. */
#ifndef CLI_HSDIS_JDK_H
#define CLI_HSDIS_JDK_H

#include "hsdis/plugin_file.h"

enum {
    JDK_PLACE_COUNT = 3
};

struct jdk {
    struct path java, libjvm;
    /* In the JVM's order. The last serves every VM of the JDK. Then comes the system's loader. */
    struct path places[JDK_PLACE_COUNT];
};

/* From `home`, or if that is NULL from JAVA_HOME or PATH. Complains if it fails. */
bool jdk_find(const char *home, struct jdk *jdk);

/* The first place that holds something other than our plug-in, or NULL. */
const char *jdk_other_plugin(const struct jdk *jdk);

/* Whether the JVM falls back to decode_instructions, as JDK 8 and 11 do. */
bool jdk_takes_old_entry_point(const struct jdk *jdk);

/* Has the JVM compile and print a method, with only `library_path`, which may be NULL, as its
 * LD_LIBRARY_PATH. Complains unless the listing is ours. */
bool jdk_prove(const struct jdk *jdk, const char *library_path);

#endif
