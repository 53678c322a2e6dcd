/* The recorded command's process. It has our standard streams, terminal and process group. */
#ifndef CLI_RECORD_CHILD_H
#define CLI_RECORD_CHILD_H

#include "record/signals.h"

struct record_child {
    pid_t pid;
    int gate;
    struct record_signals signals;
    int exit_status; /* as a shell gives it */
    int fatal_signal;
};

/* Makes the process, which waits. From here on, signals that would end us are held.
 * Complains if it fails. */
bool record_child_prepare(struct record_child *child, char *const *command,
                          const struct jitdis_capture *capture);

/* Lets it run, and captures until its end. Complains if the command could not be started. */
bool record_child_run(struct record_child *child, const char *name, struct jitdis_capture *capture);

#endif
