/* An analysed method, as a runtime's rules see it. */
#ifndef JD_RUNTIME_CODE_VIEW_H
#define JD_RUNTIME_CODE_VIEW_H

#include "isa/operands.h"
#include "model/method.h"
#include "model/role.h"

/* An instruction with all that rules ask about it. Unlike a jd_insn, it stays valid. */
struct jd_step {
    uint64_t address, end;
    uint64_t target;  /* of a direct call, branch or jump; else 0 */
    uint8_t *purpose; /* see model/role.h */
    bool has_label, falls_through;
    struct jd_operands is;
};

struct jd_code_view {
    const struct jitdis_method *method;
    struct jd_decoder *decoder; /* for the operands of what `decode` gave last */
    struct jd_arena *arena;     /* lasts as long as the analysis */
    int *release; /* for the rules to note what the code has told of its compiler; 0 at first */
    /* False unless an instruction starts at `address`. */
    bool (*decode)(const struct jd_code_view *view, uint64_t address, struct jd_insn *insn);
    /* These and the next three are only for the rules that find roles. Each leaves `step` alone and
     * returns false if no instruction starts, or ends, there. */
    bool (*read)(const struct jd_code_view *view, uint64_t address, struct jd_step *step);
    bool (*read_before)(const struct jd_code_view *view, uint64_t end, struct jd_step *step);
    /* Faster forms of these for following flow: of `is` they set only the action of a call, branch,
     * jump, return or trap, and otherwise JD_DOES_NOTHING for a filler or JD_DOES_OTHER. */
    bool (*skim)(const struct jd_code_view *view, uint64_t address, struct jd_step *step);
    bool (*skim_before)(const struct jd_code_view *view, uint64_t end, struct jd_step *step);
    /* Where the last instruction before `address` starts that may write a general register, looking
     * back over at most `most` and no label or call; 0 if there is none. */
    uint64_t (*last_writer)(const struct jd_code_view *view, uint64_t address, unsigned number,
                            int most);
    bool (*has_label)(const struct jd_code_view *view, uint64_t address);
    /* A relocation of this kind that was placed at the instruction, or NULL. */
    const struct jd_relocation *(*relocation)(const struct jd_code_view *view, uint64_t address,
                                              const char *kind);
    /* The name of what a call or jump leads to, or NULL. A method that a relocation names has
     * none, since a program may call its methods anything. */
    const char *(*callee)(const struct jd_code_view *view, uint64_t address);
    /* These show `text`, which must outlive the analysis, beside the instruction at `address`: as
     * the name of an idiom, or as a detail of its role, such as the class that it checks for. */
    void (*annotate)(const struct jd_code_view *view, uint64_t address, const char *text);
    void (*add_detail)(const struct jd_code_view *view, uint64_t address, const char *text);
};

#endif
