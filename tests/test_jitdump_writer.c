/* The jitdump of a running process, as jitdis and perf read it. */
#include <unistd.h>

#include "support.h"

static const char *write_dump(void)
{
    static const uint8_t code[] = {0x90, 0x90, 0xc3};
    const struct jitdis_frame frames[] = {{"Math::max", "Math.java", 7, 0, 2},
                                          {"App::run", "App.java", 41, 0, 9}};
    struct jitdis_method_options options = {sizeof options, JITDIS_ARCH_X86_64, 0x1000, "(I)V",
                                            "c2"};
    struct jitdis_builder *builder = jitdis_builder_create("App::run", code, sizeof code, &options);
    jitdis_add_position(builder, 1, frames, 2);
    jitdis_add_position(builder, 0, frames + 1, 1);
    struct jitdis_method *method;
    struct jitdis_jitdump *dump;
    REQUIRE(jitdis_builder_finish(builder, NULL, &method) == JITDIS_OK);
    REQUIRE(jitdis_jitdump_open(NULL, NULL, &dump) == JITDIS_OK);
    REQUIRE(jitdis_jitdump_write(dump, method, NULL) == JITDIS_OK);
    jitdis_jitdump_close(dump);
    jitdis_method_destroy(method);
    return format("jit-%d.dump", getpid());
}

static void tier_and_inline_frames_come_back(void **state)
{
    struct run shown = run("jitdis %s", write_dump());
    assert_string_equal(shown.err, "");
    assert_string_equal(shown.out,
                        "App::run(I)V  c2  x86-64  0x1000  3 bytes\n"
                        "  ; App::run (App.java:41)\n"
                        "  0x1000  nop\n"
                        "  ; inlined: App::run (App.java:41) -> Math::max (Math.java:7)\n"
                        "  0x1001  nop\n"
                        "  0x1002  ret\n\n");
    assert_contains(output_of("jitdis list jit-*.dump"), "c2           App::run(I)V");
}

TEST_MAIN(TEST(tier_and_inline_frames_come_back))
