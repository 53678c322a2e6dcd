/* Why HotSpot's code deoptimizes. The code holds a request: the complement of a number whose low
 * three bits are an action and whose next five are a reason. C2 passes it as the first argument of
 * the call, and Graal stores it in the thread. */
#include "runtime/hotspot/role_rules.h"

enum {
    LONGEST_EXIT = 64, /* instructions */
    REASON_SHIFT = 3,
    REASON_MASK = 31,
    X86_ESI = 6,
    AARCH64_W1 = 1,
};

/* In the order of JDK 17 and 21. */
static const struct jd_role_word reasons[] = {
    {"none"},
    {"null_check", JD_ROLE_NULL_CHECK},
    {"null_assert_or_unreached0"},
    {"range_check", JD_ROLE_RANGE_CHECK},
    {"class_check", JD_ROLE_TYPE_CHECK},
    {"array_check", JD_ROLE_TYPE_CHECK},
    {"intrinsic_or_type_checked_inlining"},
    {"bimorphic_or_optimized_type_check", JD_ROLE_TYPE_CHECK},
    {"profile_predicate"},
    {"unloaded"},
    {"uninitialized"},
    {"initialized"},
    {"unreached"},
    {"unhandled"},
    {"constraint"},
    {"div0_check", JD_ROLE_ZERO_CHECK},
    {"age"},
    {"predicate"},
    {"loop_limit_check"},
    {"speculate_class_check", JD_ROLE_TYPE_CHECK},
    {"speculate_null_check", JD_ROLE_NULL_CHECK},
    {"speculate_null_assert"},
    {"rtm_state_change"},
    {"unstable_if"},
    {"unstable_fused_if"},
    {"receiver_constraint"},
};

/* JDK 25 has one more reason here, and has dropped the one of transactional memory. */
enum {
    FIRST_MOVED_REASON = 9,
    LAST_MOVED_REASON = 22,
};

static struct jd_role_word reason_numbered(const struct jd_code_view *view, size_t number)
{
    if (number >= FIRST_MOVED_REASON && number <= LAST_MOVED_REASON) {
        if (*view->release == JD_HOTSPOT_UNKNOWN)
            return (struct jd_role_word){0};
        if (*view->release == JD_HOTSPOT_25 && number-- == FIRST_MOVED_REASON)
            return (struct jd_role_word){"auto_vectorization_check"};
    }
    return number < JD_COUNT(reasons) ? reasons[number] : (struct jd_role_word){0};
}

/* The JVM's tables have "bimorphic" where its logs have "bimorphic_or_optimized_type_check". */
static struct jd_role_word reason_named(const char *name)
{
    size_t size = strlen(name);
    for (size_t i = 0; i < JD_COUNT(reasons); i++)
        if (strncmp(reasons[i].word, name, size) == 0 &&
            (!reasons[i].word[size] || jd_after_prefix(reasons[i].word + size, "_or_")))
            return (struct jd_role_word){name, reasons[i].role};
    return (struct jd_role_word){name};
}

/* The low half of the register that `step` writes with `operand`; 0 if that is not known. */
static int32_t constant_after(const struct jd_step *step, int32_t before, int64_t operand)
{
    if (step->is.action == JD_DOES_INSERT)
        return (
            int32_t)(((uint64_t)before & ~((uint64_t)UINT16_MAX << (step->is.at[1].shift & 63))) |
                     (uint64_t)operand);
    return step->is.action == JD_DOES_MOVE || step->is.at[1].reg.kind == JD_REG_ZERO
               ? (int32_t)operand
               : 0;
}

struct jd_role_word jd_hotspot_find_reason(const struct jd_code_view *view,
                                           const struct jd_step *start)
{
    int32_t constants[32] = {0}, stored = 0;
    const char *recorded = NULL;
    struct jd_step step;
    view->read(view, start->address, &step);
    for (int n = 0; n < LONGEST_EXIT && jd_role_of(&step) == JD_ROLE_DEOPT; n++) {
        const struct jd_relocation *named = view->relocation(view, step.address, "deopt_reason");
        recorded = named && named->symbol ? named->symbol : recorded;
        if (step.is.action == JD_DOES_CALL)
            break;
        const struct jd_operand *first = &step.is.at[0], *memory = jd_memory_of(&step);
        const struct jd_operand *source = &step.is.at[step.is.memory == 1 ? 0 : 1];
        int64_t value = 0;
        if (!jd_number_of(&step, &value) && source->reg.kind == JD_REG_GENERAL)
            value = constants[source->reg.number % 32];
        if (step.is.action == JD_DOES_STORE && jd_is_vm_field(view, memory) && memory->size == 4)
            stored = (int32_t)value;
        else if (first->reg.kind == JD_REG_GENERAL && jd_writes(&step, first->reg))
            constants[first->reg.number % 32] =
                constant_after(&step, constants[first->reg.number % 32], value);
        if (!view->read(view, step.target ? step.target : step.end, &step))
            break;
    }
    if (recorded)
        return reason_named(recorded);
    const char *callee = step.is.action == JD_DOES_CALL ? view->callee(view, step.address) : NULL;
    if (callee && strstr(callee, "predicate_failed"))
        return (struct jd_role_word){"predicate"};
    int32_t request = stored;
    if (callee && strstr(callee, "UncommonTrap"))
        request = constants[view->method->arch == JITDIS_ARCH_AARCH64 ? AARCH64_W1 : X86_ESI];
    return request < 0 ? reason_numbered(view, (uint32_t)~request >> REASON_SHIFT & REASON_MASK)
                       : (struct jd_role_word){0};
}
