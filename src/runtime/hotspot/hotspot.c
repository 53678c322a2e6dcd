/* HotSpot, with its compilers C1, C2 and Graal. */
#include "runtime/hotspot/hotspot.h"

#include <fnmatch.h>

static bool recognises(const char *name, uint32_t dump_padding)
{
    (void)dump_padding;
    return jd_after_prefix(name, "Ljava/") || strcmp(name, "flush_icache_stub") == 0;
}

/* The number in "I2C/C2I adapters(0xbba00000)" spells the types of the arguments. */
static void parse_name(const char *name, struct jd_name_parts *parts)
{
    parts->hex_is_stable = jd_after_prefix(name, "I2C/C2I");
}

/* A method is "Ljava/lang/String;hashCode()I", "int java.lang.String.hashCode()" or
 * "String::hashCode". */
static bool is_stub(const char *name)
{
    return fnmatch("*[;.]*(*)*", name, 0) != 0 &&
           (!strstr(name, "::") || strstr(name, "Runtime") || strstr(name, "StubRoutines"));
}

/* A stub of C1 is "deoptimize Runtime1 stub" up to JDK 21, and "C1 Runtime deoptimize_blob" in 25.
 */
static bool never_returns(const char *callee)
{
    static const char *const c1_stubs[] = {
        "throw_",     "handle_exception",      "unwind_exception",
        "deoptimize", "predicate_failed_trap", NULL};
    static const char *const others[] = {"UncommonTrapBlob", "DeoptimizationBlob",
                                         /* Graal's */
                                         "CompilerToVM::Data::SharedRuntime_deopt_blob_",
                                         "ExceptionHandlerStub.", "UnwindExceptionToCallerStub.",
                                         NULL};
    const char *c1_stub =
        jd_has_suffix(callee, " Runtime1 stub") ? callee : jd_after_prefix(callee, "C1 Runtime ");
    if (c1_stub)
        return jd_has_any_prefix(c1_stub, c1_stubs);
    const char *graal_stub = jd_after_prefix(callee, "Stub<");
    return jd_has_any_prefix(graal_stub ? graal_stub : callee, others);
}

const struct jd_runtime jd_hotspot_runtime = {
    .name = "hotspot",
    .recognises = recognises,
    .parse_name = parse_name,

    .add_regions = jd_hotspot_add_regions,
    .relocation_traits = jd_hotspot_relocation_traits,
    .markers = jd_hotspot_markers,
    .read_patch = jd_hotspot_read_patch,
    .filler = UINT32_MAX,
    /* The stub for a callee that is not known yet jumps to itself. A real loop would have a poll.
     */
    .jump_to_self = "not linked yet",

    .never_returns = never_returns,

    .is_poll = jd_hotspot_is_poll,
    .may_trap = jd_hotspot_may_trap,
    .annotate_relocation = jd_hotspot_annotate_relocation,
    .annotate_data = jd_hotspot_annotate_data,
    .annotate_method = jd_hotspot_annotate_method,

    .are_process_values = jd_hotspot_are_class_bases,
    .are_pointers = jd_hotspot_are_pointers,
    .builds_pointer = jd_hotspot_builds_pointer,
    .awaits_linking = jd_hotspot_awaits_linking,
    .stands_for_any_callee = jd_hotspot_stands_for_any_callee,

    .implied_relocation = jd_hotspot_implied_relocation,
    .constant_reach = 1 << 20,

    .own_code = (const struct jd_name_rule[]){{"Interpreter", JD_CODE_INTERPRETER}, {NULL}},
    .is_stub = is_stub,
    .files = (const char *const[]){"java", "libjvm.so", "libjava.so", "libjvmcicompiler.so", NULL},
    /* Agents hear of a method through a queue. */
    .reports_late = true,
};
