/* JSON and our jitdumps stand in for the files that they were made from. */
#include "support.h"

static void each_kind_of_input_comes_back_whole(void **state)
{
    char *paths = output_of(
        "cd \"$CORPUS\" && ls */*-small.dump field/*.log field/hex-* field/oops-* hotspot/small-* "
        "hotspot/hs_err-* hotspot/torn-*.log graal/*kDense.cfg graal/*kSparse.cfg xla/decay-*.o "
        "v8/x64-reuse.dump.zst");
    size_t count = 0;
    for (const char *path; (path = next_line(&paths));) {
        if (run("jitdis --format json \"$CORPUS\"/%s > a.json", path).status)
            continue; /* no code, or none whose instruction set can be told */
        output_of(
            "jitdis --format json a.json 2>&1 | cmp - a.json && jitdis \"$CORPUS\"/%s > a.txt "
            "&& jitdis a.json | cmp - a.txt",
            path);
        count++;
    }
    assert_true(count > 60);
}

static void samples_come_back(void **state)
{
    output_of(
        "set -- \"$CORPUS\"/perf/demo.dump.zst --profile \"$CORPUS\"/perf/demo.ip-time-pid.txt"
        " && jitdis \"$@\" > a.txt && grep -q '%% ' a.txt && "
        "jitdis --format json \"$@\" | jitdis | cmp - a.txt");
}

static void a_log_becomes_a_jitdump(void **state)
{
    output_of("log=\"$CORPUS\"/hotspot/small-jdk25-x86_64.log && jitdis \"$log\" > a.txt && "
              "jitdis --format jitdump \"$log\" | jitdis | cmp - a.txt");
}

static void diff_gives_the_same_verdicts(void **state)
{
    static const char *const pairs[][2] = {
        {"v8/x64-base.dump.zst", "v8/x64-const.dump.zst"},
        {"v8/a64-base.dump.zst", "v8/a64-flag.dump.zst"},
        {"dotnet/x64-base.dump", "dotnet/x64-rerun.dump"},
        {"hotspot/diff-jdk25-x86_64-a.log", "hotspot/diff-jdk25-x86_64-changed.log"},
    };
    for (size_t i = 0; i < JD_COUNT(pairs); i++) {
        const char *old = format("\"$CORPUS\"/%s", pairs[i][0]);
        const char *new = format("\"$CORPUS\"/%s", pairs[i][1]);
        output_of("jitdis --format json %s > a.json && jitdis --format json %s > b.json", old, new);
        const char *direct = run("jitdis diff --format json --summary %s %s", old, new).out;
        assert_contains(direct, "\"verdict\"");
        REQUIRE(!strcmp(run("jitdis diff --format json --summary a.json b.json").out, direct));
    }
}

CORPUS_TEST_MAIN(TEST(each_kind_of_input_comes_back_whole), TEST(samples_come_back),
                 TEST(a_log_becomes_a_jitdump), TEST(diff_gives_the_same_verdicts))
