/* What instructions in the code of .NET's RyuJIT are for. Most of its overhead is calls to helpers.
 */
#include "runtime/dotnet/dotnet.h"
#include "runtime/steps.h"

/* By a part of the name: the JIT's own for a helper, or that of the function behind it. */
static const struct jd_role_word native_helpers[] = {
    {"RNGCHKFAIL", JD_ROLE_RANGE_CHECK, true},
    {"HELP_OVERFLOW", JD_ROLE_OVERFLOW_CHECK, true},
    {"THROWDIVZERO", JD_ROLE_ZERO_CHECK, true},
    {"THROWNULLREF", JD_ROLE_NULL_CHECK, true},
    {"WriteBarrier", JD_ROLE_BARRIER},
    {"AssignRef", JD_ROLE_BARRIER},
    {"ASSIGN_REF", JD_ROLE_BARRIER},
    {"ASSIGN_BYREF", JD_ROLE_BARRIER},
    {"HELP_NEW", JD_ROLE_ALLOCATION},
    {"HELP_BOX", JD_ROLE_ALLOCATION},
    {"RhpNew", JD_ROLE_ALLOCATION},
    {"RhNewString", JD_ROLE_ALLOCATION},
    {"JIT_New", JD_ROLE_ALLOCATION},
    {"JIT_Box", JD_ROLE_ALLOCATION},
    {"HELP_CHKCAST", JD_ROLE_TYPE_CHECK},
    {"HELP_ISINSTANCEOF", JD_ROLE_TYPE_CHECK},
    {"HELP_MON_", JD_ROLE_LOCK},
    {"JIT_Mon", JD_ROLE_LOCK},
    {"POLL_GC", JD_ROLE_SAFEPOINT},
    {"STOP_FOR_GC", JD_ROLE_SAFEPOINT},
    {"JIT_PollGC", JD_ROLE_SAFEPOINT},
    {"JIT_RareDisableHelper", JD_ROLE_SAFEPOINT},
    {"STACK_PROBE", JD_ROLE_STACK_CHECK},
    {"JIT_StackProbe", JD_ROLE_STACK_CHECK},
    {NULL},
};

/* Those that the core library implements. */
static const struct jd_role_word managed_helpers[] = {
    {"CompilerHelpers.ThrowHelpers::ThrowIndexOutOfRange", JD_ROLE_RANGE_CHECK, true},
    {"CompilerHelpers.ThrowHelpers::ThrowOverflow", JD_ROLE_OVERFLOW_CHECK, true},
    {"CompilerHelpers.ThrowHelpers::ThrowDivideByZero", JD_ROLE_ZERO_CHECK, true},
    {"CompilerHelpers.ThrowHelpers::ThrowNullReference", JD_ROLE_NULL_CHECK, true},
    {"CompilerServices.CastHelpers::ChkCast", JD_ROLE_TYPE_CHECK},
    {"CompilerServices.CastHelpers::IsInstanceOf", JD_ROLE_TYPE_CHECK},
    {"CompilerServices.CastHelpers::Box(", JD_ROLE_ALLOCATION},
    {"System.Buffer::BulkMoveWithWriteBarrier", JD_ROLE_BARRIER},
    {"System.Threading.Monitor::Enter", JD_ROLE_LOCK},
    {"System.Threading.Monitor::Exit", JD_ROLE_LOCK},
    {"System.Threading.Monitor::ReliableEnter", JD_ROLE_LOCK},
    {"System.Threading.Thread::PollGC", JD_ROLE_SAFEPOINT},
    {NULL},
};

/* A block that only throws for a check: a direct call without arguments, and then a trap. Methods
 * that throw are called through a cell. */
static bool is_throw_block(const struct jd_code_view *view, const struct jd_step *call)
{
    struct jd_step next = *call;
    return call->target && call->has_label && jd_step_on(view, &next) &&
           next.is.action == JD_DOES_TRAP;
}

static const struct jd_role_word *helper_named(const char *name)
{
    bool is_managed = strstr(name, "::");
    if (is_managed && !strstr(name, "[System.Private.CoreLib] "))
        return NULL;
    const struct jd_role_word *helper =
        jd_find_role_word(is_managed ? managed_helpers : native_helpers, name);
    return helper->word ? helper : NULL;
}

static void examine_call(const struct jd_code_view *view, const struct jd_step *call,
                         const struct jd_role_word *helper)
{
    if (!helper) {
        if (is_throw_block(view, call))
            jd_give(call, JD_PURPOSE_IS_SLOW);
    } else if (helper->never_returns) {
        jd_give_exit(view, call, helper->role);
    } else if (helper->role == JD_ROLE_SAFEPOINT) {
        jd_give_slow_call(view, call, helper->role);
    } else {
        jd_give(call, helper->role | JD_PURPOSE_COUNTS);
    }
}

/* A read whose result is not used makes null trap. */
static bool is_telling(enum jitdis_arch arch, const struct jd_operands *is)
{
    const struct jd_operand *memory = jd_memory_operand(is);
    if (arch == JITDIS_ARCH_AARCH64)
        return is->action == JD_DOES_LOAD && is->at[0].reg.kind == JD_REG_ZERO;
    return is->action == JD_DOES_COMPARE && is->memory == 0 && memory->size <= 4 &&
           jd_is_plain_memory(memory) && jd_is_same_reg(memory->reg, is->at[1].reg);
}

static void examine(const struct jd_code_view *view, const struct jd_step *step)
{
    if (!jd_memory_of(step)->value &&
        !jd_is_general(jd_memory_of(step)->reg, jd_stack_register(view->method->arch)))
        jd_give(step, JD_ROLE_NULL_CHECK | JD_PURPOSE_COUNTS);
}

static void examine_guard(const struct jd_code_view *view, const struct jd_step *branch,
                          const struct jd_step *slow)
{
    enum jd_role role = jd_role_of(slow);
    struct jd_step test;
    /* A throw block without a name is known by how it is reached. */
    if (!role && slow->address == branch->target) {
        bool is_beyond = branch->is.condition == JD_IF_ABOVE_OR_EQUAL ||
                         branch->is.condition == JD_IF_BELOW_OR_EQUAL;
        if (jd_tests_overflow(branch))
            role = JD_ROLE_OVERFLOW_CHECK;
        else if (is_beyond && jd_find_comparison(view, branch, &test) &&
                 test.is.action == JD_DOES_COMPARE)
            role = JD_ROLE_RANGE_CHECK;
        jd_give(slow, role);
    }
    if (role)
        jd_give_check(view, branch, role, 0);
}

static bool is_unoptimized(const struct jitdis_method *method)
{
    const char *tier = method->tier;
    return tier && (strcmp(tier, "QuickJitted") == 0 || strcmp(tier, "MinOptJitted") == 0 ||
                    strcmp(tier, "InstrumentedTier") == 0 || strcmp(tier, "Tier0") == 0);
}

const struct jd_role_rules jd_dotnet_roles = {
    .is_unoptimized = is_unoptimized,
    .helper_named = helper_named,
    .examine_call = examine_call,
    .is_telling = is_telling,
    .examine = examine,
    .examine_guard = examine_guard,
};
