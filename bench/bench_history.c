/* What compilers' logs and source text cost, on a run of javac. */
#include "measure.h"

int main(void)
{
    enter_workplace();
    shell("rm -rf javac-run && echo 'class A { java.util.List<String> all; }' >A.java && "
          "jitdis record --no-report -o javac-run -- javac -J-XX:+UnlockDiagnosticVMOptions "
          "-J-XX:+LogCompilation -J-XX:LogFile=javac.xml A.java 2>/dev/null");
    struct contender contenders[] = {
        command("wc -w", "wc -w javac.xml"),
        command("list --history", "jitdis list --history javac.xml"),
        command("show, bare", "jitdis -j1 javac-run -o /dev/null"),
        command("show with source", "jitdis -j1 javac-run"),
        command("show with source and log", "jitdis -j1 javac-run javac.xml"),
    };
    race(contenders, JD_COUNT(contenders));
    print_heading("History and source text");
    print_ratio("javac's LogCompilation", &contenders[1], &contenders[0], 0);
    print_ratio("javac's code", &contenders[3], &contenders[2], 0);
    print_ratio("javac's code", &contenders[4], &contenders[2], 0);
    return 0;
}
