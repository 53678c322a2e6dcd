/* Work on all cores, with output in the order of the input. */
#ifndef CLI_PARALLEL_H
#define CLI_PARALLEL_H

#include "output.h"

struct cli_work {
    void *shared;
    /* Makes a thread's own state, which writes to `sink`. NULL on failure, after complaining. */
    void *(*start)(void *shared, struct jitdis_sink sink);
    /* May be NULL. Comes before each `take`, in any number of threads at once. */
    void (*prepare)(void *shared);
    /* Moves the next batch into the worker; false if there is none. One thread at a time is in
     * here. Sets `*is_last` if it knows that no batch follows, which saves starting a thread. */
    bool (*take)(void *shared, void *worker, bool *is_last);
    /* False stops all work. Complains itself, unless it was the sink that failed. */
    bool (*process)(void *worker);
    void (*finish)(void *worker);
};

/* False if the work was stopped, for a reason other than a failed write (which `output` keeps). */
bool cli_run_parallel(const struct cli_work *work, unsigned jobs, struct cli_output *output);

#endif
