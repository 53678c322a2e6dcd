/* JavaScriptCore, as Bun embeds it. A name is "JSC-DFG: function#hash": what made the code, and for
 * a function a hash of its source. */
#include "runtime/runtime.h"

static bool recognises(const char *name, uint32_t dump_padding)
{
    (void)dump_padding;
    return jd_after_prefix(name, "JSC-") && strstr(name, ": ");
}

static void parse_name(const char *name, struct jd_name_parts *parts)
{
    static const struct {
        const char *prefix, *tier;
    } compilers[] = {
        {"JSC-Baseline: ", "baseline"}, {"JSC-DFG: ", "dfg"},     {"JSC-FTL: ", "ftl"},
        {"JSC-WasmBBQ: ", "bbq"},       {"JSC-WasmOMG: ", "omg"}, {"JSC-YarrJIT: ", "regexp"},
    };
    for (size_t i = 0; i < JD_COUNT(compilers); i++) {
        const char *function = jd_after_prefix(name, compilers[i].prefix);
        if (!function)
            continue;
        const char *hash = strrchr(function, '#');
        parts->tier = jd_piece_of(compilers[i].tier);
        parts->function = jd_piece_of(function);
        if (hash) {
            parts->function.size = (size_t)(hash - function);
            parts->place = jd_piece_of(hash);
        }
    }
}

/* All that has no tier is a thunk or an inline cache. */
static bool is_stub(const char *name)
{
    return recognises(name, 0);
}

/* Bun refuses to start with an option that its release does not know. */
static const struct jd_setting settings[] = {
    {"BUN_JSC_useJITDump", "1", .when = {.program = "bun", .file = "bun", .text = "useJITDump"},
     .is_set_at_start = true},
    {NULL},
};

const struct jd_runtime jd_jsc_runtime = {
    .name = "jsc",
    .recognises = recognises,
    .parse_name = parse_name,
    .own_code = (const struct jd_name_rule[]){{"llint_*", JD_CODE_INTERPRETER}, {NULL}},
    .is_stub = is_stub,
    .files = (const char *const[]){"bun", "libjavascriptcoregtk*", NULL},
    .settings = settings,
};
