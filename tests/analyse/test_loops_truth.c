/* Loops, held to the account that a real JVM gives of them. */
#include <stdlib.h>
#include <string.h>

#include "support.h"

enum {
    DEEPEST = 8
};

/* How many loops there are of each depth. */
struct nesting {
    size_t counts[DEEPEST];
};

/* C2 logs its tree of loops after each round of optimization. The last one of a task counts. */
static struct nesting nesting_in_log(const char *log, const char *method)
{
    struct nesting total = {0}, tree = {0};
    char *name = format("method='Loops %s ", method);
    bool is_wanted = false;
    size_t depth = 0;
    for (const char *at = log; (at = strchr(at + 1, '<'));) {
        if (strncmp(at, "<task ", 6) == 0) {
            is_wanted = memmem(at, strcspn(at, "\n"), name, strlen(name));
            tree = (struct nesting){0};
        } else if (strncmp(at, "<loop_tree>", 11) == 0) {
            tree = (struct nesting){0};
        } else if (strncmp(at, "<loop ", 6) == 0) {
            tree.counts[++depth % DEEPEST]++;
        } else if (strncmp(at, "</loop>", 7) == 0) {
            depth--;
        } else if (is_wanted && strncmp(at, "</task>", 7) == 0) {
            for (size_t i = 0; i < DEEPEST; i++)
                total.counts[i] += tree.counts[i];
        }
    }
    return total;
}

static struct nesting nesting_in_listing(const char *listing)
{
    struct nesting nesting = {0};
    for (const char *at = listing; (at = strstr(at, "; loop")); at++)
        nesting
            .counts[at[6] == ',' ? strtoul(at + strlen("; loop, depth"), NULL, 10) % DEEPEST : 1]++;
    return nesting;
}

/* The options keep C2 from making loops of one iteration, which it logs and then dissolves. */
static void loops_are_those_that_c2_logs(void **state)
{
    output_of("javac -d . $SOURCE/tests/data/Loops.java && "
              "java -XX:+UnlockDiagnosticVMOptions -XX:+UseG1GC -XX:-TieredCompilation -Xbatch "
              "-XX:CompileThreshold=1000 -XX:-UseOnStackReplacement -XX:LoopUnrollLimit=0 "
              "-XX:-RangeCheckElimination -XX:-UseCountedLoopSafepoints "
              "-XX:CompileCommand=compileonly,Loops::* -XX:CompileCommand=exclude,Loops::main "
              "-XX:+LogCompilation -XX:LogFile=log.xml -XX:+PrintAssembly Loops >code.log");
    const char *log = (const char *)read_file("log.xml").at;
    static const char *const methods[] = {"copy", "mark", "link", "sort"};
    size_t nested = 0;
    for (size_t i = 0; i < JD_COUNT(methods); i++) {
        const char *listing = output_of("jitdis code.log -m Loops::%s", methods[i]);
        struct nesting want = nesting_in_log(log, methods[i]), got = nesting_in_listing(listing);
        for (size_t depth = 1; depth < DEEPEST; depth++)
            if (got.counts[depth] != want.counts[depth])
                FAIL("C2 has %zu loops of depth %zu, not %zu, in\n%s", want.counts[depth], depth,
                     got.counts[depth], listing);
        nested += want.counts[2];
    }
    assert_true(nested > 0);
}

TEST_MAIN(TEST(loops_are_those_that_c2_logs))
