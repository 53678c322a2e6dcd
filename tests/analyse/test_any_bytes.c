/* Whatever the bytes and the ISA, each byte is shown once, for work in proportion to the size. */
#include "analyse/walk.h"
#include "support.h"

enum {
    BASE = 0x10000000
};

/* Noise alone seldom branches nearby or builds a switch, so pieces of compiled code are mixed in.
 */
static struct bytes compiled_code(enum jitdis_arch arch)
{
    static const char *const targets[] = {
        "",        "x86_64",      "i686",      "aarch64", "armv7a",     "armv7a -mthumb",
        "riscv64", "powerpc64le", "powerpc64", "s390x",   "loongarch64"};
    static const char source[] =
        "double f(int n, double x, double *a) { while (n--) switch ((int)a[n]) {"
        "case 1: x *= 1.7; case 2: x += 3.1; break; case 3: x = a[n + 1] / 9.9; break;"
        "case 4: x -= a[0]; case 5: a[1] = x; break; case 7: return 0x123456789; } return x; }";
    write_file("a.c", source, strlen(source));
    output_of("clang -O2 -fno-pic -c a.c -target %s && llvm-objcopy -O binary -j .text a.o code",
              targets[arch]);
    return read_file("code");
}

static void fill(uint8_t *bytes, size_t size, struct bytes code, uint64_t *seed)
{
    for (size_t at = 0, piece; at < size; at += piece) {
        size_t from = next_random(seed) % code.size & ~(size_t)3;
        uint64_t kind = next_random(seed) % 8, word = BASE + next_random(seed) % size;
        piece = kind < 4 ? code.size - from : kind == 4 ? 8 : 4 * (1 + next_random(seed) % 6);
        piece = JD_MIN(piece, size - at);
        for (size_t i = 0; i < piece; i++)
            bytes[at + i] = kind < 4 && next_random(seed) % 64 ? code.at[from + i]
                            : kind == 4                        ? (uint8_t)(word >> 8 * i)
                            : kind == 5                        ? 0
                                                               : (uint8_t)next_random(seed);
    }
}

static void add_hints(struct jitdis_method *method, size_t size, uint64_t *seed)
{
    struct jd_arena *arena = &method->arena;
    bool is_arm = method->arch == JITDIS_ARCH_ARM || method->arch == JITDIS_ARCH_THUMB;
    for (uint64_t count = next_random(seed) % 4; count > 0; count--) {
        uint64_t place = BASE - 8 + next_random(seed) % (size + 16);
        struct jd_region region = {BASE + next_random(seed) % size,
                                   next_random(seed) % 40,
                                   BASE,
                                   .kind = next_random(seed) % 5,
                                   .entry_size = (uint8_t)(next_random(seed) % 10),
                                   .arch = is_arm ? JITDIS_ARCH_ARM + next_random(seed) % 2
                                                  : method->arch};
        JD_APPEND(arena, method->regions, region);
        JD_APPEND(arena, method->entries, (struct jd_entry){place, "entry"});
        JD_APPEND(
            arena, method->notes,
            (struct jd_note){place + 1, "a note", NULL, 4, (uint8_t)(count % 3), JD_NOTE_OPERAND});
    }
}

static bool count_notes(void *count, const char *bytes, size_t size)
{
    for (const char *end = bytes + size;
         (bytes = memmem(bytes, (size_t)(end - bytes), "a note", 6)); bytes++)
        ++*(size_t *)count;
    return true;
}

static void check_items(const struct jd_analysis *analysis, uint64_t seed)
{
    struct jd_walk walk = jd_walk_from(analysis, 0);
    struct jd_item item;
    uint32_t covered = 0, labels = 0;
    while (jd_walk_next(&walk, &item)) {
        if (item.position != covered || !item.size || item.position + item.size > walk.span_end)
            FAIL("%s, seed %lu: the item at %u has %u bytes",
                 jitdis_arch_name(analysis->method->arch), (unsigned long)seed, item.position,
                 item.size);
        /* A crash's pc can lie anywhere, and its report starts there. */
        assert_int_equal(jd_walk_from(analysis, item.position + item.size - 1).position,
                         item.position);
        covered += item.size;
        labels += jd_item_label(analysis, &item) != 0;
    }
    assert_int_equal(covered, analysis->size);
    assert_int_equal(labels, analysis->labels.count);
}

static void each_byte_is_shown_exactly_once(void **state)
{
    struct jd_decoders decoders = {0};
    struct jd_arena arena = {0};
    size_t shown;
    struct jitdis_printer *printer;
    struct jitdis_print_options options = {sizeof options, .bytes = true, .color = true,
                                           .arrows = true};
    REQUIRE(jitdis_printer_create(&options, (struct jitdis_sink){count_notes, &shown}, NULL,
                                  &printer) == JITDIS_OK);
    for (enum jitdis_arch arch = 1; arch <= JITDIS_ARCH_LOONGARCH64; arch++) {
        struct bytes code = compiled_code(arch);
        for (uint64_t round = 0; round < 1500; round++) {
            uint64_t seed = round;
            uint8_t bytes[600];
            size_t size = 1 + next_random(&seed) % sizeof bytes,
                   split = next_random(&seed) % (4 * size);
            fill(bytes, size, code, &seed);
            struct jitdis_method *method = jd_method_create("", 0, arch);
            REQUIRE(method);
            jd_method_add_segment(method, JD_SEGMENT_CODE, BASE, bytes, JD_MIN(split, size));
            if (split < size)
                jd_method_add_segment(method, 1 + round % 3, BASE + split, bytes + split,
                                      size - split);
            add_hints(method, size, &seed);
            method->is_fragment = round % 7 == 0;
            REQUIRE(jd_method_finish(method, NULL) == JITDIS_OK);

            struct jd_analysis analysis;
            jd_arena_reset(&arena);
            REQUIRE(jd_analyse(method,
                               &(struct jd_analysis_options){.linear = round % 10 == 0,
                                                             .all_blocks = true},
                               &decoders, &arena, NULL, &analysis) == JITDIS_OK);
            check_items(&analysis, round);
            shown = 0;
            REQUIRE(jitdis_print(printer, method, NULL) == JITDIS_OK);
            assert_int_equal(shown, method->notes.count);
            jitdis_method_destroy(method);
        }
    }
    jitdis_printer_destroy(printer);
    jd_arena_deinit(&arena);
    jd_decoders_deinit(&decoders);
}

/* Counted in instructions decoded, which a clock on a busy machine could not do. */
static void work_grows_in_proportion(void **state)
{
    for (enum jitdis_arch arch = 1; arch <= JITDIS_ARCH_LOONGARCH64; arch++) {
        enum {
            SIZE = 64 << 10
        };
        struct jd_decoders decoders = {.style.uncached = true};
        struct jd_arena arena = {0};
        struct jd_analysis analysis;
        uint64_t seed = arch;
        uint8_t *bytes = allocate(SIZE);
        fill(bytes, SIZE, compiled_code(arch), &seed);
        struct jitdis_method *method = jd_method_create("", 0, arch);
        REQUIRE(method);
        jd_method_add_segment(method, JD_SEGMENT_CODE, BASE, bytes, SIZE);
        REQUIRE(jd_analyse(method, &(struct jd_analysis_options){0}, &decoders, &arena, NULL,
                           &analysis) == JITDIS_OK);
        check_items(&analysis, arch);
        assert_true(analysis.decoders[0]->llvm_calls < 5 * (uint64_t)SIZE);
        jitdis_method_destroy(method);
        jd_arena_deinit(&arena);
        jd_decoders_deinit(&decoders);
    }
}

static void compiled_code_tells_its_isa(void **state)
{
    for (enum jitdis_arch arch = 1; arch <= JITDIS_ARCH_LOONGARCH64; arch++) {
        compiled_code(arch);
        struct run result = run("jitdis list --input-format raw code");
        /* So few bytes may leave doubt, but never a wrong answer. */
        assert_contains(result.status ? result.err : result.out,
                        format(" %s", jitdis_arch_name(arch)));
        assert_true(result.status == 0 || jd_arch_is_x86(arch));
    }
}

TEST_MAIN(TEST(each_byte_is_shown_exactly_once), TEST(work_grows_in_proportion),
          TEST(compiled_code_tells_its_isa))
