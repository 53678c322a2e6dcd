/* Crash files and kernel oopses. The encodings are llvm-mc's. */
#include "support.h"

#define FILE_OF_JDK_8 "$SOURCE/tests/data/hs_err-jdk8.log"

static struct run show(const char *text)
{
    write_file("hs_err.log", text, strlen(text));
    return run("jitdis hs_err.log");
}

static void the_answer_comes_first(void **state)
{
    char *text = output_of("jitdis " FILE_OF_JDK_8);
    assert_ptr_equal(
        text, strstr(text, "SIGSEGV (SEGV_MAPERR) at pc 0x7fcb5107d4e7, fault address 0x0\n"));
    assert_contains(text, "  registers    r10 = 0x0, rdx = 0x783db4a474a6f850\n"
                          "  accesses     r10 = 0x0, the fault address\n");
    assert_contains(text, "  0x7fcb5107d4e4  xor     rdx, r11\n"
                          "=>0x7fcb5107d4e7  mov     qword ptr [r10], rdx");
    json_t *method =
        json_array_get(json_lines(output_of("jitdis --format json " FILE_OF_JDK_8)), 0);
    assert_string_equal(text_of(method, "name"), "Crash::poke");
    assert_string_equal(text_of(json_object_get(method, "crash"), "pc"), "0x7fcb5107d4e7");
    assert_string_equal(text_of(json_object_get(method, "crash"), "text"),
                        "mov qword ptr [r10], rdx");
    assert_contains(output_of("jitdis --syntax att " FILE_OF_JDK_8),
                    "r10 = 0x0, the fault address");
    assert_string_equal(
        text, output_of("sed 's/^/12:00:01 web | /; G' " FILE_OF_JDK_8 " | tr -s ' ' | jitdis"));
}

static void registers_give_the_address(void **state)
{
    static const struct {
        const char *platform, *code, *registers, *want;
    } rows[] = {
        {"linux-amd64", "42 8b 44 8e f0", "RSI=0x1000, R9 =0x4", "rsi + 4*r9 - 0x10 = 0x1000, the"},
        {"linux-amd64", "8b 05 10 00 00 00", "RAX=0x1", "rip + 0x10 = 0x100016, not the"},
        {"windows-x86", "8b 41 08", "ECX=0xfffffffc", "ecx + 0x8 = 0x4,"},
        {"linux-aarch64", "b862d820", "R1=0x1004\nR2=0xffffffff", "= 0x1000, the"},
        {"bsd-aarch64", "f85f83a0", "fp=0x1008", "x29 - 0x8 = 0x1000, the"},
        {"windows-aarch64", "20 84 40 f8", "X1 =0x1000", "x1 = 0x1000, the"},
        {"linux-arm", "e7910102", "r1  = 0xff0\nr2  = 0x4", "= 0x1000, the"},
        {"linux-arm", "bf006848", "r1  = 0xffc\ncpsr = 0x60000030", "r1 + 0x4 = 0x1000, the"},
        {"linux-ppc64le", "7d23202a", "r3 =0xff0  r4 =0x10", "r3 + r4 = 0x1000, the"},
        {"aix-ppc64", "e923fff8", "r3 =0x1008", "r3 - 8 = 0x1000, the"},
        {"linux-s390x", "58123100", "r2  = 0x1000  r3  = 0x8", "= 0x1108, on the page"},
        {"linux-riscv64", "03 35 84 ff", "x8(s0)  =0x1008", "s0 - 0x8 = 0x1000, the"},
        {"linux-loongarch64", "28c020a4", "A1=0xff8", "= 0x1000, the"},
    };
    for (size_t i = 0; i < JD_COUNT(rows); i++) {
        struct run got = show(format(
            "#  SIGSEGV (0xb) at pc=0x00100000, pid=1\n# Java VM: Server VM (mixed mode, %s)\n"
            "siginfo: si_signo=11, si_code=1 (SEGV_MAPERR), si_addr=0x1000\nRegisters:\n%s\n\n"
            "Instructions: (pc=0x00100000)\n0x00100000:   %s\n",
            rows[i].platform, rows[i].registers, rows[i].code));
        if (!strstr(got.out, rows[i].want))
            FAIL("%s, %s: %s%s", rows[i].platform, rows[i].code, got.err, got.out);
    }
}

/* From its first byte, this window reads as one long instruction that swallows the pc. */
static void x86_is_resynchronised_backwards(void **state)
{
    struct run got = show("# Java VM: (linux-amd64)\nInstructions: (pc=0x0000000000001006)\n"
                          "0x0000000000001000:   48 b8 55 48 89 e5 8b 00 c3 90 90 90\n");
    assert_contains(got.out, "=>0x1006  mov     eax, dword ptr [rax]");
    assert_lacks(got.out, "(bad)");
}

static void unreadable_bytes_are_not_decoded(void **state)
{
    static const char start[] = "# Java VM: (linux-amd64)\nInstructions: (pc=0x0000000000001004)\n";
    struct run got = show(format("%s0x0000000000001000:   ?? ?? ?? ?? ?? ??\n", start));
    assert_int_equal(got.status, 1);
    assert_contains(got.err, "unreadable");
    got = show(format("%s0x0000000000001000:   ?? ?? ?? ?? 8b 00 ?? ??\n", start));
    assert_contains(got.out, "instruction  mov eax, dword ptr [rax]");
    assert_lacks(got.out, "add ");
    assert_contains(show(format("%s0x0000000000001000:   90 90", start)).err, "no bytes");
}

static void an_oops_is_a_crash_too(void **state)
{
    struct run got = show("[ 1.5] BUG: unable to handle page fault for address: 0000000000000018\n"
                          "[ 1.6] RIP: 0010:demo_read+0x4/0x10\n"
                          "[ 1.7] Code: 55 48 89 e5 <48> 8b 47 08 5d c3\n"
                          "[ 1.8] RDX: 0000000000000004 RDI: 0000000000000010\n");
    assert_contains(got.out, "rdi + 0x8 = 0x18, the fault address");
    assert_contains(got.out, "demo_read  x86-64");
    got = show(
        "Unable to handle kernel NULL pointer dereference at virtual address 0000000000000008\n"
        "pstate: 60400005 (nZCv daif)\npc : demo_read+0x4/0x10\n"
        "x2 : 0000000000000007 x1 : 0000000000000001 x0 : 0000000000000000\n"
        "Code: d503201f (f9400400) \n");
    assert_contains(got.out, "x0 + 0x8 = 0x8, the fault address");
}

TEST_MAIN(TEST(the_answer_comes_first), TEST(registers_give_the_address),
          TEST(x86_is_resynchronised_backwards), TEST(unreadable_bytes_are_not_decoded),
          TEST(an_oops_is_a_crash_too))
