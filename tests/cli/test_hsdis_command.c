/* "jitdis hsdis", on a copy of a real JDK. */
#include <stdlib.h>
#include <unistd.h>

#include "jdk_copy.h"
#include "support.h"

#define HSDIS(action) "jitdis hsdis " action " --java-home \"$JDK\""
#define COMPILE "cc -shared -fPIC -I\"$SOURCE/plugins/hsdis/include\" -o "
#define FOREIGN(place, flags) COMPILE place " -x c \"$SOURCE/tests/data/hsdis/faulty.c.in\" " flags
#define OURS "\"$BUILD/" HSDIS_FILE "\""
#define FIRST "\"$LIB/server/lib" HSDIS_FILE "\""
#define SECOND "\"$LIB/server/" HSDIS_FILE "\""
#define THIRD "\"$LIB/" HSDIS_FILE "\""
/* Sets e_machine. dd does not bear a preloaded sanitizer. */
#define MAKE_AARCH64(file) "printf '\\267' | LD_PRELOAD= dd of=" file " bs=1 seek=18 conv=notrunc"

/* An empty JDK in $JDK, under a name that a shell or glob would trip over. */
static void set_up(void)
{
    if (!getenv("LIB")) {
        setenv("LIB", copy_jdk("a jdk[1]"), 1);
        setenv("JDK", "a jdk[1]", 1);
        unsetenv("LD_LIBRARY_PATH");
    }
    output_of("chmod u+w \"$LIB\"; find \"$JDK\" -name '*hsdis*' -delete");
}

static void expect(const char *command, int status, const char *words)
{
    struct run result = run("%s", command);
    if (result.status != status || !strstr(format("%s%s", result.out, result.err), words))
        FAIL("%s: status %d, without \"%s\":\n%s%s", command, result.status, words, result.out,
             result.err);
}

static char *files_in_jdk(void)
{
    return output_of("find \"$JDK\" \\( -name '*hsdis*' -o -name '.jitdis*' \\) -exec cksum {} + | "
                     "sort");
}

static void remove_undoes_install(void **state)
{
    set_up();
    expect(HSDIS("check"), 1, "cannot disassemble");
    expect("umask 077; " HSDIS("install"), 0, "Installed");
    expect("cmp " OURS " " THIRD " && stat -c %a " THIRD, 0, "644");
    expect(HSDIS("check"), 0, "it is the plug-in of jitdis");
    expect(HSDIS("install"), 0, "already installed");
    expect(HSDIS("remove"), 0, "Removed");
    assert_string_equal(files_in_jdk(), "");
    expect(HSDIS("remove"), 0, "not installed");
}

static void an_older_one_of_ours_is_replaced(void **state)
{
    set_up();
    output_of("cp " OURS " " FIRST " && echo older >>" FIRST);
    expect(HSDIS("install"), 0, "Installed");
    assert_int_equal(count_of(files_in_jdk(), "\n"), 1);
    output_of("cmp " OURS " " THIRD);
}

static void other_plugins_are_kept(void **state)
{
    set_up();
    output_of(FOREIGN(SECOND, "") " && echo damaged >" THIRD);
    char *before = files_in_jdk();
    expect(HSDIS("install"), 2, "--force");
    expect(HSDIS("remove"), 0, "left as it is");
    assert_string_equal(files_in_jdk(), before);

    expect(HSDIS("install --force"), 0, "Kept the other plug-in");
    expect(HSDIS("check"), 0, "it is the plug-in of jitdis");
    expect(HSDIS("remove"), 0, "back");
    assert_string_equal(files_in_jdk(), before);

    /* What was kept earlier is not overwritten either. */
    output_of("echo earlier >" THIRD ".before-jitdis");
    before = files_in_jdk();
    expect(HSDIS("install --force"), 2, "nothing was installed");
    assert_string_equal(files_in_jdk(), before);
}

static void a_plugin_that_does_not_load_is_taken_out_again(void **state)
{
    set_up();
    output_of("mkdir broken && cp \"$BUILD/jitdis\" " OURS
              " broken && " MAKE_AARCH64("broken/" HSDIS_FILE) " && echo theirs >" THIRD);
    char *before = files_in_jdk();
    /* A good one on the path must not pass for it. */
    expect("LD_LIBRARY_PATH=$BUILD broken/" HSDIS("install --force"), 2, "did not load");
    assert_string_equal(files_in_jdk(), before);
}

static void an_installed_command_finds_its_plugin(void **state)
{
    set_up();
    output_of("mkdir -p usr/bin usr/lib64/jitdis && cp \"$BUILD/jitdis\" usr/bin");
    expect("usr/bin/" HSDIS("install"), 2, "usr/lib/jitdis");
    output_of("cp " OURS " usr/lib64/jitdis");
    expect("usr/bin/" HSDIS("install"), 0, "Installed");
}

static void a_read_only_jdk_gets_a_line_that_works(void **state)
{
    set_up();
    output_of("mkdir \"it's here\" && cp \"$BUILD/jitdis\" " OURS
              " \"it's here\"; chmod a-w \"$LIB\"");
    const char *as_user =
        geteuid() == 0 ? "setpriv --bounding-set=-dac_override --inh-caps=-all" : "";
    char *lines = output_of("%s \"./it's here\"/" HSDIS("install"), as_user);
    assert_string_equal(files_in_jdk(), "");
    expect(format("%s" HSDIS("check"), lines), 0, "it's here/" HSDIS_FILE " loads");

    output_of("chmod u+w \"$LIB\"; echo theirs >" THIRD "; chmod a-w \"$LIB\"");
    expect(format("%s " HSDIS("install --force"), as_user), 2, "the JVM prefers");
    output_of("chmod u+w \"$LIB\"");
}

static void the_jdk_is_found(void **state)
{
    static const struct {
        const char *command;
        int status;
        const char *words;
    } rows[] = {
        {"JAVA_HOME=/none " HSDIS("check"), 1, "jdk[1]/"},
        {"JAVA_HOME=$JDK jitdis hsdis check", 1, "jdk[1]/"},
        {"JAVA_HOME= PATH=$PWD/links:$PATH jitdis hsdis check", 1, "jdk[1]/"},
        {"JAVA_HOME= PATH=$PWD/shims:$PATH jitdis hsdis check", 1, "jdk[1]/"},
        {"JAVA_HOME= PATH=/none \"$BUILD/jitdis\" hsdis check", 2, "no java on the PATH"},
        {"JAVA_HOME=/none jitdis hsdis install", 2, "/none (from JAVA_HOME)"},
        {"jitdis hsdis check --java-home jdk8", 1, "jdk8/jre/lib/amd64/" HSDIS_FILE},
        {"jitdis hsdis install --java-home jdk8", 2, "cannot be started"},
        {"jitdis hsdis install --java-home arm", 2, "is for aarch64"},
        {"jitdis hsdis", 2, "install, check or remove"},
        {HSDIS("remove --force"), 2, "only with"},
    };
    set_up();
    output_of(
        "set -e; mkdir -p links shims jdk8/jre/lib/amd64/server arm/lib/server\n"
        "ln -s \"$PWD/$JDK/bin/java\" links\n"
        "printf '#!/bin/sh\\nexec \"$JDK/bin/java\" \"$@\"\\n' >shims/java; chmod +x shims/java\n"
        "touch jdk8/jre/lib/amd64/server/libjvm.so; cp " OURS
        " arm/lib/server/libjvm.so\n" MAKE_AARCH64("arm/lib/server/libjvm.so"));
    for (size_t i = 0; i < JD_COUNT(rows); i++)
        expect(rows[i].command, rows[i].status, rows[i].words);
}

/* Where the plug-in is harmless, the JVM itself says whether the verdict is right. */
static void check_explains_what_the_jvm_does(void **state)
{
    static const struct {
        const char *why, *set_up, *words;
        enum {
            AS_THE_JVM,
            FAILS
        } verdict;
    } rows[] = {
        {"someone else's", FOREIGN(THIRD, ""), "foreign2"},
        {"an earlier place wins", FOREIGN(FIRST, "") "; cp " OURS " " THIRD, "is not reached"},
        {"even if it is useless", FOREIGN(SECOND, "-DNO_ENTRY_POINT") "; cp " OURS " path",
         "neither entry point"},
        {"but not if it does not load", "echo text >" FIRST "; " FOREIGN(THIRD, ""), "foreign2"},
        {"on the path", FOREIGN("path/" HSDIS_FILE, ""), "wins: path/"},
        {"old entry point", FOREIGN(THIRD, "-DOLD_ENTRY_POINT"), "only the old entry point"},
        {"wrong CPU", FOREIGN(THIRD, "") "; " MAKE_AARCH64(THIRD), "built for aarch64"},
        {"wrong CPU on the path", "cp " OURS " path; " MAKE_AARCH64("path/" HSDIS_FILE),
         "built for aarch64"},
        {"missing library",
         "echo 'void from_library(void) {}' | " COMPILE
         "libgone.so -x c -; " FOREIGN(THIRD, "-DNEEDS_LIBRARY -L. -lgone") "; rm libgone.so",
         "needs the library libgone.so"},
        {"dangling link", "ln -s none " THIRD, "link to nothing"},
        {"no events", FOREIGN(THIRD, "-DSILENT"), "that is wrong"},
        {"crash", FOREIGN(THIRD, "-DCRASHES"), "it crashed", FAILS},
        {"exit", FOREIGN(THIRD, "-DEXITS"), "ended the process", FAILS},
    };
    for (size_t i = 0; i < JD_COUNT(rows); i++) {
        set_up();
        output_of("set -e; rm -rf path; mkdir path; %s", rows[i].set_up);
        bool works =
            rows[i].verdict == AS_THE_JVM &&
            strstr(output_of("LD_LIBRARY_PATH=path \"$JDK/bin/java\" "
                             "-XX:+UnlockDiagnosticVMOptions -XX:+PrintSignatureHandlers -version"),
                   "foreign2");
        struct run result = run("ulimit -c 0; LD_LIBRARY_PATH=path " HSDIS("check"));
        if (result.status != !works || !strstr(result.out, rows[i].words))
            FAIL("%s: status %d\n%s", rows[i].why, result.status, result.out);
    }
}

TEST_MAIN_IF(HSDIS_ARCH == JITDIS_ARCH_X86_64 && JVM_CAN_LOAD_PLUGINS, TEST(remove_undoes_install),
             TEST(an_older_one_of_ours_is_replaced), TEST(other_plugins_are_kept),
             TEST(a_plugin_that_does_not_load_is_taken_out_again),
             TEST(an_installed_command_finds_its_plugin),
             TEST(a_read_only_jdk_gets_a_line_that_works), TEST(the_jdk_is_found),
             TEST(check_explains_what_the_jvm_does))
