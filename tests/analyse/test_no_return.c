/* Calls that never return. In each case, a loop closes only if the call returns. */
#include "analyse/analysis.h"
#include "model/symbols.h"
#include "runtime/runtime.h"
#include "support.h"

enum {
    BASE = 0x1000,
    CALLEE = 0x2000,
};

/* "back: branch to trap; nop; return; trap: call CALLEE; jump back" */
#define X86 "7203 6690 c3 e8f60f0000 ebf4"
#define A64(call) "63000054 1f2003d5 c0035fd6 " call

struct row {
    const char *why, *runtime, *callee;
    bool returns;
    enum jitdis_arch arch;
    const char *hex;
    const char *relocation; /* its kind; NULL: the callee has a symbol instead */
    unsigned relocation_offset;
};

static bool has_loop(const struct row *row)
{
    struct bytes code = from_hex(row->hex ? row->hex : X86);
    struct jitdis_method *method =
        jd_method_create("f", 1, row->arch ? row->arch : JITDIS_ARCH_X86_64);
    REQUIRE(method);
    jd_method_add_segment(method, JD_SEGMENT_CODE, BASE, code.at, code.size);
    method->runtime = row->runtime ? jd_runtime_called(row->runtime) : NULL;
    if (row->relocation)
        JD_APPEND(
            &method->arena, method->relocations,
            (struct jd_relocation){BASE + row->relocation_offset, row->relocation, row->callee});
    else
        jd_symbols_add(
            jd_method_own_symbols(method),
            (struct jd_symbol){CALLEE, 0, row->callee, 16, (uint32_t)strlen(row->callee)});
    jd_method_settle_symbols(method, NULL);
    jd_apply_runtime(method);
    REQUIRE(jd_method_finish(method, NULL) == JITDIS_OK);

    struct jd_decoders decoders = {0};
    struct jd_arena arena = {0};
    struct jd_analysis analysis;
    REQUIRE(jd_analyse(method, &(struct jd_analysis_options){.all_blocks = true}, &decoders, &arena,
                       NULL, &analysis) == JITDIS_OK);
    bool found = false;
    for (uint32_t i = 0; i < analysis.leaders.count; i++)
        found |= analysis.blocks[i].is_header;
    jd_arena_deinit(&arena);
    jd_decoders_deinit(&decoders);
    jitdis_method_destroy(method);
    return found;
}

static void check_rows(const struct row *rows, size_t count)
{
    for (const struct row *row = rows; row < rows + count; row++)
        if (has_loop(row) != row->returns)
            FAIL("%s: %s", row->why, row->returns ? "flow was cut" : "the call returns");
}

static void callees_are_known_by_name(void **state)
{
    static const struct row rows[] = {
        {"C2's trap", "hotspot", "UncommonTrapBlob"},
        {"C1 in JDK 17", "hotspot", "throw_range_check_failed Runtime1 stub"},
        {"C1 in JDK 25", "hotspot", "C1 Runtime throw_null_pointer_exception_blob"},
        {"Graal", "hotspot", "Stub<ExceptionHandlerStub.exceptionHandler>"},
        {"a slow path", "hotspot", "counter_overflow Runtime1 stub", true},
        {"another runtime's name", "dart", "UncommonTrapBlob", true},
        {"WebAssembly", "v8", "Builtin:ThrowWasmTrapMemOutOfBounds"},
        {"a check", "v8", "Builtin:ThrowIfNotSuperConstructor", true},
        {".NET", "dotnet",
         "void [System.Private.CoreLib] "
         "System.ThrowHelper::ThrowArgumentOutOfRangeException()[Tier1]"},
        {"BeamAsm", "beam", "global::raise_exception"},
        {"Julia", "julia", "ijl_bounds_error_ints"},
        {"the PLT", NULL, "__stack_chk_fail@plt"},
        {"C++", NULL, "_ZSt20__throw_length_errorPKc@plt"},
        {"C from a runtime's code", "hotspot", "abort"},
        {"a longer name", NULL, "abort_transaction", true},
        {"a shorter one", NULL, "ex", true},
        {"a log", "hotspot", "UncommonTrapBlob", .relocation = "runtime_call", 5},
        {"a Java method", "hotspot", "exit", true, .relocation = "static_call", 5},
    };
    check_rows(rows, JD_COUNT(rows));
}

static void callees_are_found_behind_each_form_of_call(void **state)
{
    static const struct row rows[] = {
        {"movabs r10; call r10", NULL, "abort", false, JITDIS_ARCH_X86_64,
         "7203 6690 c3 49ba0020000000000000 41ffd2 ebec"},
        {"movabs r10; call r11", NULL, "abort", true, JITDIS_ARCH_X86_64,
         "7203 6690 c3 49ba0020000000000000 41ffd3 ebec"},
        {"bl", NULL, "abort", false, JITDIS_ARCH_AARCH64, A64("fd030094 fcffff17")},
        {"mov, movk, blr", NULL, "abort", false, JITDIS_ARCH_AARCH64,
         A64("080084d2 0800a0f2 00013fd6 faffff17")},
        {"the same, with a relocation", "hotspot", "DeoptimizationBlob", false, JITDIS_ARCH_AARCH64,
         A64("080080d2 0800a0f2 00013fd6 faffff17"), "runtime_call", 12},
        {"adrp, add, blr", NULL, "abort", false, JITDIS_ARCH_AARCH64,
         A64("080000b0 08010091 00013fd6 faffff17")},
        {"a trampoline", NULL, "abort", false, JITDIS_ARCH_AARCH64,
         A64("03000094 fcffff17 1f2003d5 48000058 00011fd6 0020000000000000")},
        {"A32's bl", NULL, "abort", false, JITDIS_ARCH_ARM, "fe0300eb fdffffea"},
        {"A32's blne", NULL, "abort", true, JITDIS_ARCH_ARM, "fe03001b fdffffea"},
        {"V8's exits", "v8", "f", false, JITDIS_ARCH_X86_64, "41ff55c8 41ff55d0 ebf6"},
        {"one call through V8's roots", "v8", "f", true, JITDIS_ARCH_X86_64, "41ff55c8 ebfa"},
        {"V8's exits on AArch64", "v8", "f", false, JITDIS_ARCH_AARCH64,
         "02000094 ffffff17 508354f8 00021fd6"},
    };
    check_rows(rows, JD_COUNT(rows));
}

TEST_MAIN(TEST(callees_are_known_by_name), TEST(callees_are_found_behind_each_form_of_call))
