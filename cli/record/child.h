/* The recorded command's process. It has our standard streams, terminal and process group. */
#ifndef CLI_RECORD_CHILD_H
#define CLI_RECORD_CHILD_H

#include <signal.h>

#include "cli.h"

struct record_child {
    pid_t pid;
    int gate;
    sigset_t held, original_mask;
    int exit_status; /* as a shell gives it */
    int fatal_signal;
};

/* Makes the process, which waits. From here on, signals that would end us are held.
 * Complains if it fails. */
bool record_child_prepare(struct record_child *child, char *const *command, size_t word_count,
                          const char *folder, bool takes_callers);

/* Lets it run, and waits for its end. Complains if the command could not be started. */
bool record_child_run(struct record_child *child, const char *name);

/* Forgets the signals that came in the meantime, and lets later ones through. */
void record_child_release_signals(const struct record_child *child);

#endif
