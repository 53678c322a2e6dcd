/* "check": the JVM's search, with a reason for everything that it passes over in silence. */
#include <stdlib.h>

#include "hsdis.h"
#include "hsdis/actions.h"
#include "hsdis/probe.h"

/* The loader skips these without a word. */
static void name_files_for_other_cpus(void)
{
    const char *list = getenv("LD_LIBRARY_PATH"), *its_cpu, *our_cpu;
    for (struct path path; path = path_search(&list, HSDIS_FILE), *path.text;)
        if (is_for_other_cpu(path.text, &its_cpu, &our_cpu))
            cli_say("     %s is passed over: wrong CPU; it was built for %s, and the JVM for %s",
                    path.text, its_cpu, our_cpu);
}

int hsdis_check(const struct jdk *jdk)
{
    bool takes_old_entry_point = jdk_takes_old_entry_point(jdk);
    enum probe_result result = PROBE_DOES_NOT_LOAD;
    cli_say("%s uses the first of these that loads:", jdk->libjvm.text);
    for (int i = 0; i < JDK_PLACE_COUNT; i++) {
        const char *place = jdk->places[i].text;
        if (!path_is_taken(place)) {
            cli_say("  %d. %s: not there", i + 1, place);
        } else if (result != PROBE_DOES_NOT_LOAD) {
            cli_say("  %d. %s: is there, but is not reached", i + 1, place);
        } else {
            cli_say("  %d. %s:", i + 1, place);
            result = probe_plugin(place, takes_old_entry_point);
        }
    }
    cli_say("  %d. " HSDIS_FILE " on LD_LIBRARY_PATH or in the system's folders:%s",
            JDK_PLACE_COUNT + 1, result == PROBE_DOES_NOT_LOAD ? "" : " not reached");
    if (result == PROBE_DOES_NOT_LOAD) {
        name_files_for_other_cpus();
        result = probe_plugin(HSDIS_FILE, takes_old_entry_point);
    }

    if (result == PROBE_WORKS) {
        cli_say("This JVM can disassemble.");
        return CLI_SUCCESS;
    }
    cli_say(
        "This JVM cannot disassemble. \"jitdis hsdis install%s\" gives it a plug-in that works.",
        jdk_other_plugin(jdk) ? " --force" : "");
    return CLI_NOTHING_FOUND;
}
