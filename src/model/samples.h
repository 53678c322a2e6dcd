/* What a profile says of one method. */
#ifndef JD_MODEL_SAMPLES_H
#define JD_MODEL_SAMPLES_H

#include "base/arena.h"
#include "jitdis/source.h"

/* Shares and ranks go by weight. The count tells how far a share can be trusted. */
struct jd_heat {
    uint64_t weight, count;
};

struct jd_sample_count {
    uint64_t address, count;
    uint64_t weight; /* the sum of their periods; 0 becomes `count` when the method is finished */
};

struct jd_samples {
    JD_VEC(struct jd_sample_count) counts; /* by address, each once, when the method is finished */
    uint64_t in_profile;                   /* the samples of all code; 0 if there is no profile */
    uint64_t profile_weight;               /* their weight: what percentages are of */
    enum jitdis_weight_unit unit;
};

/* The samples that lie in `size` bytes from `address`. */
struct jd_heat jd_heat_in(const struct jd_samples *samples, uint64_t address, uint64_t size);

static inline struct jd_heat jd_heat_total(const struct jd_samples *samples)
{
    return jd_heat_in(samples, 0, UINT64_MAX);
}

static inline uint64_t jd_samples_in(const struct jd_samples *samples, uint64_t address,
                                     uint64_t size)
{
    return jd_heat_in(samples, address, size).count;
}

static inline uint64_t jd_samples_total(const struct jd_samples *samples)
{
    return jd_heat_total(samples).count;
}

static inline void jd_add_heat(struct jd_heat *sum, struct jd_heat more)
{
    sum->weight += more.weight;
    sum->count += more.count;
}

static inline double jd_percent(uint64_t part, uint64_t whole)
{
    return whole ? 100 * (double)part / (double)whole : 0;
}

/* The words for `unit` in JSON, ended by NULL. */
extern const char *const jd_weight_units[];

/* Sorts the counts and joins those of one address. */
void jd_samples_finish(struct jd_samples *samples, struct jd_arena *arena);

#endif
