#include "model/samples.h"

#include "base/sort.h"

uint64_t jd_samples_in(const struct jd_samples *samples, uint64_t address, uint64_t size)
{
    uint64_t sum = 0;
    for (size_t i = JD_LOWER_BOUND(samples->counts, address);
         i < samples->counts.count && samples->counts.at[i].address - address < size; i++)
        sum += samples->counts.at[i].count;
    return sum;
}

void jd_samples_finish(struct jd_samples *samples, struct jd_arena *arena)
{
    JD_SORT(arena, samples->counts);
    struct jd_sample_count *counts = samples->counts.at;
    size_t kept = 0;
    for (size_t i = 0; i < samples->counts.count; i++) {
        if (kept && counts[kept - 1].address == counts[i].address)
            counts[kept - 1].count += counts[i].count;
        else
            counts[kept++] = counts[i];
    }
    samples->counts.count = kept;
}
