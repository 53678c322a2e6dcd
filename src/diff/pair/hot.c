/* Pairing only the code that matters. Which methods a JIT compiles, and how often, varies from run
 * to run, but the compilation in which a hot method spends its time seldom does. */
#include "base/sort.h"
#include "diff/pair/pairing.h"

/* Leaves one of the compilations of a method on one side. Returns whether the method is hot. */
static bool keep_hottest(struct jitdis_pairing *pairing, const struct jd_ordered *compilations,
                         size_t count)
{
    struct jd_waiting *best = &pairing->waiting[compilations->entry];
    double percent = 0;
    for (size_t i = 0; i < count; i++) {
        struct jd_waiting *entry = &pairing->waiting[compilations[i].entry];
        percent += entry->percent;
        entry->is_gone = true;
        /* Of those without samples, the last is likeliest to be the best code. */
        best = entry->percent >= best->percent ? entry : best;
    }
    best->is_gone = false;
    return best->is_hot = percent >= pairing->options.hot_percent;
}

size_t jd_keep_hot_namesakes(struct jitdis_pairing *pairing, struct jd_ordered *group, size_t count,
                             struct jd_arena *scratch)
{
    struct jd_ordered *by_place = jd_arena_zeroed(scratch, count, sizeof *by_place);
    if (!by_place)
        return 0;
    for (size_t i = 0; i < count; i++) {
        const struct jd_waiting *entry = &pairing->waiting[group[i].entry];
        by_place[i] = (struct jd_ordered){entry->place << 1 | entry->side, group[i].entry};
    }
    jd_sort(scratch, by_place, count, sizeof *by_place);
    bool has_hot = false;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && by_place[end].key == by_place[first].key)
            end++;
        has_hot |= keep_hottest(pairing, by_place + first, end - first);
    }

    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        struct jd_ordered item = group[i];
        if (pairing->waiting[item.entry].is_gone)
            continue;
        group[i] = group[kept];
        group[kept++] = item;
    }
    return has_hot ? kept : 0;
}
