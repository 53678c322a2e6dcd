/* Histories of real runs, held to what the runtime itself printed. */
#include "jdk_copy.h"
#include "support.h"

static const char java[] = "public class H {\n"
                           "    interface S { int area(); }\n"
                           "    static class A implements S { public int area() { return 1; } }\n"
                           "    static class B implements S { public int area() { return 2; } }\n"
                           "    static class C implements S { public int area() { return 3; } }\n"
                           "    static int call(S s) {\n"
                           "        return s.area() + 1;\n"
                           "    }\n"
                           "    public static void main(String[] arguments) {\n"
                           "        S[] all = {new A(), new B(), new C()};\n"
                           "        for (int kinds = 1; kinds <= 3; kinds++)\n"
                           "            for (int i = 0; i < 30000; i++) call(all[i % kinds]);\n"
                           "    }\n"
                           "}\n";

static json_t *compilations_of(const char *arguments)
{
    json_t *methods = json_lines(output_of("jitdis list --history --format json %s", arguments));
    assert_int_equal(json_array_size(methods), 1);
    return json_object_get(json_array_get(methods, 0), "compilations");
}

static void hotspot_agrees_with_print_compilation(void **state)
{
    write_file("H.java", java, strlen(java));
    char *printed =
        output_of("javac H.java && mkdir run && " JAVA_FOR_AGENT
                  " -agentpath:$BUILD/libjitdis-jvmti.so=run -Xbatch "
                  "-XX:CompileCommand=quiet "
                  "-XX:CompileCommand=compileonly,H::call -XX:CompileCommand=compileonly,H*::area "
                  "-XX:+UnlockDiagnosticVMOptions -XX:+PrintCompilation -XX:+LogCompilation "
                  "-XX:LogFile=log.xml H | grep H::call");
    json_t *all = compilations_of("run log.xml -m H::call"), *code;
    size_t ended = 0, index;
    json_array_foreach(all, index, code)
    {
        ended += *text_of(code, "ending") != '\0';
        assert_contains(printed, format(" %d  ", (int)number_of(code, "id")));
    }
    assert_int_equal(ended, count_of(printed, "made not entrant"));
    assert_int_equal(json_array_size(all) + ended, count_of(printed, "H::call"));
    assert_string_equal(text_of(json_array_get(all, 0), "ending"), "replaced");
    assert_string_equal(text_of(json_array_get(all, 0), "reason"), "c2");
    assert_string_equal(text_of(json_array_get(all, 1), "ending"), "deoptimized");
    assert_string_equal(text_of(json_array_get(all, 1), "reason"), "class_check");

    char *text = output_of("jitdis list --history run log.xml -m H::call");
    assert_contains(text, "class_check; at H::call (H.java:7) @1");
    assert_contains(text, "compiled 3 times by c2");
    char *listing = output_of("jitdis run log.xml -m H::call");
    assert_contains(listing, "| return s.area() + 1;");
    assert_contains(listing, "; inlines H$A::area: inline (hot)");
    assert_contains(listing, "; deoptimized here");
    assert_contains(
        output_of("jitdis run log.xml -m H::call | grep -A1 'not inline H.S::area: virtual'"),
        "  call  ");

    /* Without the log there is no evidence of a cause. */
    assert_lacks(output_of("jitdis list --history run"), "deoptimized");
    /* The log alone, and however it was saved. */
    assert_string_equal(output_of("sed 's/$/\\r/' log.xml | gzip | jitdis list --history"),
                        output_of("jitdis list --history log.xml"));
    struct run cut = run("sed '/<.tty>/,$d' log.xml >cut.xml && jitdis list --history cut.xml");
    assert_contains(cut.err, "cut off");
    assert_contains(cut.out, "class_check");

    struct bytes log = read_file("log.xml");
    uint64_t seed = 1;
    for (int round = 0; round < 20; round++) {
        for (int i = 0; i < 40; i++)
            log.at[next_random(&seed) % log.size] = (uint8_t)"<>'/ 9\n&"[next_random(&seed) % 8];
        write_file("torn.xml", log.at, log.size - next_random(&seed) % (log.size / 2));
        struct run torn = run("jitdis list --history --format json run torn.xml");
        assert_in_range(torn.status, 0, 2);
        assert_true(json_array_size(json_lines(torn.out)) > 0);
    }
}

static void v8_agrees_with_trace_deopt(void **state)
{
    static const char script[] = "function area(s) {\n  return s.w * 2;\n}\n"
                                 "%PrepareFunctionForOptimization(area);\n"
                                 "for (const s of [{w: 1}, {a: 0, w: 1}, {b: 0, w: 1}]) {\n"
                                 "  area(s); area(s);\n"
                                 "  %PrepareFunctionForOptimization(area); area(s);\n"
                                 "  %OptimizeFunctionOnNextCall(area); area(s);\n"
                                 "}\n";
    write_file("a.js", script, strlen(script));
    char *trace = output_of("node --allow-natives-syntax --perf-prof --trace-deopt --log-deopt "
                            "--no-logfile-per-isolate --logfile=v8.log a.js | tee trace.txt | "
                            "grep 'JSFunction area'");
    size_t count = count_of(trace, "reason: wrong map");
    assert_int_equal(count, 2);
    static const char *const logs[] = {"trace.txt", "v8.log", "trace.txt v8.log"};
    for (size_t i = 0; i < JD_COUNT(logs); i++) {
        char *text = output_of("jitdis list --history jit-*.dump %s -m area", logs[i]);
        assert_int_equal(count_of(text, "deoptimized"), count);
        assert_int_equal(count_of(text, "1 deoptimization: wrong map"), count);
        assert_int_equal(count_of(text, "a.js:2:12"), i ? count : 0);
        assert_int_equal(
            count_of(output_of("jitdis jit-*.dump %s -m area", logs[i]), "; deoptimized "), count);
    }
    assert_contains(run("sed 's/pc 0x/pc 0x1/' trace.txt >other.txt && "
                        "jitdis list --history jit-*.dump other.txt")
                        .err,
                    "of one run");
}

TEST_MAIN(TEST(hotspot_agrees_with_print_compilation), TEST(v8_agrees_with_trace_deopt))
