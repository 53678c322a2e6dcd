/* A JVM that prints its code through the plug-in, beside the same JVM printing hex. */
#include <stdlib.h>

#include "measure.h"

/* With -Xbatch the program waits for each listing, and both runs compile the same methods. */
#define JAVA "java -Xbatch -XX:+UnlockDiagnosticVMOptions "
#define JAVAC "com.sun.tools.javac.Main -d . " SOURCE_DIR "/tests/data/hsdis/Crash.java"

static void compare(const char *label, const char *arguments)
{
    struct contender contenders[] = {
        command("with the plug-in",
                format("env LD_LIBRARY_PATH=" BUILD_DIR " " JAVA "%s", arguments)),
        command("hex", format("env LD_LIBRARY_PATH= " JAVA "%s", arguments)),
    };
    race(contenders, JD_COUNT(contenders));
    print_ratio(label, &contenders[0], &contenders[1], 1);
}

int main(void)
{
    enter_workplace();
    /* The JDK must have no plug-in of its own, or both sides would use that. */
    unsetenv("JAVA_HOME");
    shell("LD_LIBRARY_PATH= jitdis hsdis check | grep -q 'cannot disassemble'");
    shell("LD_LIBRARY_PATH=" BUILD_DIR " jitdis hsdis check | grep -q 'is the plug-in of jitdis'");

    print_heading("A JVM with the hsdis plug-in, beside its own hex output");
    compare("javac", "-XX:+PrintAssembly " JAVAC);
    compare("javac, to a log file",
            "-XX:+PrintAssembly -XX:+LogVMOutput -XX:LogFile=vm.log -XX:-DisplayVMOutput " JAVAC);
    compare("interpreter and stubs", "-XX:+PrintInterpreter -XX:+PrintStubCode -version");
    compare("one method",
            "-XX:+PrintAssembly -Xcomp -XX:CompileCommand=compileonly,*String::hashCode -version");
    return 0;
}
