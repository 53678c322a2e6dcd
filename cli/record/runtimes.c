#include "record/runtimes.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "recording.h"

/* LD_PRELOAD has no quoting, and -agentpath ends a path at "=". */
static struct path find_library(const char *name)
{
    struct path path = path_of_plugin(name);
    int fd = strpbrk(path.text, " \t\n:=$'\"") ? open(path.text, O_RDONLY | O_CLOEXEC) : -1;
    return fd < 0 ? path : path_format("/proc/%d/fd/%d", getpid(), fd);
}

void record_find_libraries(struct record_libraries *libraries)
{
    libraries->preload = find_library(RECORDING_PRELOAD_FILE);
#ifdef RECORDING_HAS_AGENT
    libraries->agent = find_library(RECORDING_AGENT_FILE);
#else
    libraries->agent = (struct path){""};
#endif
}

static bool set_joined(const char *name, const char *first, const char *separator,
                       const char *second)
{
    first = first ? first : "";
    second = second ? second : "";
    char *value;
    if (asprintf(&value, "%s%s%s", first, *first && *second ? separator : "", second) < 0)
        return false;
    bool is_set = setenv(name, value, 1) == 0;
    free(value);
    return is_set;
}

/* Of two options the later wins, and that is to be the user's. */
static bool put_first(const char *name, const char *option)
{
    return set_joined(name, option, " ", getenv(name));
}

/* A sanitizer's run-time library refuses to start behind a preloaded one, unless it is told to. */
static bool set_up_preload(const char *library)
{
    return !*library ||
           (set_joined("LD_PRELOAD", getenv("LD_PRELOAD"), ":", library) &&
            set_joined("ASAN_OPTIONS", "verify_asan_link_order=0", ":", getenv("ASAN_OPTIONS")));
}

static bool set_up_java(const char *agent)
{
    return !*agent || put_first("JAVA_TOOL_OPTIONS", path_format("-agentpath:%s", agent).text);
}

static const char *dotnet_setting(const char *name)
{
    const char *value = getenv(path_format("DOTNET_%s", name).text);
    if (!value || !*value)
        value = getenv(path_format("COMPlus_%s", name).text);
    return value && *value ? value : NULL;
}

static bool set_dotnet_default(const char *name, const char *value)
{
    return dotnet_setting(name) || setenv(path_format("DOTNET_%s", name).text, value, 1) == 0;
}

/* PerfMapEnabled: 1 is a dump and a map, 2 a dump, 3 a map. The map goes where the dump goes.
 * Unless it is told to log single stubs, .NET 10 stops writing at its first block of them. */
static bool set_up_dotnet(const char *folder)
{
    const char *enabled = dotnet_setting("PerfMapEnabled");
    if (enabled && strcmp(enabled, "3") == 0 && setenv("DOTNET_PerfMapEnabled", "1", 1) != 0)
        return false;
    return (enabled || set_dotnet_default("PerfMapJitDumpPath", folder)) &&
           set_dotnet_default("PerfMapEnabled", "2") &&
           set_dotnet_default("PerfMapStubGranularity", "2");
}

bool record_is_users_dump(const char *path)
{
    const char *chosen = dotnet_setting("PerfMapJitDumpPath");
    return chosen && strcmp(path_resolve(chosen).text, path_parent(path).text) == 0;
}

void record_keep_frame_pointers(void)
{
    put_first("JAVA_TOOL_OPTIONS", "-XX:+PreserveFramePointer");
    put_first("ERL_AFLAGS", "+JPperf fp");
}

static bool is_dart(const char *program)
{
    return strcmp(basename(program), "dart") == 0 || strcmp(basename(program), "dartvm") == 0;
}

/* The Dart VM takes no options from the environment. */
static void execute_dart(char *const *command, size_t word_count)
{
    const char **words = (const char **)calloc(word_count + 2, sizeof *words);
    if (!words)
        return;
    words[0] = command[0];
    words[1] = "--generate-perf-jitdump";
    for (size_t i = 1; i < word_count; i++)
        words[i + 1] = command[i];
    execvp(words[0], (char *const *)words);
    free((void *)words);
}

void record_execute(char *const *command, size_t word_count, const char *folder,
                    const struct record_libraries *libraries)
{
    bool is_set_up =
        setenv(RECORDING_VARIABLE, folder, 1) == 0 && set_up_preload(libraries->preload.text) &&
        set_up_java(libraries->agent.text) && set_up_dotnet(folder) &&
        put_first("NODE_OPTIONS", "--perf-prof") && put_first("ERL_AFLAGS", "+JPperf dump");
    if (is_set_up && is_dart(command[0]))
        execute_dart(command, word_count);
    else if (is_set_up)
        execvp(command[0], command);
}
