/* jitdis filter. */
#include <regex.h>

#include "support.h"

#define LOG "$SOURCE/tests/data/hotspot-x86-64.log"
#define BLOCK "<<<HexCodeFile Platform AMD64 64 <||@ HexCode 10 c3 <||@ HexCodeFile>>>"
#define LISTING "HexCodeFile  x86-64  0x10  1 byte\n  0x10  ret\n"

static void every_other_byte_stays(void **state)
{
    static const char *const rows[][2] = {
        {"as it is", "cat"},
        {"Windows", "sed 's/$/\\r/'"},
        {"colours, a mark and stray bytes", "sed '1s/^/\\xef\\xbb\\xbf\\x1b[1m\\xff\\x01/'"},
        {"a prefix", "sed 's/^/app-1 | /'"},
        {"no last line end", "head -c -1"},
    };
    for (size_t i = 0; i < JD_COUNT(rows); i++) {
        output_of("cat " LOG " | %s >in.log && jitdis filter in.log >out.log", rows[i][1]);
        assert_string_equal(output_of("sed '/\\[Disassembly/,/\\[\\/Disassembly/d' out.log"),
                            output_of("sed '/\\[MachCode/,/\\[\\/MachCode/d' in.log"));
        assert_int_equal(count_of(output_of("cat out.log"), "[/Disassembly]"), 2);
    }
    assert_string_equal(output_of("sed 's/$/\\r/; s/^/> /' " LOG " | jitdis filter"),
                        output_of("jitdis filter " LOG " | sed 's/$/\\r/; s/^/> /'"));
    assert_string_equal(output_of("jitdis filter -m nothing " LOG), output_of("cat " LOG));
    output_of("jitdis filter $BUILD/jitdis -m nothing 2>err | cmp - $BUILD/jitdis");
}

static void a_hex_code_file_is_replaced_amid_its_line(void **state)
{
    assert_string_equal(output_of("printf 'a" BLOCK " b " BLOCK " <|@\\nc' | jitdis filter"),
                        "a" LISTING " b " LISTING " <|@\nc");
    struct run got = run("echo '<<<HexCodeFile Platform x <||@ HexCodeFile>>> b' | jitdis filter");
    assert_string_equal(got.out, "<<<HexCodeFile Platform x <||@ HexCodeFile>>> b\n");
    assert_contains(got.err, "line 1, column");
}

static void another_threads_lines_are_kept(void **state)
{
    char *text =
        output_of("sed 's/c0fe ff55 | 4883/c0app: one\\nfe ff55 | two\\nthree\\n4883/' " LOG
                  " | jitdis filter");
    assert_contains(text, "[/Disassembly]\napp: one\ntwo\nthree\nDone\n");
    assert_contains(text, "0x00007f044bec7e87:   push    rbp\n");
}

static void lines_have_the_shapes_that_tools_parse(void **state)
{
    char *text =
        output_of("jitdis filter " LOG " | sed -n '/\\[Disassembly/,/\\[\\/Disassembly/p'");
    assert_contains(text, "[Verified Entry Point]\n  # {method} {0x00007f0424400ca8} 'kCatch' ");
    assert_contains(text, "0x00007f044bec7ea1:   jae     0x00007f044bec7efb\n");
    assert_contains(output_of("jitdis filter " LOG " | tr -s ' '"),
                    "call 0x00007f044b9d15e0 ; ImmutableOopMap {rbp=Oop }\n"
                    " ;*iaload {reexecute=0 rethrow=0 return_oop=0}\n"
                    " ; - Kernels::kCatch@4 (line 33)\n ; {runtime_call UncommonTrapBlob}\n");
    /* A label, a header line, more of a comment, or an instruction in JITWatch's alphabet. */
    regex_t shape;
    REQUIRE(!regcomp(&shape, "^ *(\\[|#|;|0x[0-9a-f]{16}: +[][a-z0-9 :_()+*$,%-]+(;.*)?$)",
                     REG_EXTENDED));
    for (char *line; (line = next_line(&text));)
        if (regexec(&shape, line, 0, NULL, 0))
            FAIL("%s", line);
    regfree(&shape);

    text = output_of("sed \"s/'/\\\\&apos;/g; 1s/.*/<hotspot_log>/\" " LOG " | jitdis filter");
    assert_contains(text, "{oop(a &apos;java/lang/ArithmeticException&apos;{");
    assert_lacks(text, "'");
}

/* The writer goes on only once the reader has seen what came before, so a delay is a deadlock. */
static void it_is_live(void **state)
{
    struct run got = run("mkfifo seen && { echo Hello; cat seen; sed '/^\\[\\/Mach/q' " LOG
                         "; cat seen; } | timeout 20 jitdis filter | "
                         "{ grep -m1 Hello; : >seen; grep -m1 '/Disassembly'; : >seen; }");
    assert_string_equal(got.out, "Hello\n[/Disassembly]\n");
}

static void inputs_are_never_overwritten(void **state)
{
    output_of("mkdir a b && cp " LOG
              " a/x.log && echo other >b/x.log && gzip -c a/x.log >a/y.log.gz");
    assert_contains(run("jitdis filter -d out/new a/x.log a/y.log.gz").err,
                    "y.log: 2 blocks decoded");
    assert_string_equal(output_of("cat out/new/x.log"), output_of("jitdis filter " LOG));
    static const char *const misuses[] = {"-d a a/x.log", "-o a/x.log a/x.log",
                                          "-d out/new a/x.log b/x.log", "-d out <a/x.log"};
    for (size_t i = 0; i < JD_COUNT(misuses); i++)
        assert_int_equal(run("jitdis filter %s", misuses[i]).status, 2);
    output_of("cmp a/x.log " LOG " && cmp out/new/x.log out/new/y.log");
}

static void a_copy_has_no_colours_unless_asked(void **state)
{
    static const struct {
        const char *options;
        bool has_colours;
    } rows[] = {{"", false}, {"--color always", true}};
    write_file("block.cfg", BLOCK, strlen(BLOCK));
    for (size_t i = 0; i < JD_COUNT(rows); i++) {
        output_of(
            "NO_COLOR= TERM=xterm script -qec 'jitdis filter %s -d copies block.cfg' /dev/null",
            rows[i].options);
        assert_int_equal(!!strchr(output_of("cat copies/block.cfg"), '\x1b'), rows[i].has_colours);
    }
}

static void a_real_jvm_is_read(void **state)
{
    static const char program[] =
        "public class Demo {\n"
        "  static long peek(sun.misc.Unsafe u, long at) { return u.getLong(at) * 1000003; }\n"
        "  public static void main(String[] a) throws Exception {\n"
        "    var f = sun.misc.Unsafe.class.getDeclaredField(\"theUnsafe\");\n"
        "    f.setAccessible(true);\n"
        "    var u = (sun.misc.Unsafe) f.get(null);\n"
        "    long at = u.allocateMemory(8);\n"
        "    for (int i = 0; i < 30000; i++) peek(u, at);\n"
        "    peek(u, 24);\n"
        "  }\n}\n";
    write_file("Demo.java", program, sizeof program - 1);
    output_of("javac Demo.java 2>&1");
    /* An installed plug-in would take the place of the hex. */
    struct run java =
        run("java -Xbatch -XX:-TieredCompilation -XX:-CreateCoredumpOnCrash "
            "-XX:ErrorFile=crash.log -XX:CompileCommand=dontinline,Demo::peek "
            "-XX:CompileCommand=print,Demo::peek Demo >out.log; grep -q MachCode out.log");
    if (java.status == 0)
        assert_contains(output_of("jitdis filter out.log"), "0xf4243");
    char *text = output_of("jitdis crash.log");
    assert_contains(text, "= 0x18, the fault address");
    assert_contains(text, "Demo::peek(Lsun/misc/Unsafe;J)J  c2");
}

TEST_MAIN(TEST(every_other_byte_stays), TEST(a_hex_code_file_is_replaced_amid_its_line),
          TEST(another_threads_lines_are_kept), TEST(lines_have_the_shapes_that_tools_parse),
          TEST(it_is_live), TEST(inputs_are_never_overwritten),
          TEST(a_copy_has_no_colours_unless_asked), TEST(a_real_jvm_is_read))
