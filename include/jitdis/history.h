/* Each method's compilations in order, and why each ended. Part of <jitdis.h>. */
#ifndef JITDIS_HISTORY_H
#define JITDIS_HISTORY_H

#include "printer.h"
#include "source.h"

/* A place in a function. With a caller, the function was inlined there. */
struct jitdis_site {
    const struct jitdis_site *caller;
    const char *function, *file; /* either may be NULL */
    uint32_t line, column;       /* 0: not known */
    int32_t bytecode_index;      /* negative: not known */
};

/* All times that a compilation went back to the interpreter at one place, for one reason. */
struct jitdis_deoptimization {
    double seconds; /* of the first */
    uint64_t count;
    const char *reason;             /* in the runtime's words */
    const struct jitdis_site *site; /* may be NULL */
    uint64_t address;               /* just past the call that left the code; 0: not known */
};

struct jitdis_inlining {
    const struct jitdis_site *site;
    const char *callee, *reason;
    bool is_inlined;
};

enum jitdis_ending {
    JITDIS_ENDING_NONE,        /* it was in use to the end, or nothing is known */
    JITDIS_ENDING_FOLLOWED,    /* all that is known: a later compilation, of the tier `reason` */
    JITDIS_ENDING_REPLACED,    /* by a compilation of the tier `reason` */
    JITDIS_ENDING_DEOPTIMIZED, /* a check in it failed */
    JITDIS_ENDING_INVALIDATED, /* the runtime withdrew it; `reason` may be NULL */
    JITDIS_ENDING_FREED,       /* by then, its memory held other code or none */
    JITDIS_ENDING_FAILED,      /* the compiler gave up, so there is no code */
};

/* "followed", "replaced", ...; NULL for JITDIS_ENDING_NONE. The string is static. */
JITDIS_API const char *jitdis_ending_name(enum jitdis_ending ending);

struct jitdis_compilation {
    double seconds, end_seconds;
    const char *tier; /* may be NULL */
    uint64_t address, size;
    uint64_t samples, weight;
    uint64_t id; /* HotSpot's number for it; 0: not known */
    enum jitdis_ending ending;
    const char *reason;
    const struct jitdis_deoptimization *deoptimizations; /* in order of time */
    const struct jitdis_inlining *inlinings;             /* in the compiler's order */
    size_t deoptimization_count, inlining_count;
};

struct jitdis_method_history {
    const char *name;      /* without any mark of a tier */
    const char *signature; /* may be NULL */
    uint32_t pid;          /* 0: not known */
    const struct jitdis_compilation *compilations;
    size_t compilation_count;
    /* If it was compiled again and again: the most compilations in one tier, and that tier. */
    size_t repeats;
    const char *repeated_tier;
};

/* Everything in it lasts until jitdis_history_destroy. Any number of threads may read it.
 * Seconds count from the profile's first sample, or else from the first code; NaN is not known. */
struct jitdis_history {
    const struct jitdis_method_history *methods; /* in order of their first compilation */
    size_t method_count, compilation_count, process_count;
    uint64_t weight;         /* of all samples; 0 without a profile */
    const bool *is_only_log; /* for each path: it is a compiler's log that holds no code */
    size_t unread_count;     /* inputs that could not be read */
    /* What is amiss with the logs. `warn` hears only of the code, as it does from a source. */
    const char *const *warnings;
    size_t warning_count;
};

/* Whether a file, or any in a folder, is a compiler's log: HotSpot's LogCompilation, or what V8
 * writes for --trace-deopt or --log-deopt. Unless `reads_all`, only the start of a file counts. */
JITDIS_API bool jitdis_has_compiler_log(const char *path, bool reads_all);

/* Reads the code and the compilers' logs of one run from `paths`, none of which may be a pipe.
 * The runtime's own code is left out. The patterns of `options` select methods, its profile gives
 * samples, and without `skip_notes` sites get their lines. A source that is opened with the option
 * `history` gives each method notes on its inlining and its deoptimizations. */
JITDIS_API enum jitdis_status jitdis_history_create(const char *const *paths, size_t path_count,
                                                    const struct jitdis_open_options *options,
                                                    struct jitdis_error *error,
                                                    struct jitdis_history **out);

/* As text, or as JSON with an object for each method. */
JITDIS_API enum jitdis_status jitdis_history_print(const struct jitdis_history *history,
                                                   const struct jitdis_print_options *options,
                                                   struct jitdis_sink sink,
                                                   struct jitdis_error *error);

JITDIS_API void jitdis_history_destroy(struct jitdis_history *history);

#endif
