#include <string.h>

#include "hsdis/actions.h"

enum {
    JAVA_HOME,
    FORCE
};

static const struct cli_option options[] = {
    [JAVA_HOME] = {"java-home", 0, "DIR", "the JDK; else JAVA_HOME, else the java on the PATH"},
    [FORCE] = {"force", 0, NULL, "install: set someone else's plug-in aside"},
    {NULL},
};

static int run(struct cli_arguments *arguments)
{
    const char *action = arguments->operand_count == 1 ? arguments->operands[0] : "";
    bool installs = strcmp(action, "install") == 0, checks = strcmp(action, "check") == 0;
    if (!installs && !checks && strcmp(action, "remove") != 0) {
        cli_complain("hsdis takes one word: install, check or remove; see \"jitdis hsdis --help\"");
        return CLI_TROUBLE;
    }
    if (arguments->own[FORCE] && !installs) {
        cli_complain("--force goes only with \"hsdis install\"");
        return CLI_TROUBLE;
    }
    struct jdk jdk;
    if (!jdk_find(arguments->own[JAVA_HOME], &jdk))
        return CLI_TROUBLE;
    return installs ? hsdis_install(&jdk, arguments->own[FORCE])
           : checks ? hsdis_check(&jdk)
                    : hsdis_remove(&jdk);
}

const struct cli_command cli_hsdis_command = {
    .name = "hsdis",
    .rank = 6,
    .usage = "hsdis install|check|remove [OPTION...]",
    .summary = "give a JDK the disassembler plug-in for -XX:+PrintAssembly",
    .details =
        "install  copies the plug-in into the JDK, and runs the JVM to prove that it loads.\n"
        "         For a read-only JDK it prints an LD_LIBRARY_PATH line instead.\n"
        "check    says which plug-in the JVM would load, tries it, and explains a failure.\n"
        "remove   undoes \"install\".\n\n"
        "Exit status: 0 success, 1 \"check\" found no plug-in that works, 2 trouble.\n",
    .own_options = options,
    .run = run,
};
