/* Spills and reloads: plain moves between a register and a slot of the frame. The slot must be both
 * written and read, which tells it from an argument, and its address must not be taken. */
#include "analyse/roles/roles.h"
#include "runtime/steps.h"

enum {
    SLOT_SIZE = 4,
    SLOT_COUNT = 1024, /* for each base register, half of them on either side of it */
    WAS_READ = 1,
    WAS_WRITTEN = 2,
};

struct move {
    uint32_t position;
    uint16_t slot;
    bool is_by_frame_pointer, is_load;
};

struct frame {
    uint8_t uses[2][SLOT_COUNT];
    size_t first_addressed[2]; /* from this slot up, variables may be reached through pointers */
    JD_VEC(struct move) moves;
};

static size_t slot_at(int64_t offset)
{
    uint64_t slot = ((uint64_t)offset + (uint64_t)SLOT_COUNT / 2 * SLOT_SIZE) / SLOT_SIZE;
    return JD_MIN(slot, SLOT_COUNT);
}

static void note_address(struct frame *frame, const struct jd_step *step, unsigned stack_register)
{
    const struct jd_operand *source = &step->is.at[1];
    int64_t offset = source->value;
    if (source->kind != JD_OPERAND_MEMORY && !jd_number_of(step, &offset))
        offset = 0;
    size_t *first = &frame->first_addressed[!jd_is_general(source->reg, stack_register)];
    *first = JD_MIN(*first, slot_at(step->is.action == JD_DOES_SUBTRACT ? -offset : offset));
}

static void note_access(struct frame *frame, struct jd_arena *arena, const struct jd_step *step,
                        uint32_t position, bool is_by_frame_pointer)
{
    const struct jd_operand *memory = jd_memory_of(step);
    size_t slot = slot_at(memory->value);
    size_t end = JD_MIN(slot + JD_MAX(memory->size / SLOT_SIZE, 1), SLOT_COUNT);
    for (size_t i = slot; i < end; i++)
        frame->uses[is_by_frame_pointer][i] |= (memory->flags & JD_IS_READ ? WAS_READ : 0) |
                                               (memory->flags & JD_IS_WRITTEN ? WAS_WRITTEN : 0);
    if (slot < end && jd_does(step, JD_DOING(LOAD) | JD_DOING(STORE)))
        JD_APPEND(arena, frame->moves,
                  (struct move){position, (uint16_t)slot, is_by_frame_pointer,
                                step->is.action == JD_DOES_LOAD});
}

void jd_find_spills(const struct jd_analysis *analysis, struct jd_arena *arena,
                    struct jd_picks picks)
{
    const struct jitdis_method *method = analysis->method;
    const unsigned stack_register = jd_stack_register(method->arch);
    bool has_objects = !jd_roles_of(method->runtime)->has_no_stack_objects;
    struct frame frame = {.first_addressed = {SLOT_COUNT, SLOT_COUNT}};
    /* While arguments are being pushed, offsets from the stack pointer mean other slots. */
    bool has_moved = false;
    for (size_t i = 0; i < picks.count; i++) {
        uint32_t position = picks.at[i].position;
        has_moved &= !(picks.at[i].gist & JD_GIST_LEAVES);
        if (!(picks.at[i].gist & (JD_GIST_USES_STACK | JD_GIST_USES_FRAME)) ||
            picks.at[i].gist & JD_GIST_LEAVES || jd_role_at(analysis, position))
            continue;
        struct jd_step step;
        jd_read_step(analysis, position, &step);
        const struct jd_operand *memory = jd_memory_of(&step);
        bool is_by_stack_pointer = jd_is_general(memory->reg, stack_register);
        if (memory->flags & JD_WRITES_BACK ||
            jd_writes(&step, (struct jd_reg){JD_REG_GENERAL, (uint8_t)stack_register}))
            has_moved = step.is.action == JD_DOES_SUBTRACT || step.is.action == JD_DOES_STORE;
        else if (!(memory->flags & (JD_IS_READ | JD_IS_WRITTEN)) || memory->index.kind) {
            if (has_objects && !jd_does(&step, JD_DOING(COMPARE)))
                note_address(&frame, &step, stack_register);
        } else if (jd_is_plain_memory(memory) && !(is_by_stack_pointer && has_moved) &&
                   (is_by_stack_pointer || memory->reg.number == jd_frame_register(method->arch)))
            note_access(&frame, arena, &step, position, !is_by_stack_pointer);
    }
    for (size_t i = 0; i < frame.moves.count; i++) {
        struct move move = frame.moves.at[i];
        if (frame.uses[move.is_by_frame_pointer][move.slot] == (WAS_READ | WAS_WRITTEN) &&
            move.slot < frame.first_addressed[move.is_by_frame_pointer] &&
            !analysis->purposes[move.position])
            analysis->purposes[move.position] =
                JD_ROLE_SPILL | JD_PURPOSE_COUNTS | (move.is_load ? JD_PURPOSE_RELOADS : 0);
    }
}
