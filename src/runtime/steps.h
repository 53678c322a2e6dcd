/* What the rules for roles are built of: moving through code, following values, and giving roles.
 * Every search is bounded by a few dozen instructions. */
#ifndef JD_RUNTIME_STEPS_H
#define JD_RUNTIME_STEPS_H

#include "runtime/roles.h"

/* For a set of actions. */
#define JD_DOING(action) ((uint64_t)1 << JD_DOES_##action)

static inline bool jd_does(const struct jd_step *step, uint64_t actions)
{
    return actions >> step->is.action & 1;
}

static inline enum jd_role jd_role_of(const struct jd_step *step)
{
    return (enum jd_role)(*step->purpose & JD_PURPOSE_ROLE);
}

static inline const struct jd_operand *jd_memory_of(const struct jd_step *step)
{
    return jd_memory_operand(&step->is);
}

/* Whether the branch is taken if something is, or is not, equal or zero. */
static inline bool jd_tests_equality(const struct jd_step *branch)
{
    return (branch->is.condition | 1) == JD_IF_NOT_EQUAL;
}

static inline bool jd_tests_unsigned(const struct jd_step *branch)
{
    return branch->is.condition >= JD_IF_BELOW && branch->is.condition <= JD_IF_BELOW_OR_EQUAL;
}

static inline bool jd_tests_overflow(const struct jd_step *branch)
{
    return (branch->is.condition | 1) == JD_IF_NO_OVERFLOW;
}

/* Whether the flags are its only result, unlike those of a sum that the program needs. */
static inline bool jd_only_compares(const struct jd_step *step)
{
    return jd_does(step, JD_DOING(COMPARE) | JD_DOING(COMPARE_NEGATED) | JD_DOING(TEST) |
                             JD_DOING(BRANCH)) ||
           step->is.at[0].reg.kind == JD_REG_ZERO;
}

/* The number of the stack pointer. */
unsigned jd_stack_register(enum jitdis_arch arch);
/* Where callers enter that have checked the receiver; else the start, or 0 for a fragment. */
uint64_t jd_verified_entry(const struct jitdis_method *method);
/* Whether the operand is memory at one of the runtime's base or thread registers plus a number. */
bool jd_is_vm_field(const struct jd_code_view *view, const struct jd_operand *operand);
/* Gives its last immediate, if it has one. */
bool jd_number_of(const struct jd_step *step, int64_t *number);
bool jd_has_number(const struct jd_step *step, int64_t number);
bool jd_writes(const struct jd_step *step, struct jd_reg reg);
/* Whether any operand names the register, if only in an address. */
bool jd_mentions(const struct jd_step *step, struct jd_reg reg);

/* Each moves `step` by one instruction, unless flow cannot go that way; or for jd_step_back, could
 * come another way too. */
bool jd_step_on(const struct jd_code_view *view, struct jd_step *step);
bool jd_step_back(const struct jd_code_view *view, struct jd_step *step);

/* The instruction before `user` that gave `reg` its value. `found` may be `user`. */
bool jd_find_definition(const struct jd_code_view *view, const struct jd_step *user,
                        struct jd_reg reg, struct jd_step *found);
/* The next instruction that mentions `reg`. `found` may be `from`. */
bool jd_find_use(const struct jd_code_view *view, const struct jd_step *from, struct jd_reg reg,
                 struct jd_step *found);
/* What set the flags that a branch tests. For one that tests a register, it is the branch. */
bool jd_find_comparison(const struct jd_code_view *view, const struct jd_step *branch,
                        struct jd_step *found);
/* The first branch that depends on the flags that `step` sets, or on the register that it loads. */
bool jd_find_branch(const struct jd_code_view *view, const struct jd_step *step,
                    struct jd_step *found);

/* Does nothing to an instruction that has a role. */
static inline void jd_give(const struct jd_step *step, unsigned purpose)
{
    if (!jd_role_of(step))
        *step->purpose |= (uint8_t)purpose;
}

/* Gives a role to the instructions that compute the operands of `user`, as far as they do one of
 * `actions`. A load or a copy ends a chain, since what it reads is the program's. */
void jd_give_sources(const struct jd_code_view *view, const struct jd_step *user, enum jd_role role,
                     uint64_t actions);
/* To a branch, which counts, and to its comparison with the sources of that. */
void jd_give_check(const struct jd_code_view *view, const struct jd_step *branch, enum jd_role role,
                   uint64_t source_actions);
/* To a call that never returns, or a jump to one, and to the instructions that only prepare it. */
void jd_give_exit(const struct jd_code_view *view, const struct jd_step *exit, enum jd_role role);
/* To the code around a call that is out of line, or that a branch skips. Returns where flow goes on
 * after it. Returns 0 if it is not such a call; then the call alone has the role, and counts. */
uint64_t jd_give_slow_call(const struct jd_code_view *view, const struct jd_step *call,
                           enum jd_role role);
/* To the side of a branch whose every path soon comes to the other side, if `is_proof` holds for
 * one of its instructions, which are only skimmed. Returns whether there is such a side. */
bool jd_give_detour(const struct jd_code_view *view, const struct jd_step *branch, unsigned purpose,
                    bool (*is_proof)(const struct jd_code_view *view, const struct jd_step *step));

/* The usual proof. */
static inline bool jd_is_call(const struct jd_code_view *view, const struct jd_step *step)
{
    (void)view;
    return step->is.action == JD_DOES_CALL;
}

/* An allocation from a buffer: it loads the top, compares the new top with a limit, and stores it.
 */
struct jd_bump {
    struct jd_step load, branch;
};

/* Gives the role to such an allocation, if `store` ends one. */
bool jd_give_bump(const struct jd_code_view *view, const struct jd_step *store,
                  struct jd_bump *bump);

/* The first row whose word is part of `name`, or else the last row. `name` may be NULL. */
const struct jd_role_word *jd_find_role_word(const struct jd_role_word *table, const char *name);

#endif
