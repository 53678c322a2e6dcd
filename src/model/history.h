/* A history while it is put together from a run's code and its compilers' logs. Everything lies in
 * its arena, where a failure shows. */
#ifndef JD_MODEL_HISTORY_H
#define JD_MODEL_HISTORY_H

#include <math.h>

#include "jitdis/history.h"
#include "model/method.h"
#include "model/string_map.h"

#define JD_NO_TIME ((double)NAN)

/* One log's times are seconds since its process started. */
struct jd_log_clock {
    double offset; /* adding it gives the clock of the code; NaN: not known */
    const char *path;
    size_t entry_count, matched_count; /* of its compilations or deoptimizations */
};

struct jd_compilation {
    /* Its times are those of `clock` if there is one, and else the code's own. */
    struct jitdis_compilation shown;
    struct jd_log_clock *clock;
    const char *name, *signature;
    const struct jd_runtime *runtime;
    uint32_t pid;
    JD_VEC(struct jitdis_deoptimization) deoptimizations;
    JD_VEC(struct jitdis_inlining) inlinings;

    bool has_code;                          /* an input holds its bytes */
    bool has_moved;                         /* so its first address may be reused while it lives */
    double loaded;                          /* the time that came with the bytes, or NaN */
    bool is_selected;                       /* by the user's patterns */
    struct jd_compilation *next_at_address; /* of those that a log tells of */
};

/* What V8 logs. It names no compilation, so the one that it is about must be searched for. */
struct jd_loose_deoptimization {
    struct jd_log_clock *clock;
    double seconds; /* or NaN */
    const char *reason;
    const char *function, *tier; /* NULL: not known */
    uint64_t code_address;       /* the code's first byte, or 0 */
    uint64_t exit_address;       /* just past the call that left the code, or 0 */
    int64_t number; /* of the compilation, in the log's own count; negative: not known */
    const struct jitdis_site *site;
    enum jitdis_ending ending; /* JITDIS_ENDING_NONE if the code stays in use */
};

struct jd_history {
    struct jitdis_history report; /* first, since the public handle points to it */
    struct jd_arena arena;
    JD_VEC(struct jd_compilation *) compilations;
    JD_VEC(struct jd_loose_deoptimization) loose;
    JD_VEC(struct jd_log_clock *) clocks;
    JD_VEC(const char *) warnings;
    double first_load; /* of any code, the runtime's own too; or NaN */

    struct jd_string_map strings, sites;
    struct jd_string_map logged_at; /* by address: the first compilation that a log has there */
    struct jd_string_map by_code;   /* for finding a compilation when its code is read again */
};

/* The one copy of a text, so that texts compare by their address. "" if memory ran out. */
const char *jd_history_string(struct jd_history *history, const char *text, size_t size);

/* NULL if memory ran out. */
struct jd_compilation *jd_add_compilation(struct jd_history *history);

/* The one site of a compilation with this caller, function and index. `function` is from
 * jd_history_string. NULL if memory ran out. */
struct jitdis_site *jd_history_site(struct jd_history *history, const struct jd_compilation *owner,
                                    const struct jitdis_site *caller, const char *function,
                                    int32_t bytecode_index);

/* The site that a frame is at, given the site of its caller; NULL if no log names it. */
struct jitdis_site *jd_find_site(const struct jd_history *history,
                                 const struct jd_compilation *owner,
                                 const struct jitdis_site *caller, const struct jd_frame *frame);

/* Counts it with the last one if that is alike. Its reason is from jd_history_string. */
void jd_add_deoptimization(struct jd_history *history, struct jd_compilation *compilation,
                           struct jitdis_deoptimization deoptimization);

/* Only the first ending that is told holds. */
void jd_end_compilation(struct jd_compilation *compilation, enum jitdis_ending ending,
                        const char *reason, double seconds);

#endif
