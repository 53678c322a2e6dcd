/* The plug-in inside a real JVM: the one in JAVA_HOME, or else on the PATH. */
#include <stdio.h>
#include <stdlib.h>

#include "jdk_copy.h"
#include "support.h"

#define JAVA "jdk/bin/java -XX:+UnlockDiagnosticVMOptions"
/* A file of its own, so that nothing else lands amid a line. */
#define TO_LOG "-XX:+LogVMOutput -XX:LogFile=vm.log -XX:-DisplayVMOutput"

struct totals {
    size_t methods, by_c1, by_c2, instructions, branches, patch_sites;
};

/* By offset in the method. */
enum {
    IS_INSTRUCTION = 1,
    IS_TARGET = 2,
};

struct method {
    const char *title;
    uint64_t start, end, last; /* the first two as the JVM states them */
    uint8_t *marks;
};

static void set_up(void)
{
    static bool is_done;
    if (!is_done) {
        copy_jdk("jdk");
        output_of("jitdis hsdis install --java-home jdk");
    }
    is_done = true;
}

static void finish_method(const struct method *method, struct totals *totals)
{
    if (!method->marks)
        return;
    if (!(method->marks[0] & IS_INSTRUCTION) || method->end - method->last > 16)
        FAIL("%s: the listing does not cover it", method->title);
    for (uint64_t offset = 0; offset < method->end - method->start; offset++)
        if (method->marks[offset] == IS_TARGET)
            FAIL("%s: no instruction is listed at %#lx", method->title, method->start + offset);
    totals->methods++;
    totals->by_c1 += strstr(method->title, "(c1)") != NULL;
    totals->by_c2 += strstr(method->title, "(c2)") != NULL;
}

static void note_target(struct method *method, const char *text, struct totals *totals)
{
    uint64_t offset = strtoull(text, NULL, 16) - method->start;
    if (offset < method->end - method->start) {
        method->marks[offset] |= IS_TARGET;
        totals->branches++;
    }
}

static void read_instruction(struct method *method, uint64_t address, const char *text,
                             struct totals *totals)
{
    if (address < method->start || address >= method->end)
        return;
    if (!method->marks)
        method->marks = allocate(method->end - method->start);
    if (address == method->start) /* JDK 8 lists a method once for each of the two flags */
        method->last = 0;
    if (address <= method->last || strstr(text, "(bad)") == text)
        FAIL("%s: %#lx: %s", method->title, address, text);
    method->last = address;
    /* Nothing but C1's patch sites is data here. */
    if (text[0] == 'd' && text[2] == ' ') {
        assert_contains(text, " patch ");
        totals->patch_sites += strstr(text, "patch record") != NULL;
        return;
    }
    method->marks[address - method->start] |= IS_INSTRUCTION;
    totals->instructions++;
    if (text[0] == 'j' || strstr(text, "call") == text)
        note_target(method, text + strcspn(text, " "), totals);
    /* The JVM's own word for where an instruction starts. */
    const char *handler = strstr(text, "dispatches to ");
    if (handler)
        note_target(method, handler + strlen("dispatches to "), totals);
}

static struct totals check_listing(char *log)
{
    struct totals totals = {0};
    struct method method = {.title = ""};
    for (char *line, *rest; (line = next_line(&log));) {
        if (strstr(line, "Compiled method (") == line) {
            finish_method(&method, &totals);
            method = (struct method){.title = line};
        } else if (strstr(line, " main code ") == line || strstr(line, " stub code ") == line) {
            uint64_t start = strtoull(line + strcspn(line, "[") + 1, &rest, 16);
            method.start = method.start ? method.start : start;
            method.end = strtoull(rest + 1, NULL, 16);
        } else if (strncmp(line, "  0x", 4) == 0) {
            uint64_t address = strtoull(line, &rest, 16);
            if (*rest == ':')
                read_instruction(&method, address, rest + strspn(rest, ": "), &totals);
        }
    }
    finish_method(&method, &totals);
    printf("%zu methods (C1 %zu, C2 %zu), %zu instructions, %zu branches, %zu patch sites\n",
           totals.methods, totals.by_c1, totals.by_c2, totals.instructions, totals.branches,
           totals.patch_sites);
    return totals;
}

static void no_branch_misses_a_listed_instruction(void **state)
{
    set_up();
    output_of("jdk/bin/java -cp jdk/lib/tools.jar -XX:+UnlockDiagnosticVMOptions "
              "-XX:+PrintAssembly -XX:+PrintNMethods " TO_LOG
              " -Xbatch -XX:Tier3InvocationThreshold=10 "
              "-XX:Tier0InvokeNotifyFreqLog=3 -XX:Tier4InvocationThreshold=2000 "
              "com.sun.tools.javac.Main -d . \"$SOURCE/tests/data/hsdis/Crash.java\"");
    struct totals totals = check_listing((char *)read_file("vm.log").at);
    /* That makes some 2900 methods on JDK 17, and 1700 on JDK 8. */
    assert_true(totals.methods >= 1500 && totals.by_c1 >= 1000 && totals.by_c2 >= 20);
    assert_true(totals.branches >= 20000 && totals.patch_sites >= 200);
}

/* These are printed while the JVM starts, on whichever thread needs them. */
static void stubs_and_the_interpreter_are_listed_and_named(void **state)
{
    set_up();
    output_of(JAVA " -XX:+PrintInterpreter -XX:+PrintStubCode -XX:+PrintSignatureHandlers -Xss256k "
                   "-XX:PrintAssemblyOptions=intel " TO_LOG " -version");
    char *log = (char *)read_file("vm.log").at;
    assert_true(count_of(log, " qword ptr [") > 1000);
    assert_contains(log, "jmp    Stub::");
    assert_lacks(log, "[MachCode]");
}

static void a_crash_report_has_our_listing(void **state)
{
    set_up();
    if (!strstr(output_of(JAVA " -XX:+PrintFlagsFinal -version"), "ErrorLogPrintCodeLimit"))
        skip(); /* this JVM lists no methods there */
    output_of("jdk/bin/javac -d . \"$SOURCE/tests/data/hsdis/Crash.java\"");
    struct run crash = run("jdk/bin/java -Xbatch -XX:CompileCommand=dontinline,Crash::poke "
                           "-XX:-CreateCoredumpOnCrash -XX:ErrorFile=hs_err.log Crash");
    assert_int_not_equal(crash.status, 0);
    char *report = (char *)read_file("hs_err.log").at;
    assert_contains(report, "Crash.poke(JJ)J");
    assert_contains(report, "\nEND.\n");
    assert_lacks(report, "error occurred during error reporting");
    assert_lacks(report, "[MachCode]");
    assert_contains(report, "movabsq $-0x61c8864680b583eb,"); /* the constant in poke() */

    const char *pc = strstr(report, "at pc=0x");
    REQUIRE(pc);
    const char *line = strstr(report, format("\n  %.18s: ", pc + strlen("at pc=")));
    REQUIRE(line);
    assert_contains(format("%.32s", line), " movq ");
}

TEST_MAIN_IF(HSDIS_ARCH == JITDIS_ARCH_X86_64 && JVM_CAN_LOAD_PLUGINS,
             TEST(no_branch_misses_a_listed_instruction),
             TEST(stubs_and_the_interpreter_are_listed_and_named),
             TEST(a_crash_report_has_our_listing))
