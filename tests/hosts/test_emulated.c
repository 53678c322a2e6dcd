/* A cross build under an emulator: its plug-ins in that CPU's JVM, and its output beside that of
 * this machine's own build. */
#include "support.h"

#ifndef EMULATOR
#define EMULATOR ""
#define TARGET_ROOT ""
#endif

#define JAVA                                                                                       \
    "LD_LIBRARY_PATH=\"$BUILD\" " EMULATOR " " TARGET_ROOT                                         \
    "/usr/lib/jvm/java-17-openjdk-*/bin/java "                                                     \
    "-Xshare:off -Xbatch -XX:+UseSerialGC -XX:CompileCommand=compileonly,Loop::* "

static void compile_loop(void)
{
    static const char loop[] =
        "public class Loop { static int step(int x) { return x * 12347 + 1; }\n"
        "    public static void main(String[] a) { int x = 0;\n"
        "        for (int i = 0; i < 20000; i++) x = step(x); } }\n";
    write_file("Loop.java", loop, strlen(loop));
    output_of("javac Loop.java");
}

static void the_jvm_decodes_with_our_hsdis(void **state)
{
    compile_loop();
    const char *log = output_of(JAVA "-XX:CompileCommand=print,Loop::step Loop");
    assert_contains(log, "[Disassembly]");
    assert_lacks(log, "[MachCode]");
    assert_contains(log, "0x303b");
}

static void the_agent_writes_the_jvms_code(void **state)
{
    compile_loop();
    output_of(JAVA "-agentpath:\"$BUILD\"/libjitdis-jvmti.so Loop");
    const char *listing = output_of("jitdis jit-*.dump -m Loop::step");
    assert_contains(listing, "Loop::step(I)I  c2");
    assert_contains(listing, "0x303b");
    assert_contains(listing, "Loop.java:1");
}

static void the_output_is_that_of_this_machines_build(void **state)
{
    if (run("test -x \"$SOURCE\"/build/jitdis").status)
        skip();
    char *files =
        output_of("find \"$SOURCE\"/examples \"$SOURCE\"/tests/data %s -type f -size -300k "
                  "-regextype posix-extended -regex '.*[.](dump|log|cfg|o|txt)(.zst)?' | sort",
                  has_corpus() ? "\"$CORPUS\"" : "");
    assert_true(count_of(files, "\n") > 4);
    size_t index = 0;
    for (char *file; (file = next_line(&files)); index++) {
        const char *options = index % 2 ? "--format json" : "--bytes --arrows";
        struct run emulated = run("jitdis '%s' %s", file, options);
        struct run native = run("\"$SOURCE\"/build/jitdis '%s' %s", file, options);
        if (emulated.status != native.status || strcmp(emulated.out, native.out) != 0)
            FAIL("%s %s", file, options);
    }
}

TEST_MAIN_IF(*EMULATOR, TEST(the_jvm_decodes_with_our_hsdis), TEST(the_agent_writes_the_jvms_code),
             TEST(the_output_is_that_of_this_machines_build))
