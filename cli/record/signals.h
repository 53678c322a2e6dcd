/* Signals that would end us are held while we record, so that the recording is always finished. */
#ifndef CLI_RECORD_SIGNALS_H
#define CLI_RECORD_SIGNALS_H

#include <signal.h>

#include "cli.h"

/* How long the capture works between two checks for signals. */
#define RECORD_STEP_MILLISECONDS 10

struct record_signals {
    sigset_t held, original_mask;
};

void record_hold_signals(struct record_signals *signals);

/* Takes one that has come, without waiting. */
bool record_take_signal(const struct record_signals *signals, siginfo_t *signal);

/* Forgets the signals that came in the meantime, and lets later ones through. */
void record_release_signals(const struct record_signals *signals);

#endif
