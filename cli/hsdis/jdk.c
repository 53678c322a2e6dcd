#include "hsdis/jdk.h"

#include <stdlib.h>
#include <string.h>

#include "hsdis.h"
#include "tool.h"

enum {
    JVM_SECONDS = 60,
    OUTPUT_SIZE = 64 << 10,
    QUOTED_SIZE = 1000,
};

/* Whether it ran and succeeded. Keeps the start of what it printed. */
static bool run_java(const char *const *arguments, const char *library_path,
                     char output[OUTPUT_SIZE])
{
    /* These could send the output elsewhere, or start an agent. */
    const struct variable variables[] = {{"JAVA_TOOL_OPTIONS"},
                                         {"JDK_JAVA_OPTIONS"},
                                         {"_JAVA_OPTIONS"},
                                         {"LD_LIBRARY_PATH", library_path},
                                         {NULL}};
    struct tool java = {.arguments = arguments, .variables = variables, .seconds = JVM_SECONDS};
    tool_start(&java);
    return tool_finish(&java, output, OUTPUT_SIZE);
}

/* JDK 9 and later; a JDK 8; a JRE 8. The server VM is the default wherever there is one. */
static struct path libjvm_in(const char *home)
{
    if (!*home)
        return (struct path){""};
    struct path server = path_match(home, "{lib,jre/lib/*,lib/*}/server/libjvm.so");
    return *server.text ? server : path_match(home, "{lib,jre/lib/*,lib/*}/*/libjvm.so");
}

/* A version manager puts a script on the PATH, and only the JVM behind it knows where it is. */
static struct path ask_for_home(const char *java)
{
    static const char key[] = " java.home = ";
    const char *const arguments[] = {java, "-XshowSettings:properties", "-version", NULL};
    char output[OUTPUT_SIZE];
    const char *found = run_java(arguments, NULL, output) ? strstr(output, key) : NULL;
    const char *home = found ? found + strlen(key) : "";
    return path_format("%.*s", (int)strcspn(home, "\n"), home);
}

/* The real launcher's own home comes first: "/usr" or a conda prefix may hold several JDKs. */
static struct path find_libjvm(const char *java, const char *home)
{
    struct path launcher = path_resolve(java);
    struct path libjvm = libjvm_in(path_parent(path_parent(launcher.text).text).text);
    if (!*libjvm.text && home)
        libjvm = libjvm_in(home);
    if (!*libjvm.text && *launcher.text)
        libjvm = libjvm_in(ask_for_home(java).text);
    return libjvm;
}

bool jdk_find(const char *home, struct jdk *jdk)
{
    const char *origin = home ? "--java-home" : "JAVA_HOME";
    if (!home && (home = getenv("JAVA_HOME")) && !*home)
        home = NULL;
    jdk->java = home ? path_format("%s/bin/java", *home ? home : ".") : path_of_program("java");
    if (!home && !*jdk->java.text) {
        cli_complain("there is no java on the PATH; name a JDK with --java-home or JAVA_HOME");
        return false;
    }
    jdk->libjvm = find_libjvm(jdk->java.text, home);
    if (!*jdk->libjvm.text) {
        cli_complain("%s (from %s) belongs to no HotSpot JDK: no libjvm.so was found; give "
                     "--java-home the folder that holds the JDK's bin and lib",
                     home ? home : jdk->java.text, home ? origin : "PATH");
        return false;
    }
    const char *its_cpu, *our_cpu;
    if (is_for_other_cpu(jdk->libjvm.text, &its_cpu, &our_cpu)) {
        cli_complain("%s is for %s, and this jitdis for %s; use a jitdis that was built for %s",
                     jdk->libjvm.text, its_cpu, our_cpu, its_cpu);
        return false;
    }

    struct path vm = path_parent(jdk->libjvm.text);
    jdk->places[0] = path_format("%s/lib" HSDIS_FILE, vm.text);
    jdk->places[1] = path_format("%s/" HSDIS_FILE, vm.text);
    jdk->places[2] = path_format("%s/" HSDIS_FILE, path_parent(vm.text).text);
    return true;
}

const char *jdk_other_plugin(const struct jdk *jdk)
{
    for (size_t i = 0; i < JDK_PLACE_COUNT; i++)
        if (path_is_taken(jdk->places[i].text) && !is_our_plugin(jdk->places[i].text))
            return jdk->places[i].text;
    return NULL;
}

/* A JVM can look up only a name that it holds. */
bool jdk_takes_old_entry_point(const struct jdk *jdk)
{
    static const char name[] = "\0decode_instructions";
    return file_contains(jdk->libjvm.text, name, sizeof name);
}

bool jdk_prove(const struct jdk *jdk, const char *library_path)
{
    const char *const arguments[] = {jdk->java.text,
                                     "-XX:+UnlockDiagnosticVMOptions",
                                     "-XX:+PrintAssembly",
                                     "-XX:PrintAssemblyOptions=help",
                                     "-XX:CompileCommand=quiet",
                                     "-XX:CompileCommand=compileonly,java/lang/Object.<init>",
                                     "-Xcomp",
                                     "-version",
                                     NULL};
    char output[OUTPUT_SIZE];
    bool has_run = run_java(arguments, library_path, output);
    if (has_run && strstr(output, HSDIS_SIGNATURE))
        return true;
    cli_complain("%s %s; it printed:\n%.*s", jdk->java.text,
                 has_run ? "did not load the plug-in" : "failed", QUOTED_SIZE, output);
    return false;
}
