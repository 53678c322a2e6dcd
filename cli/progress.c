#include "progress.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    TICKS_PER_SECOND = 5,
    NANOSECONDS = 1000000000,
};

static struct {
    pthread_mutex_t lock;
    pthread_cond_t stopped;
    pthread_t thread;
    const char *doing; /* NULL when there is no thread */
    bool is_drawn;
    _Atomic uint64_t methods;
} progress = {.lock = PTHREAD_MUTEX_INITIALIZER, .stopped = PTHREAD_COND_INITIALIZER};

/* The cursor is left at the line's start, so whatever is written next goes over it. */
static void draw(unsigned seconds)
{
    char count[40] = "";
    uint64_t methods = atomic_load_explicit(&progress.methods, memory_order_relaxed);
    if (methods)
        snprintf(count, sizeof count, ", %" PRIu64 " methods", methods);
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    if (foreground > 0 && foreground != getpgrp())
        return;
    fprintf(stderr, "jitdis: %s%s, %u s\x1b[K\r", progress.doing, count, seconds);
    progress.is_drawn = true;
}

static void erase(void)
{
    if (progress.is_drawn)
        fputs("\x1b[K", stderr);
    progress.is_drawn = false;
}

static void *tick(void *unused)
{
    pthread_mutex_lock(&progress.lock);
    for (unsigned ticks = 1; progress.doing; ticks++) {
        struct timespec next;
        clock_gettime(CLOCK_REALTIME, &next);
        long sum = next.tv_nsec + NANOSECONDS / TICKS_PER_SECOND;
        next = (struct timespec){next.tv_sec + sum / NANOSECONDS, sum % NANOSECONDS};
        pthread_cond_timedwait(&progress.stopped, &progress.lock, &next);
        if (progress.doing && ticks >= TICKS_PER_SECOND)
            draw(ticks / TICKS_PER_SECOND);
    }
    pthread_mutex_unlock(&progress.lock);
    return unused;
}

bool cli_takes_escapes(int fd)
{
    const char *terminal = getenv("TERM");
    return isatty(fd) && !(terminal && strcmp(terminal, "dumb") == 0);
}

void cli_progress_step(const char *doing)
{
    if (!cli_takes_escapes(STDERR_FILENO))
        return;
    cli_progress_count(0);
    pthread_mutex_lock(&progress.lock);
    if (progress.doing || pthread_create(&progress.thread, NULL, tick, NULL) == 0)
        progress.doing = doing;
    pthread_mutex_unlock(&progress.lock);
}

void cli_progress_count(uint64_t methods)
{
    atomic_store_explicit(&progress.methods, methods, memory_order_relaxed);
}

void cli_progress_clear(void)
{
    pthread_mutex_lock(&progress.lock);
    erase();
    pthread_mutex_unlock(&progress.lock);
}

void cli_progress_stop(void)
{
    pthread_mutex_lock(&progress.lock);
    bool has_thread = progress.doing;
    pthread_t thread = progress.thread;
    progress.doing = NULL;
    erase();
    pthread_cond_signal(&progress.stopped);
    pthread_mutex_unlock(&progress.lock);
    if (has_thread)
        pthread_join(thread, NULL);
}
