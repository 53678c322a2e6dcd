/* What a profile says of one method. */
#ifndef JD_MODEL_SAMPLES_H
#define JD_MODEL_SAMPLES_H

#include "base/arena.h"

struct jd_sample_count {
    uint64_t address, count;
};

struct jd_samples {
    JD_VEC(struct jd_sample_count) counts; /* by address, each once, when the method is finished */
    uint64_t in_profile; /* of all code: what percentages are of. 0 if there is no profile. */
};

/* How many lie in `size` bytes from `address`. */
uint64_t jd_samples_in(const struct jd_samples *samples, uint64_t address, uint64_t size);

static inline uint64_t jd_samples_total(const struct jd_samples *samples)
{
    return jd_samples_in(samples, 0, UINT64_MAX);
}

/* Sorts the counts and joins those of one address. */
void jd_samples_finish(struct jd_samples *samples, struct jd_arena *arena);

#endif
