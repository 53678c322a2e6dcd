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

struct jd_role_rules {
    /* Registers that point into the runtime's own structures. */
    const struct jd_fixed_register *base_registers;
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
};

static inline const struct jd_role_rules *jd_roles_of(const struct jd_runtime *runtime)
{
    static const struct jd_role_rules none;
    return runtime && runtime->roles ? runtime->roles : &none;
}

static inline bool jd_is_base_register(const struct jitdis_method *method, unsigned number)
{
    const struct jd_fixed_register *each = jd_roles_of(method->runtime)->base_registers;
    for (; each && each->arch; each++)
        if (each->arch == method->arch && each->number == number)
            return true;
    return false;
}

#endif
