/* Resolving the references of code whose process is gone. What is left of its memory is the history
 * of its generated code, and the read-only parts of the files that it had mapped. */
#ifndef JD_CAPTURE_LIVE_AFTERLIFE_H
#define JD_CAPTURE_LIVE_AFTERLIFE_H

#include "capture/live/capture.h"

/* Starts as all zero but for `watched`. */
struct jd_afterlife {
    struct jd_watched *watched;
    struct jd_process *process;
    struct jd_resolver *resolver;
    uint64_t time; /* at which the pages are read */
};

/* For a finished method whose bytes the pages had at `time`. False if memory ran out. */
bool jd_afterlife_resolve(struct jd_afterlife *afterlife, struct jitdis_method *method,
                          uint64_t time);

void jd_afterlife_deinit(struct jd_afterlife *afterlife);

#endif
