#include "model/samples.h"

#include "base/sort.h"

const char *const jd_weight_units[] = {"samples", "nanoseconds", "events", NULL};

struct jd_heat jd_heat_in(const struct jd_samples *samples, uint64_t address, uint64_t size)
{
    struct jd_heat sum = {0};
    for (size_t i = JD_LOWER_BOUND(samples->counts, address);
         i < samples->counts.count && samples->counts.at[i].address - address < size; i++)
        jd_add_heat(&sum,
                    (struct jd_heat){samples->counts.at[i].weight, samples->counts.at[i].count});
    return sum;
}

void jd_samples_finish(struct jd_samples *samples, struct jd_arena *arena)
{
    JD_SORT(arena, samples->counts);
    struct jd_sample_count *counts = samples->counts.at;
    size_t kept = 0;
    for (size_t i = 0; i < samples->counts.count; i++) {
        if (!counts[i].weight)
            counts[i].weight = counts[i].count;
        if (kept && counts[kept - 1].address == counts[i].address) {
            counts[kept - 1].count += counts[i].count;
            counts[kept - 1].weight += counts[i].weight;
        } else {
            counts[kept++] = counts[i];
        }
    }
    samples->counts.count = kept;
    if (!samples->profile_weight)
        samples->profile_weight = samples->in_profile;
}
