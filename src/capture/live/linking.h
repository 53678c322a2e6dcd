/* Reading the methods that a runtime has reported again from its process. A runtime reports code
 * before it has linked it, and says nothing of what the code refers to. */
#ifndef JD_CAPTURE_LIVE_LINKING_H
#define JD_CAPTURE_LIVE_LINKING_H

#include "capture/live/capture.h"

/* For the methods that have had time to be linked. Sets the process's `next_round`. */
void jd_link_those_due(struct jitdis_capture *capture, struct jd_watched *watched);

/* For all methods from `start` to `end`, which are about to vanish. */
void jd_link_all(struct jitdis_capture *capture, struct jd_watched *watched, uint64_t start,
                 uint64_t end);

/* The names of all its loads, which the process keeps. NULL if memory ran out. */
struct jd_symbols *jd_names_of_loads(struct jd_watched *watched);

#endif
