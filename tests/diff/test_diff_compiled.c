/* The differ on what clang and lld make, for every instruction set. */
#include "diffing.h"

static const char program[] = "#define APART __attribute__((noinline))\n"
                              "int counter, limits[40];\n"
                              "APART int twice(int x) { return 2 * x + counter; }\n"
                              "APART int thrice(int x) { return 3 * x + limits[7]; }\n"
                              "APART int say(const char *text) { return text[counter]; }\n"
                              "double scale(double x) { return x * FACTOR + 0.1; }\n"
                              "int greet(void) { return say(GREETING) + 1; }\n"
                              "int sum(int *a, int n)\n"
                              "{\n"
                              "    int total = 0x1234567;\n"
                              "    for (int i = 0; i < n; i++)\n"
                              "        total += a[i] > 9 ? CALLEE(a[i]) : thrice(i) ^ 5;\n"
                              "    return counter = total;\n"
                              "}\n"
                              "int pick(int x, int y)\n"
                              "{\n"
                              "    switch (x) {\n"
                              "    case 0: return y + 11;\n"
                              "    case 1: return y * y;\n"
                              "    case 2: return y ^ 77;\n"
                              "    case 3: return y << 3;\n"
                              "    case 4: return y >> 2;\n"
                              "    case 5: case SHARED: return y | 40;\n"
                              "    case 8: return -y;\n"
                              "    }\n"
                              "    return 0;\n"
                              "}\n";

static const char *const targets[] = {
    "x86_64-linux-gnu -fPIE",
    "i686-linux-gnu -fno-pic",
    "aarch64-linux-gnu -fPIE",
    "armv7a-linux-gnueabihf -fno-pic",
    "thumbv7a-linux-gnueabihf -fno-pic",
    "riscv64-linux-gnu -fno-pic -mcmodel=medany",
    "powerpc64le-linux-gnu -mcpu=pwr10",
    "s390x-linux-gnu -fPIE",
    "loongarch64-linux-gnu -fPIE",
};

#define USUAL "-DFACTOR=1.7 -DGREETING='\"good morning\"' -DCALLEE=twice -DSHARED=6"

/* Makes NAME.o, and NAME linked at `base`. */
static void build(const char *name, const char *target, const char *flags, const char *base)
{
    write_file("a.c", program, strlen(program));
    output_of("clang --target=%s -O1 -w " USUAL " %s -c a.c -o %s.o && "
              "ld.lld -e sum --image-base=%s %s.o -o %s",
              target, flags, name, base, name, name);
}

static void expect_same(const char *target, const char *files)
{
    struct run result = run("jitdis diff -u %s", files);
    if (result.status != 0)
        FAIL("%s, %s: status %d\n%s%s", target, files, result.status, result.out, result.err);
}

static void linking_elsewhere_changes_nothing(void **state)
{
    for (size_t i = 0; i < JD_COUNT(targets); i++) {
        build("here", targets[i], "", "0x400000");
        build("there", targets[i], "", "0x12340000");
        expect_same(targets[i], "here there");
        expect_same(targets[i], "here.o there.o");
    }
}

static void a_change_in_the_source_is_found(void **state)
{
    static const char *const changes[][2] = {
        {"-DFACTOR=1.7000001", "scale"},
        {"-DGREETING='\"good evening\"'", "greet"},
        {"-DCALLEE=thrice", "sum"},
        {"-DSHARED=7", "pick"}, /* mostly just the jump table */
    };
    for (size_t i = 0; i < JD_COUNT(targets); i++) {
        build("old", targets[i], "", "0x400000");
        for (size_t n = 0; n < JD_COUNT(changes); n++) {
            build("new", targets[i], changes[n][0], "0x400000");
            for (int is_linked = 0; is_linked < 2; is_linked++) {
                int status = run("jitdis diff -m %s %s", changes[n][1],
                                 is_linked ? "old new" : "old.o new.o")
                                 .status;
                /* Where only a constant's address is taken, a linked file does not say its size. */
                bool is_unsized = is_linked && (n == 3 || (n == 0 && strstr(targets[i], "s390x")));
                if (status != 1 && !(status == 3 && is_unsized))
                    FAIL("%s, %s, linked %d: status %d", targets[i], changes[n][0], is_linked,
                         status);
            }
        }
    }
}

static void the_end_of_a_large_table_counts(void **state)
{
    static const char source[] = "const int table[5000] = {[4999] = LAST};\n"
                                 "int get(int i) { return table[i]; }\n";
    write_file("b.c", source, strlen(source));
    for (int last = 1; last <= 2; last++)
        output_of("clang --target=x86_64-linux-gnu -O1 -fPIE -DLAST=%d -c b.c && ld.lld -e get b.o "
                  "-o b%d",
                  last, last);
    expect_same("x86_64", "b1 b1");
    int status = run("jitdis diff b1 b2").status;
    REQUIRE(status == 1 || status == 3);
}

/* Every bit is some opcode, register, condition, number, branch target, callee or literal. */
static void no_flipped_bit_is_missed(void **state)
{
    enum {
        MOST_PLACES = 256
    };
    struct jitdis_differ *differ = make_differ();
    for (size_t i = 0; i < JD_COUNT(targets); i++) {
        build("here", targets[i], "", "0x400000");
        build("there", targets[i], "", "0x12340000");
        struct method_list here = load_methods("here"), there = load_methods("there");
        uint32_t reasons = 0;
        for (size_t m = 0; m < here.count; m++) {
            struct place places[MOST_PLACES];
            size_t count = list_places(differ, there.at[m], places, MOST_PLACES);
            for (const struct place *place = places; place < places + count; place++)
                for (unsigned bit = 0; bit < 8 * place->size; bit++) {
                    const struct jitdis_comparison *result;
                    flip_bit(there.at[m], place->address, bit);
                    REQUIRE(jitdis_compare(differ, here.at[m], there.at[m], NULL, &result) ==
                            JITDIS_OK);
                    if (result->verdict == JITDIS_SAME)
                        FAIL("%s: bit %u at %#llx in %s", targets[i], bit,
                             (unsigned long long)place->address, there.at[m]->name);
                    reasons |= result->reasons;
                    flip_bit(there.at[m], place->address, bit);
                }
        }
        uint32_t wanted = 1U << JITDIS_REASON_INSTRUCTION | 1U << JITDIS_REASON_NUMBER |
                          1U << JITDIS_REASON_TARGET;
        /* These two load no literal straight from the pc. */
        wanted |= strstr(targets[i], "pwr10") || strstr(targets[i], "s390x")
                      ? 0
                      : 1U << JITDIS_REASON_LITERAL;
        if ((reasons & wanted) != wanted)
            FAIL("%s: only the reasons %#x came up", targets[i], reasons);
        unload_methods(here);
        unload_methods(there);
    }
    jitdis_differ_destroy(differ);
}

TEST_MAIN(TEST(linking_elsewhere_changes_nothing), TEST(a_change_in_the_source_is_found),
          TEST(the_end_of_a_large_table_counts), TEST(no_flipped_bit_is_missed))
