/* Times, in nanoseconds. */
#ifndef JD_BASE_CLOCK_H
#define JD_BASE_CLOCK_H

#include <stdint.h>
#include <time.h>

#define JD_MILLISECOND UINT64_C(1000000)
#define JD_SECOND (1000 * JD_MILLISECOND)

/* 0 if there is no such clock. */
static inline uint64_t jd_read_clock(clockid_t clock)
{
    struct timespec time = {0};
    clock_gettime(clock, &time);
    return (uint64_t)time.tv_sec * JD_SECOND + (uint64_t)time.tv_nsec;
}

/* The clock of jitdumps, and of "perf record -k mono". */
static inline uint64_t jd_monotonic_time(void)
{
    return jd_read_clock(CLOCK_MONOTONIC);
}

#endif
