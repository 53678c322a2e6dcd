#include "record/signals.h"

#include <time.h>

void record_hold_signals(struct record_signals *signals)
{
    static const int numbers[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2, SIGCHLD};
    sigemptyset(&signals->held);
    for (size_t i = 0; i < CLI_COUNT(numbers); i++)
        sigaddset(&signals->held, numbers[i]);
    sigprocmask(SIG_BLOCK, &signals->held, &signals->original_mask);
}

bool record_take_signal(const struct record_signals *signals, siginfo_t *signal)
{
    return sigtimedwait(&signals->held, signal, &(struct timespec){0}) > 0;
}

void record_release_signals(const struct record_signals *signals)
{
    while (record_take_signal(signals, NULL))
        continue;
    sigprocmask(SIG_SETMASK, &signals->original_mask, NULL);
}
