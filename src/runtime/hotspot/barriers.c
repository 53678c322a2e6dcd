/* The barriers of HotSpot's collectors, known by their code alone. */
#include "runtime/hotspot/role_rules.h"

enum {
    CARD_SHIFT = 9,
    LEAST_REGION_SHIFT = 20, /* G1's regions have from 1 to 512 MB */
    MOST_REGION_SHIFT = 29,
    FIRST_GC_FIELD = 0x20, /* the collector's data is near the start of a thread in all releases */
    LAST_GC_FIELD = 0x7f,
    LEAST_COLOUR_SHIFT = 13, /* generational ZGC keeps a pointer's colour in its low bits */
    MOST_COLOUR_SHIFT = 16,
    X86_HEAP_BASE = 12, /* zero where the compilers store it */
};

static bool shifts_to_card(const struct jd_code_view *view, const struct jd_step *step)
{
    struct jd_step shift;
    return view->read(view, step->address, &shift) && shift.is.action == JD_DOES_SHIFT_RIGHT &&
           shift.is.at[0].reg.size == 8 && jd_has_number(&shift, CARD_SHIFT);
}

/* Generational ZGC stores a pointer after it has shifted it and added the colour. */
static void give_colouring(const struct jd_code_view *view, const struct jd_step *branch)
{
    struct jd_step step = *branch;
    for (int n = 0; n < 4 && jd_step_on(view, &step) && step.is.action != JD_DOES_STORE; n++)
        if (step.is.action == JD_DOES_OR) {
            jd_give(&step, JD_ROLE_BARRIER);
            jd_give_sources(view, &step, JD_ROLE_BARRIER, JD_DOING(SHIFT_LEFT) | JD_DOING(MOVE));
        }
}

void jd_hotspot_give_barrier(const struct jd_code_view *view, const struct jd_step *branch)
{
    struct jd_step test;
    if (!jd_find_comparison(view, branch, &test))
        test = *branch;
    bool tests_memory = test.is.action == JD_DOES_TEST && jd_memory_of(&test)->kind &&
                        !jd_is_vm_field(view, jd_memory_of(&test));
    /* ZGC tests the pointer that the program has loaded, and changes it in place. */
    bool is_of_load = test.is.action == JD_DOES_TEST ||
                      (test.is.action == JD_DOES_SHIFT_RIGHT && jd_tests_unsigned(branch));
    if (is_of_load)
        jd_give(&test, JD_ROLE_BARRIER);
    jd_give_check(view, branch, JD_ROLE_BARRIER, is_of_load ? 0 : JD_HOTSPOT_ARITHMETIC);
    jd_give_detour(view, branch, JD_ROLE_BARRIER, jd_is_call);
    if (tests_memory)
        give_colouring(view, branch);
}

static bool is_gc_field(const struct jd_operand *memory)
{
    return memory->value >= FIRST_GC_FIELD && memory->value <= LAST_GC_FIELD;
}

/* G1 asks whether it is marking before each store, and Shenandoah asks for its state. */
void jd_hotspot_examine_thread_flag(const struct jd_code_view *view, const struct jd_step *step)
{
    struct jd_step branch;
    if (is_gc_field(jd_memory_of(step)) && jd_find_branch(view, step, &branch) &&
        jd_tests_equality(&branch) && jd_give_detour(view, &branch, JD_ROLE_BARRIER, jd_is_call)) {
        jd_give(step, JD_ROLE_BARRIER);
        jd_give_check(view, &branch, JD_ROLE_BARRIER, 0);
    }
}

/* The first ZGC tests each pointer that is loaded against a mask in the thread. */
void jd_hotspot_examine_colour_test(const struct jd_code_view *view, const struct jd_step *test)
{
    struct jd_step step = *test;
    if (test->is.action == JD_DOES_LOAD &&
        !(jd_find_use(view, test, test->is.at[0].reg, &step) && step.is.action == JD_DOES_TEST &&
          step.is.at[1].kind == JD_OPERAND_REGISTER &&
          !jd_is_same_reg(step.is.at[0].reg, step.is.at[1].reg)))
        return;
    if (test->is.action == JD_DOES_LOAD || step.is.at[!step.is.memory].kind == JD_OPERAND_REGISTER)
        jd_hotspot_examine_thread_flag(view, test);
}

/* Generational ZGC tests the colour of the pointer that a store overwrites. The slow path starts
 * with the thread's buffer of such stores. On AArch64, `test` is what gives the mask. */
void jd_hotspot_examine_store_test(const struct jd_code_view *view, const struct jd_step *test)
{
    struct jd_step branch, slow;
    if (jd_find_branch(view, test, &branch) && jd_tests_equality(&branch) &&
        view->read(view, branch.target, &slow) && slow.is.action == JD_DOES_LOAD &&
        jd_is_vm_field(view, jd_memory_of(&slow)) && is_gc_field(jd_memory_of(&slow)) &&
        jd_memory_of(&slow)->size == 8 &&
        jd_give_detour(view, &branch, JD_ROLE_BARRIER, jd_is_call))
        jd_hotspot_give_barrier(view, &branch);
}

/* The serial and parallel collectors store a zero at a table plus the address shifted. */
static void examine_card_mark(const struct jd_code_view *view, const struct jd_step *shift)
{
    struct jd_step store;
    if (!jd_find_use(view, shift, shift->is.at[0].reg, &store) ||
        (store.is.action == JD_DOES_ADD && !jd_find_use(view, &store, store.is.at[0].reg, &store)))
        return;
    const struct jd_operand *memory = jd_memory_of(&store), *value = &store.is.at[!store.is.memory];
    bool stores_zero =
        jd_has_number(&store, 0) || value->reg.kind == JD_REG_ZERO ||
        (jd_arch_is_x86(view->method->arch) && jd_is_general(value->reg, X86_HEAP_BASE));
    /* The elements of an array come after its header. */
    if (store.is.action != JD_DOES_STORE || memory->size != 1 || memory->value || !stores_zero)
        return;
    jd_give(&store, JD_ROLE_BARRIER | JD_PURPOSE_COUNTS);
    jd_give_sources(view, &store, JD_ROLE_BARRIER,
                    JD_DOING(MOVE) | JD_DOING(INSERT) | JD_DOING(ADD) | JD_DOING(SHIFT_RIGHT));
}

/* G1 goes on to the card only if the pointer leaves the region that it is stored in. */
static void examine_region_test(const struct jd_code_view *view, const struct jd_step *test)
{
    struct jd_step branch;
    if (jd_find_branch(view, test, &branch) && jd_tests_equality(&branch) &&
        jd_give_detour(view, &branch, JD_ROLE_BARRIER, shifts_to_card)) {
        jd_give_check(view, &branch, JD_ROLE_BARRIER, 0);
        jd_give(test, JD_ROLE_BARRIER);
        jd_give_sources(view, test, JD_ROLE_BARRIER, JD_DOING(XOR) | JD_DOING(MOVE));
    }
}

/* Graal masks where the other compilers shift. */
void jd_hotspot_examine_mask(const struct jd_code_view *view, const struct jd_step *test)
{
    for (int bits = LEAST_REGION_SHIFT; bits <= MOST_REGION_SHIFT; bits++)
        if (test->is.at[1].value == -((int64_t)1 << bits))
            examine_region_test(view, test);
}

void jd_hotspot_examine_shift(const struct jd_code_view *view, const struct jd_step *shift)
{
    int64_t bits;
    struct jd_step branch;
    if (!jd_number_of(shift, &bits))
        return;
    if (bits == CARD_SHIFT) {
        examine_card_mark(view, shift);
    } else if (bits >= LEAST_REGION_SHIFT && bits <= MOST_REGION_SHIFT) {
        examine_region_test(view, shift);
    } else if (bits >= LEAST_COLOUR_SHIFT && bits <= MOST_COLOUR_SHIFT) {
        /* No Java code branches on the carry of a shift. */
        branch = *shift;
        if (jd_arch_is_x86(view->method->arch) && jd_step_on(view, &branch) &&
            branch.is.action == JD_DOES_BRANCH && jd_tests_unsigned(&branch))
            jd_hotspot_give_barrier(view, &branch);
    }
}
