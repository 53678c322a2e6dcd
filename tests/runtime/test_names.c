/* What each runtime's names say: the tier, and which method of another run is the same one.
 * The names are as the runtimes wrote them. */
#include "support.h"

/* Each of `methods` is "name=hex"; NULL ends them. */
static void write_methods(const char *path, const char *const *methods)
{
    char *text = format("%s", "");
    for (unsigned address = 0x10000; *methods; methods++, address += 0x100) {
        const char *equals = strrchr(*methods, '=');
        text = format("%s{\"name\":\"%.*s\",\"arch\":\"x86-64\",\"address\":%u,\"code\":\"%s\"}\n",
                      text, (int)(equals - *methods), *methods, address, equals + 1);
    }
    write_file(path, text, strlen(text));
}

static void a_name_gives_the_runtime_and_the_tier(void **state)
{
    static const struct {
        const char *name, *runtime, *tier;
    } rows[] = {
        {"JS:^f /app/k.js:1:18", "v8", "baseline"},
        {"JS:+'f /app/k.js:1:18", "v8", "maglev"},
        {"JS:o+f file:///app/k.js:1:18", "v8", "maglev"},
        {"JS:o*f file:///app/k.js:1:18", "v8", "turbofan"},
        {"JS:open /app/k.js:1:18", "v8", ""},
        {"LazyCompile:*f /app/k.js:1", "v8", "turbofan"},
        {"JS:hash_loop-0-liftoff", "v8", "liftoff"},
        {"JS:hash_loop-0-turbofan", "v8", "turbofan"},
        {"JSC-Baseline: hashLoop#B29wLQ", "jsc", "baseline"},
        {"JSC-DFG: hashLoop#B29wLQ", "jsc", "dfg"},
        {"JSC-FTL: hashLoop#B29wLQ", "jsc", "ftl"},
        {"JSC-DFGOSREntry: unspecified", "jsc", ""},
        {"int32 [app] Work::Sum(int32[])[OptimizedTier1]", "dotnet", "OptimizedTier1"},
        {"julia_hash_loop_7", "julia", ""},
        {"Function::call(int)", "", ""},
        {"global::reset()", "", ""},
        {"julia_set", "", ""},
    };
    for (size_t i = 0; i < JD_COUNT(rows); i++) {
        write_methods("a.json", (const char *[]){format("%s=c3", rows[i].name), NULL});
        const json_t *method =
            json_array_get(json_lines(output_of("jitdis a.json --format json")), 0);
        if (strcmp(text_of(method, "runtime"), rows[i].runtime) != 0 ||
            strcmp(text_of(method, "tier"), rows[i].tier) != 0)
            FAIL("%s: got \"%s\" and \"%s\"", rows[i].name, text_of(method, "runtime"),
                 text_of(method, "tier"));
    }
}

static void a_method_keeps_its_identity(void **state)
{
    static const struct {
        const char *why, *old[4], *new[4];
        const char *want; /* the verdicts' first letters, sorted */
    } rows[] = {
        {"its line moves", {"JS:*f /a/k.js:3:9=c3"}, {"JS:*f /a/k.js:4:9=c3"}, "s"},
        {"and it changes", {"JS:*f /a/k.js:3:9=c3"}, {"JS:*f /a/k.js:4:9=90c3"}, "d"},
        {"Node 20 and 24", {"JS:*f /a/k.js:3:9=c3"}, {"JS:*'f /a/k.js:3:9=c3"}, "s"},
        {"Node 18 and 20", {"Function:^f /a/k.js:3=c3"}, {"JS:^f /a/k.js:3:9=c3"}, "s"},
        {"another checkout", {"JS:*get f /a b/k.js:3:9=c3"}, {"JS:*get f /c/k.js:3:9=c3"}, "s"},
        {"another file", {"JS:*f /a/k.js:3:9=c3"}, {"JS:*f /a/m.js:3:9=c3"}, "ar"},
        {"another tier", {"JS:*f /a/k.js:3:9=c3"}, {"JS:^f /a/k.js:3:9=c3"}, "ar"},
        {"namesakes that swap their order",
         {"JS:^ /k.js:1:1=b001c3", "JS:^ /k.js:2:1=b002c3"},
         {"JS:^ /k.js:2:1=b003c3", "JS:^ /k.js:1:1=b001c3"},
         "ds"},
        {"namesakes that only one run compiled",
         {"JS:^ /k.js:1:1=c3", "JS:^ /k.js:2:1=b002c3"},
         {"JS:^ /k.js:1:1=c3", "JS:^ /k.js:3:1=b003c3"},
         "ars"},
        {"a namesake below an edit",
         {"JS:^ /k.js:1:1=c3", "JS:^ /k.js:2:1=b002c3"},
         {"JS:^ /k.js:1:1=c3", "JS:^ /k.js:3:1=b002c3"},
         "ss"},
        {"a new index", {"JS:f-0-liftoff=c3"}, {"JS:f-1-liftoff=c3"}, "s"},
        {"a new hash", {"JSC-FTL: f#B29wLQ=c3"}, {"JSC-FTL: f#Dx0aaa=90c3"}, "d"},
        {"a new counter", {"julia_f_1=c3"}, {"julia_g_1=90c3", "julia_f_3=c3"}, "as"},
        {"a number that is no counter", {"f_1=c3"}, {"f_3=c3"}, "ar"},
    };
    for (size_t i = 0; i < JD_COUNT(rows); i++) {
        write_methods("a.json", rows[i].old);
        write_methods("b.json", rows[i].new);
        char *got = run("jitdis diff a.json b.json --format json | grep '^{\"name' | "
                        "sed 's/\"verdict\":\"/\\n/; s/.*\\n//' | cut -c1 | sort | tr -d '\\n'")
                        .out;
        if (strcmp(got, rows[i].want) != 0)
            FAIL("%s: got %s, not %s", rows[i].why, got, rows[i].want);
    }
}

static void an_adapter_is_known_by_its_signature(void **state)
{
    static const char *const adapters[] = {"0xbba00000", "0xbbb00000"};
    for (size_t side = 0; side < 2; side++) {
        char *text = format("{\"name\":\"I2C/C2I adapters(%s)\",\"runtime\":\"hotspot\","
                            "\"arch\":\"x86-64\",\"code\":\"c3\"}\n",
                            adapters[side]);
        write_file(side ? "b.json" : "a.json", text, strlen(text));
    }
    assert_contains(run("jitdis diff a.json b.json").out, "1 added");
}

TEST_MAIN(TEST(a_name_gives_the_runtime_and_the_tier), TEST(a_method_keeps_its_identity),
          TEST(an_adapter_is_known_by_its_signature))
