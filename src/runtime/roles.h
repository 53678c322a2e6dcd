/* A runtime's rules for what instructions are for. Every member may be left zero. */
#ifndef JD_RUNTIME_ROLES_H
#define JD_RUNTIME_ROLES_H

#include "runtime/code_view.h"
#include "runtime/runtime.h"

/* A register that holds the same thing in all of a runtime's code. */
struct jd_fixed_register {
    enum jitdis_arch arch; /* unknown ends a list */
    uint8_t number;        /* as in the encoding */
};

/* A row of a table that gives a role by a name. A NULL `word` ends the table. */
struct jd_role_word {
    const char *word;
    uint8_t role; /* enum jd_role */
    bool never_returns;
};

struct jd_role_rules {
    /* Registers that point into the runtime's own structures. */
    const struct jd_fixed_register *base_registers;
    /* Those that point at the running thread. */
    const struct jd_fixed_register *thread_registers;
    /* Whether this can be the instruction that a relocation marks as a poll. */
    bool (*is_poll)(struct jd_decoder *decoder, const struct jd_insn *insn);
    /* Whether the runtime may stop a thread here by a signal, and so keeps a stack map for it. */
    bool (*may_trap)(struct jd_decoder *decoder, const struct jd_insn *insn);
    /* Each annotates idioms: of the instruction that a relocation was placed at, of the code before
     * a run of data that is called `what` (or NULL), and of the method as a whole. */
    void (*annotate_relocation)(const struct jd_code_view *view, uint64_t address,
                                const struct jd_relocation *relocation);
    void (*annotate_data)(const struct jd_code_view *view, uint64_t address, const char *what);
    void (*annotate_method)(const struct jd_code_view *view);

    /* -- Roles, on x86-64 and AArch64. steps.h has what the rules are built of. Frames have their
     * role before these are called, and spills get theirs afterwards. The first role given stays.
     * -- */

    /* Whether the compiler keeps all variables in the frame, so that none of them is a spill. */
    bool (*is_unoptimized)(const struct jitdis_method *method);
    /* Whether a slot whose address is taken is never the start of a variable of several slots. */
    bool has_no_stack_objects;
    void (*examine_method)(const struct jd_code_view *view);
    /* The row for a callee that is part of the runtime; else NULL. */
    const struct jd_role_word *(*helper_named)(const char *name);
    /* Then, in address order, the calls and jumps to those, and the calls that have no name. */
    void (*examine_call)(const struct jd_code_view *view, const struct jd_step *call,
                         const struct jd_role_word *helper);
    /* Whether a call is a deoptimization exit if it directly follows one of the same shape. */
    bool has_rows_of_exits;
    /* Then each instruction that `is_telling` picks. That is asked once for each shape, so it must
     * not look at any `value`. */
    bool (*is_telling)(enum jitdis_arch arch, const struct jd_operands *outline);
    void (*examine)(const struct jd_code_view *view, const struct jd_step *step);
    void (*examine_relocation)(const struct jd_code_view *view, uint64_t address,
                               const struct jd_relocation *relocation);
    /* Then each call or jump that has got the role of a deoptimization exit. */
    void (*examine_exit)(const struct jd_code_view *view, const struct jd_step *exit);
    /* Last, each branch that has a slow path, which starts at `slow`, on one side. That is only
     * skimmed. */
    void (*examine_guard)(const struct jd_code_view *view, const struct jd_step *branch,
                          const struct jd_step *slow);
};

static inline const struct jd_role_rules *jd_roles_of(const struct jd_runtime *runtime)
{
    static const struct jd_role_rules none;
    return runtime && runtime->roles ? runtime->roles : &none;
}

static inline bool jd_is_listed(const struct jd_fixed_register *list, enum jitdis_arch arch,
                                unsigned number)
{
    for (; list && list->arch; list++)
        if (list->arch == arch && list->number == number)
            return true;
    return false;
}

static inline bool jd_is_base_register(const struct jitdis_method *method, unsigned number)
{
    return jd_is_listed(jd_roles_of(method->runtime)->base_registers, method->arch, number);
}

#endif
