/* The instructions that build a method's frame, and take it down. */
#include "analyse/roles/roles.h"
#include "runtime/steps.h"

enum {
    LATEST_PROLOGUE = 16, /* instructions: checks of the receiver or of the code may come first */
    LONGEST_GAP = 6,      /* between an epilogue and its return, as for a poll */
    LONGEST_FRAME = 32,
    AARCH64_FIRST_SAVED = 19,
};

static bool is_register(const struct jd_operand *operand, unsigned number)
{
    return operand->kind == JD_OPERAND_REGISTER && jd_is_general(operand->reg, number);
}

static bool sets_stack_pointer(enum jitdis_arch arch, const struct jd_step *step)
{
    return is_register(&step->is.at[0], jd_stack_register(arch)) &&
           jd_writes(step, step->is.at[0].reg);
}

static bool sets_frame_pointer(enum jitdis_arch arch, const struct jd_step *step)
{
    return is_register(&step->is.at[0], jd_frame_register(arch)) &&
           jd_does(step, JD_DOING(MOVE) | JD_DOING(ADDRESS) | JD_DOING(ADD)) &&
           jd_is_general(step->is.at[1].reg, jd_stack_register(arch));
}

/* Whether it loads or stores a register that a callee has to keep for its caller. */
static bool moves_saved_register(enum jitdis_arch arch, const struct jd_step *step)
{
    const struct jd_operand *memory = jd_memory_of(step);
    if (!jd_is_general(memory->reg, jd_stack_register(arch)))
        return false;
    struct jd_reg reg = step->is.at[!step->is.memory].reg;
    if (memory->flags & JD_WRITES_BACK)
        return true;
    if (arch == JITDIS_ARCH_AARCH64)
        return reg.size == 8 && (reg.kind == JD_REG_VECTOR ? reg.number >= 8 && reg.number < 16
                                                           : reg.number >= AARCH64_FIRST_SAVED);
    return jd_arch_is_x86(arch) && jd_is_general(reg, jd_frame_register(arch));
}

static bool builds_frame(enum jitdis_arch arch, const struct jd_step *step)
{
    if (step->is.action == JD_DOES_PUSH)
        return step->is.at[0].kind != JD_OPERAND_MEMORY;
    return sets_stack_pointer(arch, step) || sets_frame_pointer(arch, step) ||
           (step->is.action == JD_DOES_STORE && moves_saved_register(arch, step));
}

bool jd_find_prologue(const struct jd_code_view *view)
{
    enum jitdis_arch arch = view->method->arch;
    struct jd_step step;
    uint64_t address = jd_verified_entry(view->method);
    for (int n = 0;; n++, address = step.end) {
        if (n == LATEST_PROLOGUE || !view->read(view, address, &step) ||
            jd_does(&step, JD_DOING(CALL) | JD_DOING(RETURN)))
            return false;
        if (builds_frame(arch, &step))
            break;
    }
    bool has_frame_pointer = false, has_room = false;
    for (int n = 0; n < LONGEST_FRAME && builds_frame(arch, &step); n++) {
        /* Once the frame has its size, a push is an argument. */
        if (has_room && step.is.action == JD_DOES_PUSH)
            break;
        has_room |= sets_stack_pointer(arch, &step);
        has_frame_pointer |= sets_frame_pointer(arch, &step);
        jd_give(&step, JD_ROLE_FRAME);
        if (!jd_step_on(view, &step) || step.has_label)
            break;
    }
    return has_frame_pointer;
}

static bool ends_frame(enum jitdis_arch arch, const struct jd_step *step)
{
    return step->is.action == JD_DOES_POP || sets_stack_pointer(arch, step) ||
           (step->is.action == JD_DOES_LOAD && moves_saved_register(arch, step));
}

/* Whether it gives the caller its frame pointer back. */
static bool restores_frame_pointer(enum jitdis_arch arch, const struct jd_step *step)
{
    return is_register(&step->is.at[0], jd_frame_register(arch)) &&
           (step->is.action == JD_DOES_POP || step->is.memory == 2) && ends_frame(arch, step);
}

void jd_find_epilogue(const struct jd_analysis *analysis, uint32_t exit)
{
    enum jitdis_arch arch = analysis->method->arch;
    uint32_t position = exit;
    bool is_adjacent = true;
    for (int n = 0, gap = 0; n < LONGEST_FRAME && gap <= LONGEST_GAP && position > 0; n++) {
        if ((position = jd_instruction_holding(analysis, position - 1)) == JD_NOWHERE)
            return;
        const struct jd_shape *shape = jd_shape_with_gist(analysis, position);
        if (shape->facts.flow != JD_FLOW_NEXT && shape->facts.flow != JD_FLOW_BRANCH)
            return;
        struct jd_step step;
        bool may_matter = shape->gist & (JD_GIST_USES_STACK | JD_GIST_POPS);
        if (may_matter)
            jd_read_step(analysis, position, &step);
        bool is_last_part = may_matter && restores_frame_pointer(arch, &step);
        bool frees_room =
            may_matter && step.is.action == JD_DOES_ADD && sets_stack_pointer(arch, &step);
        is_adjacent =
            is_adjacent ? may_matter && ends_frame(arch, &step) : is_last_part || frees_room;
        if (is_adjacent)
            jd_give(&step, JD_ROLE_FRAME);
        gap = is_last_part ? LONGEST_GAP : gap + !is_adjacent;
    }
}
