/* From a recording to its hot instructions, beside perf's own way there. */
#include <stdlib.h>

#include "measure.h"

static void inject_and_annotate(void *unused)
{
    (void)unused;
    shell("perf inject --jit -i perf.data -o injected.data && "
          "perf annotate --stdio -i injected.data --dsos \"$(cat objects)\" > annotated");
}

static void compare(const char *label, const char *program)
{
    shell("rm -rf jit-*.dump jitted-* && "
          "perf record -q -N -k mono -e cpu-clock:u -F 4000 node --perf-prof %s > /dev/null && "
          "cp jit-*.dump code.dump",
          program);
    shell("perf script > samples.txt && perf inject --jit -i perf.data -o injected.data && "
          "perf script -i injected.data -F ip,sym,dso | grep -v 'Builtin:\\|BytecodeHandler:' | "
          "grep -o 'jitted-[0-9-]*.so' | sort -u | paste -sd, > objects");
    struct contender contenders[] = {
        {"perf inject, annotate", inject_and_annotate},
        command("hot, perf.data", "jitdis hot code.dump --profile perf.data"),
        command("hot, all as JSON", "jitdis hot --format json code.dump --profile perf.data"),
        command("hot, text of samples", "jitdis hot code.dump --profile samples.txt"),
        command("hot --native", "jitdis hot --native code.dump --profile perf.data"),
    };
    race(contenders, JD_COUNT(contenders));
    shell("grep -q 'Source code & Disassembly' annotated && rm -rf jitted-*");
    for (size_t i = 1; i < JD_COUNT(contenders); i++)
        print_ratio(label, &contenders[i], &contenders[0], i <= 3 ? 20 : 0);
}

int main(void)
{
    enter_workplace();
    /* perf keeps its cache in the home folder. */
    shell("mkdir -p home");
    char *home = realpath("home", NULL);
    if (!home || setenv("HOME", home, 1) != 0)
        give_up("cannot write in the workplace");
    free(home);
    print_heading("From a recording to hot instructions, beside perf on the JIT code alone");
    compare("Node, demo.js", format("%s 60000", corpus_file("perf/demo.js")));
    compare("Node, reused addresses", format("--expose-gc %s", corpus_file("perf/reuse.js")));
    shell("rm -rf home");
    return 0;
}
