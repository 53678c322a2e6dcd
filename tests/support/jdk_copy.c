#include "jdk_copy.h"

#include <stdlib.h>

#include "support.h"

static void preload_sanitizer(void)
{
#ifdef __SANITIZE_ADDRESS__
    /* The JVM handles faults itself, and never frees everything. */
    char *runtime = output_of("cc -print-file-name=libasan.so");
    setenv("LD_PRELOAD", next_line(&runtime), 1);
    setenv("ASAN_OPTIONS", "handle_segv=0:detect_leaks=0", 1);
#endif
}

char *copy_jdk(const char *folder)
{
    /* These three find the JDK from where they really lie. */
    char *lib = output_of(
        "set -e; java=$(readlink -f \"$(command -v \"${JAVA_HOME:+$JAVA_HOME/bin/}java\")\")\n"
        "cp -rs \"${java%%/bin/java}\" '%s'; cd '%s'; find . -type d -exec chmod u+w {} +\n"
        "find . -name '*hsdis*' -delete\n"
        "libjvm=$(find . -path '*/server/libjvm.so'); test -f \"$libjvm\"\n"
        "for file in bin/java \"$libjvm\" $(find . -name libjli.so); do\n"
        "    cp --remove-destination \"$(readlink -f \"$file\")\" \"$file\"\n"
        "done\n"
        "cd \"${libjvm%%/server/libjvm.so}\"; pwd -P",
        folder, folder);
    preload_sanitizer();
    return next_line(&lib);
}
