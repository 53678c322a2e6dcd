/* Real core files, written by gdb and by QEMU, of programs that generate code. */
#include "support.h"

/* Its code takes the address of puts, and then loads from its argument plus 8. */
static const char jit[] =
    "#include <stdio.h>\n#include <string.h>\n#include <sys/mman.h>\n"
    "long second(long *p);\n"
    "int main(int count, char **words) {\n"
    "  unsigned char code[] = {0x48, 0xb8, 0, 0, 0, 0, 0, 0, 0, 0, 0x48, 0x8b, 0x47, 8, 0xc3};\n"
    "  void *callee = puts, *page = mmap(0, 4096, 7, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);\n"
    "  memcpy(code + 2, &callee, 8);\n  memcpy(page, code, sizeof code);\n"
    "  long (*volatile run)(long *) = count == 1 ? page : count == 2 ? second : (void *)0x1000;\n"
    "  return run((long *)16);\n}\n";

static void make_library(int index)
{
    output_of("echo 'long second(long *p) { return p[%d]; }' | cc -O1 -shared -Wl,--build-id -x c "
              "- -o libsecond.so",
              index);
}

static void make_core(const char *arguments)
{
#ifndef __x86_64__
    skip();
#endif
    write_file("jit.c", jit, strlen(jit));
    make_library(1);
    output_of("cc -O1 -w jit.c $PWD/libsecond.so -o jit && gdb -q -batch -ex 'run %s' -ex 'gcore "
              "a.core' ./jit 2>&1",
              arguments);
}

static void generated_code_is_explained(void **state)
{
    make_core("");
    char *text = output_of("jitdis a.core");
    assert_contains(text, "SIGSEGV (SEGV_MAPERR) at pc 0x");
    assert_contains(text, "  instruction  mov rax, qword ptr [rdi + 0x8]\n");
    assert_contains(text, "  accesses     rdi + 0x8 = 0x18, the fault address\n");
    assert_contains(text, "puts");
    assert_string_equal(text, output_of("zstd -c a.core | jitdis"));

    json_t *crash = json_object_get(
        json_array_get(json_lines(output_of("jitdis --format json a.core")), 0), "crash");
    unsigned long long start = number_of(crash, "pc") - 10;
    assert_contains(output_of("echo '%llx f my_loop' >a.map && jitdis --map a.map a.core", start),
                    "my_loop+0xa in generated code");
}

static void native_code_comes_only_from_the_same_build(void **state)
{
    make_core("native");
    assert_contains(output_of("jitdis a.core"), "  in           second+0x0 in ");
    make_library(2);
    struct run got = run("jitdis a.core");
    assert_int_equal(got.status, 1);
    assert_contains(got.err, "lacks the same build of");
}

static void what_has_no_code_is_told(void **state)
{
    make_core("wild jump");
    assert_contains(run("jitdis a.core").err, "at pc 0x1000: nothing is mapped there");
    assert_contains(run("head -c 3000 a.core | jitdis").err, "cut off");
}

static void aarch64_is_read_too(void **state)
{
    /* It maps a page, stores "ldr x0, [x1, #8]" in it, and jumps there. */
    static const char source[] = ".globl _start\n_start: mov x0, 0; mov x1, 4096; mov x2, 7\n"
                                 "mov x3, 0x22; mov x4, -1; mov x5, 0; mov x8, 222; svc 0\n"
                                 "ldr w2, =0xf9400420; str w2, [x0]; mov x1, 16; br x0\n";
    write_file("a.s", source, strlen(source));
    output_of("clang -target aarch64-linux-gnu -nostdlib -static -fuse-ld=lld a.s -o a");
    run("ulimit -c 50000; qemu-aarch64-static -s 131072 ./a");
    char *text = output_of("jitdis qemu_a_*.core");
    assert_contains(text, "SIGSEGV at pc 0x");
    assert_contains(text, "  instruction  ldr x0, [x1, #0x8]\n");
    assert_contains(text, "  accesses     x1 + 0x8 = 0x18\n");
}

TEST_MAIN(TEST(generated_code_is_explained), TEST(native_code_comes_only_from_the_same_build),
          TEST(what_has_no_code_is_told), TEST(aarch64_is_read_too))
