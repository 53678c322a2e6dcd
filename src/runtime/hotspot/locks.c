/* The fast paths of monitorenter and monitorexit. Their form differs with each release and
 * compiler, but each has a compare-and-swap, and its branches lead only to its own instructions or
 * to its slow path. */
#include "runtime/hotspot/role_rules.h"

enum {
    LONGEST_LOCK = 96, /* instructions */
    LONGEST_TEST = 8,  /* from one of its branches to the next */
    MOST_LABELS = 24,
};

static bool stays_in_lock(const struct jd_code_view *view, const struct jd_step *branch,
                          const struct jd_step *guard)
{
    struct jd_step target;
    return (branch->target > branch->address && branch->target <= guard->address) ||
           (view->read(view, branch->target, &target) && jd_role_of(&target) == JD_ROLE_LOCK);
}

bool jd_hotspot_give_lock(const struct jd_code_view *view, const struct jd_step *guard)
{
    /* Going backwards, the labels that have been passed and whose branches have not. */
    uint64_t labels[MOST_LABELS], start = 0;
    size_t label_count = 0, since_branch = 0;
    bool has_swap = false;
    struct jd_step step = *guard, first = *guard;
    for (int n = 0; n < LONGEST_LOCK && label_count < MOST_LABELS; n++) {
        if (step.has_label)
            labels[label_count++] = step.address;
        if (!view->read_before(view, step.address, &step) || step.is.action == JD_DOES_CALL ||
            step.is.action == JD_DOES_RETURN || (start && ++since_branch > LONGEST_TEST))
            break;
        bool swaps = step.is.action == JD_DOES_COMPARE_AND_SWAP || step.is.is_locked;
        has_swap |= swaps;
        /* Before the first test, a branch to the end may be the program's own. */
        if (step.target && !stays_in_lock(view, &step, guard) && start)
            break;
        for (size_t i = label_count; i-- > 0;)
            if (labels[i] == step.target)
                labels[i] = labels[--label_count];
        if ((step.target || swaps) && !label_count && has_swap) {
            start = step.address;
            first = step;
        }
        since_branch = step.target || swaps ? 0 : since_branch;
    }
    if (!start)
        return false;
    jd_give(guard, JD_ROLE_LOCK | JD_PURPOSE_COUNTS);
    for (; start < guard->address && view->read(view, start, &step); start = step.end)
        jd_give(&step, JD_ROLE_LOCK);
    if (first.is.action != JD_DOES_BRANCH || jd_find_comparison(view, &first, &first)) {
        jd_give(&first, JD_ROLE_LOCK);
        jd_give_sources(view, &first, JD_ROLE_LOCK, JD_DOING(OR) | JD_DOING(ADDRESS));
        /* The object's first word says how it is locked. */
        if (jd_find_definition(view, &first, first.is.at[0].reg, &step) &&
            step.is.action == JD_DOES_LOAD && !jd_memory_of(&step)->value)
            jd_give(&step, JD_ROLE_LOCK);
    }
    return true;
}
