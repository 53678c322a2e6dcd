/* Code that no runtime has reported. Samples say where and when it ran, and the history of the
 * pages what was there. */
#ifndef JD_CAPTURE_LIVE_UNNAMED_H
#define JD_CAPTURE_LIVE_UNNAMED_H

#include "capture/live/capture.h"

/* For a process that has ended, and with samples in order of time. False if the recording will have
 * no code at that address. */
bool jd_unnamed_add_sample(struct jd_watched *watched, uint64_t address, uint64_t time,
                           bool is_return);

/* Adds a method to our dump of the process for each piece of code that was sampled. */
void jd_unnamed_store(struct jitdis_capture *capture, struct jd_watched *watched);

/* Accepts NULL. */
void jd_unnamed_destroy(struct jd_unnamed *unnamed);

#endif
