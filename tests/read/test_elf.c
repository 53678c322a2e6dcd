/* The ELF reader, on what clang and lld make. */
#include <stdlib.h>

#include "support.h"

static const char program[] =
    "int outside(const char *);\n"
    "static __attribute__((noinline)) int helper(int x) { return outside(\"a string\") + x; }\n"
    "double scale(double x) { return x * 1.75; }\n"
    "int entry(int x)\n"
    "{\n"
    "    int y = helper(x);\n"
    "    return y * helper(y);\n"
    "}\n"
    "int other_name(int) __attribute__((alias(\"entry\")));\n"
    "int mangled(void) __asm__(\"_ZN5space1fEv\");\n"
    "int mangled(void) { return 1; }\n";

static void compile(const char *target, const char *flags)
{
    write_file("a.c", program, strlen(program));
    output_of("clang --target=%s-linux-gnu -O1 -g -fPIC %s -c a.c && ld.lld -shared a.o -o a.so",
              target, flags);
}

static void every_isa_is_read_with_names_and_lines(void **state)
{
    static const char *const rows[][2] = {
        {"x86_64", "x86-64"},       {"i686", "x86"},       {"aarch64", "aarch64"},
        {"armv7a", "arm"},          {"thumbv7a", "thumb"}, {"riscv64", "riscv64"},
        {"powerpc64le", "ppc64le"}, {"s390x", "s390x"},    {"loongarch64", "loongarch64"},
    };
    for (size_t i = 0; i < JD_COUNT(rows); i++) {
        compile(rows[i][0], strcmp(rows[i][1], "thumb") == 0 ? "-mthumb -ffunction-sections"
                                                             : "-ffunction-sections");
        for (int is_linked = 0; is_linked < 2; is_linked++) {
            const char *listing =
                output_of("jitdis -m entry -m 'space::*' %s", is_linked ? "a.so" : "a.o");

            assert_contains(listing, format("entry  %s  ", rows[i][1]));
            assert_contains(listing, "space::f()  ");
            assert_contains(listing, "; also named other_name\n");
            /* libdw applies LoongArch's relocations only from 0.189 on. */
            if (is_linked || strcmp(rows[i][1], "loongarch64") != 0)
                assert_contains(listing, "a.c:7\n");
            assert_contains(listing, "helper");
            assert_lacks(listing, "(bad)");
        }
    }
}

static void references_are_shown_by_name_and_value(void **state)
{
    compile("x86_64", "");
    const char *object = output_of("jitdis a.o"), *library = output_of("jitdis a.so");
    assert_contains(object, "; outside\n");
    assert_contains(object, "; .L.str; \"a string\"\n");
    assert_contains(object, "= 1.75\n");
    assert_contains(library, "; outside@plt\n");
    assert_contains(library, "; outside@got\n");
    assert_contains(library, "; = 1.75\n");
    assert_int_equal(count_of(output_of("jitdis list -m other_name a.o"), "entry\n"), 1);
}

/* As llvm-size counts them. */
static void assert_every_byte_once(const char *path, const char *sections)
{
    const json_t *methods = json_lines(output_of("jitdis --format json %s", path));
    uint64_t total = 0, end = 0;
    for (size_t m = 0; m < json_array_size(methods); m++) {
        const json_t *items = json_object_get(json_array_get(methods, m), "items");
        for (size_t i = 0; i < json_array_size(items); i++) {
            const json_t *item = json_array_get(items, i);
            assert_true(number_of(item, "address") >= end ||
                        (i == 0 && !number_of(item, "address")));
            end = number_of(item, "address") + number_of(item, "size");
            total += number_of(item, "size");
        }
    }
    assert_int_equal(
        total,
        strtoull(output_of("llvm-size -A %s | awk '$1 ~ /^\\.(%s)$/ { n += $2 } END { print n }'",
                           path, sections),
                 NULL, 10));
}

static void bytes_outside_any_symbol_are_listed_too(void **state)
{
    static const char source[] =
        "inc %eax\n .type b,@function\n b: nop\n inner: ret\n .size b,2\n dec %eax\n"
        ".p2align 4\n .type a,@function\n a: ret\n .size a,1\n .p2align 4\n label: ret\n"
        ".section .ltext,\"ax\"\n neg %eax\n";
    write_file("a.s", source, strlen(source));
    output_of("llvm-mc -triple=x86_64 -filetype=obj a.s -o a.o");
    assert_string_equal(output_of("jitdis list a.o | awk '/^0x/ { printf \"%%s %%s, \", $5, $2 }'"),
                        ".text 2, b 2, .text+0x4 12, a 1, label 1, .ltext 2, ");
    assert_contains(output_of("jitdis a.o"), "; inner\n");
    assert_every_byte_once("a.o", "l?text");

    compile("x86_64", "");
    assert_every_byte_once("a.so", "text|plt");
    output_of("ld.lld -shared --eh-frame-hdr -s a.o -o stripped.so");
    assert_every_byte_once("stripped.so", "text|plt");
    assert_contains(output_of("jitdis list stripped.so"), ".text+0x");
}

static void archives_pipes_and_compressed_files_are_the_same(void **state)
{
    compile("x86_64", "-g0");
    const char *expected = output_of("jitdis a.o");
    assert_string_equal(output_of("cat a.o | jitdis"), expected);
    assert_string_equal(output_of("zstd -qf a.o && jitdis a.o.zst"), expected);
    assert_string_equal(
        output_of(
            "cp a.o a-long-name-for-a-member.o && llvm-ar rcs a.a a.c a.o a-long*.o && jitdis a.a"),
        output_of("jitdis a.o a.o"));
}

/* Small ones come through a window and large ones directly, and some lie across its edge. */
static void functions_of_any_size_have_their_own_bytes(void **state)
{
    uint64_t seed = 9;
    char *source = "";
    for (int i = 0; i < 100; i++) {
        unsigned size = 1 + (unsigned)(next_random(&seed) % (i % 8 ? 3000 : 30000));
        source = format("%sf%d: .fill %u, 1, %d; ret; .size f%d, .-f%d; .p2align 4, 0xcc\n", source,
                        i, size, 0x50 + i % 16, i, i);
    }
    write_file("f.s", source, strlen(source));
    output_of("llvm-mc -triple=x86_64 -filetype=obj f.s -o f.o && llvm-objcopy -O binary -j .text "
              "f.o f.bin && "
              "jitdis --format json f.o | grep -o '\"code\":\"[0-9a-f]*' | cut -c9- | xxd -r -p | "
              "cmp - f.bin");
}

static void sections_past_65000_have_their_names(void **state)
{
    output_of("seq 33000 | sed 's/.*/.section .text.&,\"ax\"; f&: call g&/' | "
              "llvm-mc -triple=x86_64 -filetype=obj -o many.o");
    assert_contains(output_of("jitdis -m f33000 many.o"), "; g33000\n");
}

static void a_damaged_or_foreign_file_is_named_as_such(void **state)
{
    compile("x86_64", "");
    static const struct {
        const char *command, *message;
        int status;
    } rows[] = {
        {"head -c 30 a.o", "ELF header is cut off", 2},
        {"head -c 300 a.o", "section headers should start at byte", 2},
        {"head -c -100 a.so", "segments are shown without names", 0},
        {"echo nop | llvm-mc -triple=mips -filetype=obj", "machine 8", 2},
        {"echo '.data; .byte 1' | llvm-mc -triple=x86_64 -filetype=obj", "no machine code", 1},
    };
    for (size_t i = 0; i < JD_COUNT(rows); i++) {
        struct run result = run("%s > bad && jitdis bad", rows[i].command);
        assert_contains(result.err, rows[i].message);
        assert_int_equal(result.status, rows[i].status);
    }
}

TEST_MAIN(TEST(every_isa_is_read_with_names_and_lines),
          TEST(references_are_shown_by_name_and_value),
          TEST(bytes_outside_any_symbol_are_listed_too),
          TEST(archives_pipes_and_compressed_files_are_the_same),
          TEST(functions_of_any_size_have_their_own_bytes),
          TEST(sections_past_65000_have_their_names),
          TEST(a_damaged_or_foreign_file_is_named_as_such))
