/* The rules that hold for any code, on a JIT of our own in this process. */
#include <dlfcn.h>
#include <inttypes.h>
#include <sys/mman.h>

#include "capture/references/resolver.h"
#include "support.h"

enum {
    PAGE = 4096
};

static const double scale = 1.75;
static volatile double counter = 2.5;

/* Three pages in a row: code, constants, and the program's data. */
static uint8_t *map_pages(void)
{
    uint8_t *code =
        mmap(NULL, (size_t)3 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(code != MAP_FAILED);
    return code;
}

static void protect(uint8_t *code)
{
    // NOLINTNEXTLINE(clang-analyzer-security.MmapWriteExec): the tests patch their code
    REQUIRE(mprotect(code, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC) == 0);
    REQUIRE(mprotect(code + PAGE, PAGE, PROT_READ) == 0);
}

static char *word(const volatile void *address)
{
    return format("%016" PRIx64, __builtin_bswap64((uintptr_t)address));
}

static size_t place(uint8_t *at, const char *hex)
{
    struct bytes bytes = from_hex(hex);
    memcpy(at, bytes.at, bytes.size);
    return bytes.size;
}

static void *library_function(const char *name)
{
    return dlsym(dlopen("libm.so.6", RTLD_NOW), name);
}

static struct jitdis_builder *start(const uint8_t *code, const void *bytes, size_t size)
{
    struct jitdis_method_options options = {sizeof options, JITDIS_ARCH_X86_64, (uintptr_t)code};
    return jitdis_builder_create("f", bytes, size, &options);
}

static struct jitdis_method *finish(struct jitdis_builder *builder)
{
    struct jitdis_method *method;
    REQUIRE(jitdis_builder_finish(builder, NULL, &method) == JITDIS_OK);
    return method;
}

/* Through a jitdump, so that nothing of the process is left to help. Ends the method. */
static char *listing_of(struct jitdis_method *method)
{
    struct jitdis_jitdump *dump;
    REQUIRE(jitdis_jitdump_open(".", NULL, &dump) == JITDIS_OK);
    REQUIRE(jitdis_jitdump_write(dump, method, NULL) == JITDIS_OK);
    jitdis_jitdump_close(dump);
    jitdis_method_destroy(method);
    return output_of("jitdis show jit-*.dump");
}

/* NULL if `bytes` are no longer what lies at `code`. */
static struct jitdis_method *resolved(const uint8_t *code, const void *bytes, size_t size)
{
    struct jd_process *process;
    struct jd_resolver *resolver;
    struct jitdis_method *method = finish(start(code, bytes, size));
    bool is_there;
    REQUIRE(jd_process_open(0, NULL, &process) == JITDIS_OK);
    REQUIRE(jd_resolver_create(process, (struct jd_resolver_options){0}, NULL, &resolver) ==
            JITDIS_OK);
    REQUIRE(jd_resolver_begin_round(resolver));
    REQUIRE(jd_resolve(resolver, method, NULL, &is_there) == JITDIS_OK);
    jd_resolver_destroy(resolver);
    jd_process_close(process);
    if (!is_there)
        jitdis_method_destroy(method);
    return is_there ? method : NULL;
}

static void references_are_named(void **state)
{
    uint8_t *code = map_pages(), *constants = code + PAGE, *data = constants + PAGE;
    place(code + 0x100, format("ff2500000000 %s", word(library_function("cos"))));
    place(constants, format("0000000000000640 %s", word(library_function("tan"))));
    memcpy(constants + 16, "a password", sizeof "a password");
    place(data, format("1032547698badc7e %s", word(library_function("exp"))));
    protect(code);
    const struct {
        const char *why, *hex, *wanted, *unwanted;
    } rows[] = {
        {"a variant for this CPU", format("48b8 %s ffd0", word(library_function("sin"))), "; sin"},
        {"behind a stub", "e8 fb000000", "; cos"},
        {"behind a table of addresses", "ff15 02100000", "; tan"},
        {"behind a cell that changes", "ff15 02200000", "; exp"},
        {"a constant nearby", "f20f5905 f80f0000", "= 2.75"},
        {"a constant of ours", format("48b8 %s f20f5900", word(&scale)), "= 1.75"},
        {"a variable", format("48b8 %s f20f5900", word(&counter)), "; counter", "2.5"},
        {"the program's data", "488b05 f91f0000", "mov", "7edcba98"},
        {"a string", format("48bf %s", word(constants + 16)), "\"...\" #", "password"},
        {"the stack", format("48b8 %s 488b00", word(&code)), "mov", ";"},
    };
    for (size_t i = 0; i < JD_COUNT(rows); i++) {
        size_t size = place(code, format("%s c3", rows[i].hex));
        char *listing = strchr(listing_of(resolved(code, code, size)), '\n');
        if (!strstr(listing, rows[i].wanted) ||
            (rows[i].unwanted && strstr(listing, rows[i].unwanted)))
            fail_msg("%s: %s", rows[i].why, listing);
    }
}

static void a_table_outside_gives_its_cases(void **state)
{
    uint8_t *code = map_pages();
    /* cmp edi, 2; ja out; mov edi, edi; movabs rax, table; jmp [rax + 8*rdi]; four returns */
    size_t size =
        place(code, format("83ff02 7712 89ff 48b8 %s ff24f8 c3 c3 c3 c3", word(code + PAGE)));
    place(code + PAGE,
          format("%s %s %s 1032547698badc7e", word(code + 20), word(code + 21), word(code + 22)));
    protect(code);
    char *listing = listing_of(resolved(code, code, size));
    assert_contains(listing, "switch, 3 cases");
    assert_contains(listing, "case 2");
    assert_lacks(listing, "7edcba98");
}

static void a_reused_address_is_told_from_linking(void **state)
{
    static const struct {
        const char *why, *then, *now;
        bool is_there;
    } rows[] = {
        {"a placeholder is filled", "48b8 0000000000000000 c3", "48b8 1122334455660000 c3", true},
        {"a call is patched", "e8 10000000 c3", "e8 20000000 c3", true},
        {"another constant", "b8 01000000 c3", "b8 02000000 c3", false},
        {"another register", "b8 00000000 c3", "b9 00000000 c3", false},
        {"wiped", "b8 01000000 c3", "00 00000000 00", false},
    };
    uint8_t *code = map_pages();
    protect(code);
    for (size_t i = 0; i < JD_COUNT(rows); i++) {
        size_t size = place(code, rows[i].now);
        struct jitdis_method *method = resolved(code, from_hex(rows[i].then).at, size);
        if ((method != NULL) != rows[i].is_there)
            fail_msg("%s", rows[i].why);
        if (method)
            assert_memory_equal(jitdis_method_code(method), code, size);
        jitdis_method_destroy(method);
    }
    munmap(code, PAGE);
    assert_null(resolved(code, "\xc3", 1));
}

static void the_library_resolves_on_request(void **state)
{
    struct bytes code =
        from_hex(format("48b8 %s f20f5900 48b8 %s f20f5900 48b8 %s ffd0 c3", word(&scale),
                        word(&counter), word(library_function("sin"))));
    assert_lacks(listing_of(finish(start(code.at, code.at, code.size))), "sin");
    struct jitdis_resolver *resolver = jitdis_resolver_create();
    for (int round = 0; round < 3; round++) {
        struct jitdis_builder *builder = start(code.at, code.at, code.size);
        jitdis_resolve_references(builder, round ? resolver : NULL);
        char *listing = listing_of(finish(builder));
        assert_contains(listing, "; sin");
        assert_contains(listing, "= 1.75");
        assert_contains(listing, "now 2.5");
    }
    jitdis_resolver_destroy(resolver);
}

TEST_MAIN(TEST(references_are_named), TEST(a_table_outside_gives_its_cases),
          TEST(a_reused_address_is_told_from_linking), TEST(the_library_resolves_on_request))
