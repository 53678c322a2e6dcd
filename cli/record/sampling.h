/* Sampling with the perf program. perf watches the command and does not start it: as its parent it
 * would end it on Ctrl-C, and keep it from running where sampling is not permitted. */
#ifndef CLI_RECORD_SAMPLING_H
#define CLI_RECORD_SAMPLING_H

#include "record/folder.h"
#include "tool.h"

struct record_perf {
    const struct record_folder *folder;
    const char *event;  /* NULL for perf's default */
    unsigned frequency; /* 0 likewise */
    bool takes_callers;

    bool is_started;
    struct path program, data;
    struct tool recorder;
};

/* Returns once the process and all that it will start are being sampled.
 * If that cannot be, says what to do about it. */
void record_perf_start(struct record_perf *perf, pid_t process);

/* Stops the capture too, once no more samples can come. */
void record_perf_stop(struct record_perf *perf);

/* Puts the samples into the folder as text, and shows them to the capture.
 * Complains if it fails. */
bool record_perf_save(struct record_perf *perf);

#endif
