/* Samples from perf, the code that they belong to, and what is hot. Part of <jitdis.h>. */
#ifndef JITDIS_PROFILE_H
#define JITDIS_PROFILE_H

#include "printer.h"
#include "source.h"

/* A profile is built in three steps: add samples, add the code of every input, finish. From then on
 * it is immutable, and a source that is opened with it gives each method its samples.
 * Of `options`, these functions use what says how to read, and `warn`. */
JITDIS_API enum jitdis_status jitdis_profile_create(struct jitdis_error *error,
                                                    struct jitdis_profile **out);

/* Reads the text of `perf script`, or the samples in a folder from "jitdis record". A folder that
 * has none is JITDIS_NO_CODE, and changes nothing. Messages say `name` for `path`, unless NULL. */
JITDIS_API enum jitdis_status jitdis_profile_add_samples(struct jitdis_profile *profile,
                                                         const char *path, const char *name,
                                                         const struct jitdis_open_options *options,
                                                         struct jitdis_error *error);

JITDIS_API uint64_t jitdis_profile_sample_count(const struct jitdis_profile *profile);

/* Notes where and when each method of `path` lay, whatever the patterns select. Input that cannot
 * be read is passed over without a word: reading it for its methods will tell. */
JITDIS_API enum jitdis_status jitdis_profile_add_code(struct jitdis_profile *profile,
                                                      const char *path,
                                                      const struct jitdis_open_options *options,
                                                      struct jitdis_error *error);

/* Gives each sample to the code that was at its address at its time, in its process. Warns of the
 * samples for which the inputs leave that open. */
JITDIS_API enum jitdis_status jitdis_profile_finish(struct jitdis_profile *profile,
                                                    const struct jitdis_open_options *options,
                                                    struct jitdis_error *error);

JITDIS_API void jitdis_profile_destroy(struct jitdis_profile *profile);

enum jitdis_time_kind {
    JITDIS_TIME_JIT,     /* compiled from the user's program or its libraries */
    JITDIS_TIME_RUNTIME, /* interpreter, builtins, stubs, and the runtime's own native code */
    JITDIS_TIME_OTHER,
};

/* "jit", "runtime" or "other". The string is static. */
JITDIS_API const char *jitdis_time_kind_name(enum jitdis_time_kind kind);

struct jitdis_hot_share {
    uint64_t weight, samples;
    enum jitdis_time_kind kind;
    const char *name; /* a tier, a kind of runtime code, or a file */
};

/* A stretch of one method. The regions of a method do not overlap. */
struct jitdis_hot_region {
    uint64_t weight, samples;
    size_t method;         /* index in `methods` */
    uint64_t address, end; /* of its first instruction, and just past its last */
    /* The loop that it is, or is a part of; all 0 if there is none. */
    uint64_t loop_address, loop_weight, loop_samples; /* the samples include those of inner loops */
    uint32_t loop_label, loop_depth;
};

/* One compilation, or a native function that only perf has named. */
struct jitdis_hot_method {
    uint64_t weight, samples;
    enum jitdis_time_kind kind;
    const char *name;
    const char *share;                  /* the name of the share that it counts in */
    uint64_t address;                   /* 0 for a native function */
    uint64_t size;                      /* likewise */
    uint32_t pid;                       /* 0: not known */
    const struct jitdis_method *method; /* with its samples; NULL if its code was not read */
    const size_t *regions;              /* indexes in `regions`, hottest first */
    size_t region_count;
};

/* Everything in it is hottest first, and lasts until jitdis_hot_destroy. */
struct jitdis_hot {
    uint64_t samples;                      /* in the profile */
    uint64_t in_code;                      /* of them, those in the code of the inputs */
    uint64_t ambiguous;                    /* of them, those that may belong elsewhere */
    size_t process_count;                  /* of those whose code has samples */
    const struct jitdis_hot_share *shares; /* by kind first; they add up to `samples` */
    const struct jitdis_hot_method *methods;
    const struct jitdis_hot_region *regions; /* of every method whose code was read */
    size_t share_count, method_count, region_count;
    uint64_t unlisted_count, unlisted_samples; /* of the methods past `most_methods` */
    size_t unread_count; /* inputs that could not be read; `warn` has heard why */
    uint64_t weight;     /* of all samples: what percentages are of */
    uint64_t unlisted_weight;
    enum jitdis_weight_unit unit;
};

struct jitdis_hot_options {
    size_t size;
    size_t most_methods; /* 0: all. If none of them is JIT code, the hottest that is comes too */
    bool only_code;      /* leave out native functions */
    bool skip_code;      /* rank only: no method is kept, and there are no regions */
    char unused[6];      /* never read */
};

/* Ranks the methods that the patterns of `open` select, and reads the hottest of them from `paths`,
 * the inputs whose code was added to `open->profile`. Keeps that profile. */
JITDIS_API enum jitdis_status jitdis_hot_create(const char *const *paths, size_t path_count,
                                                const struct jitdis_open_options *open,
                                                const struct jitdis_hot_options *options,
                                                struct jitdis_error *error,
                                                struct jitdis_hot **out);

/* As text: the shares, the methods and, in about `lines` lines that they share, the first
 * `region_count` regions. As JSON: a listing for each method whose code was read. As HTML: a whole
 * page with all of it. With `summary` in the options, each has just the shares and the ranking. */
JITDIS_API enum jitdis_status jitdis_hot_print(const struct jitdis_hot *hot,
                                               const struct jitdis_print_options *options,
                                               size_t region_count, size_t lines,
                                               struct jitdis_sink sink, struct jitdis_error *error);

JITDIS_API void jitdis_hot_destroy(struct jitdis_hot *hot);

#endif
