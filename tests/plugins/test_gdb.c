/* The gdb command, on a program that stops in code of its own making, and on its core file. */
#include "support.h"

static const char jit[] =
    "#include <string.h>\n#include <sys/mman.h>\n"
    "void helper(void) {}\n"
    "int main(void) {\n"
    "    char *page = mmap(0, 8192, 7, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);\n"
    "    void (*callee)(void) = helper; double constant = 1.75;\n"
    /* push rbx; movsd xmm0, [page + 4096]; mov ebx, 3; L1: movabs rax, helper; call rax;
     * dec ebx; jne L1; ud2 */
    "    memcpy(page, \"\\x53\\xf2\\x0f\\x10\\x05\\xf7\\x0f\\0\\0\\xbb\\3\\0\\0\\0\\x48\\xb8"
    "--------\\xff\\xd0\\xff\\xcb\\x75\\xf0\\x0f\\x0b\", 32);\n"
    "    memcpy(page + 16, &callee, 8); memcpy(page + 4096, &constant, 8);\n"
    "    ((void (*)(void))page)();\n}\n";

#define GDB "gdb -nx -batch -iex 'set debuginfod enabled off' -x \"$BUILD\"/jitdis-gdb.py "

static void assert_explained(const char *listing)
{
    static const char *const parts[] = {"push    rbx", "1.75", "; helper", "jne     L1", "L1:"};
    for (size_t i = 0; i < JD_COUNT(parts); i++)
        assert_contains(listing, parts[i]);
    const char *marked = strstr(listing, "\n=>");
    REQUIRE(marked && strstr(marked, "ud2") < strchr(marked + 1, '\n'));
}

static void code_that_gdb_cannot_list_is_listed(void **state)
{
    write_file("jit.c", jit, strlen(jit));
    output_of("cc jit.c -o jit");
    struct run live = run(GDB "-ex run -ex disassemble -ex jitdis -ex 'gcore core' ./jit");
    assert_contains(live.err, "No function contains");
    assert_explained(live.out);
    assert_explained(output_of(GDB "-ex jitdis ./jit core"));
    assert_explained(output_of(GDB "-ex 'jitdis $pc - 30, 32' ./jit core"));
    assert_contains(run(GDB "-ex 'jitdis 16' ./jit core").err, "0x10 cannot be read");
}

/* gdb cannot load a library that needs a sanitizer's run-time library first. */
#if defined __x86_64__ && !defined __SANITIZE_ADDRESS__ && !defined __SANITIZE_THREAD__
#define CAN_LOAD true
#else
#define CAN_LOAD false
#endif

TEST_MAIN_IF(CAN_LOAD, TEST(code_that_gdb_cannot_list_is_listed))
