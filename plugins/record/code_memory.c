/* Part of the library that is preloaded into a recorded command.
 *
 * The recorder copies generated code now and then, which would miss code that lives only briefly.
 * So a process lets it look before such memory is freed or made writable, and before it ends. */
#undef _FILE_OFFSET_BITS /* which renames mmap */
#undef _TIME_BITS
#include <stdarg.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "interposing.h"
#include "recorded.h"
#include "v8_isolate.h"

enum {
    MOST_RANGES = 512,
    /* A process that has used less time has too few samples to be worth a last look, unless it is
     * known to have generated code. */
    LEAST_CLOCK_TICKS = CLOCKS_PER_SEC / 100,
};

/* A JIT may make its code writable thousands of times a second, so a process waits for only one
 * part in so many of its time, after a first 50 ms. Code that is freed is gone for good, and is
 * worth a second. */
#define RUN_PER_WAIT 20
#define CREDIT_FOR_WRITES (RUN_PER_WAIT * UINT64_C(50000000))
#define CREDIT_FOR_FREES (RUN_PER_WAIT * UINT64_C(1000000000))

/* Memory that has been executable. Threads change this without a lock: a range too many costs a
 * needless look, and one too few leaves that memory to the looks in passing. */
static struct range {
    _Atomic uintptr_t start, end;
} ranges[MOST_RANGES];
static atomic_size_t range_count;

static atomic_bool is_sandboxed;
static _Atomic uint64_t paid_until;

/* NULL until our constructor has run. Looking them up later could call them again. */
static void *(*next_mmap)(void *, size_t, int, int, int, off64_t);
static int (*next_munmap)(void *, size_t);
static int (*next_mprotect)(void *, size_t, int);
static int (*next_madvise)(void *, size_t, int);

__attribute__((constructor)) static void find_next_functions(void)
{
    next_mmap = NEXT(mmap64);
    next_munmap = NEXT(munmap);
    next_mprotect = NEXT(mprotect);
    next_madvise = NEXT(madvise);
}

static struct range *end_of_ranges(void)
{
    size_t count = range_count;
    return ranges + (count < MOST_RANGES ? count : MOST_RANGES);
}

static void remember_code(const void *address, size_t size)
{
    uintptr_t start = (uintptr_t)address, end = start + size;
    struct range *unused = NULL;
    for (struct range *range = ranges, *last = end_of_ranges(); range < last; range++) {
        if (!range->end) {
            unused = range;
        } else if (start <= range->end && range->start <= end) {
            range->start = start < range->start ? start : range->start;
            range->end = end > range->end ? end : range->end;
            return;
        }
    }
    struct range *range = unused ? unused : &ranges[range_count++ % MOST_RANGES];
    range->start = start;
    range->end = end;
}

static bool may_hold_code(const void *address, size_t size, bool forgets)
{
    uintptr_t start = (uintptr_t)address, end = start + size;
    bool overlaps = false;
    for (struct range *range = ranges, *last = end_of_ranges(); range < last; range++) {
        overlaps |= start < range->end && range->start < end;
        if (forgets && start <= range->start && range->end <= end)
            range->end = 0;
    }
    return overlaps;
}

static uint64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

/* Each wait moves `paid_until` on by a multiple of its length. A process waits only while that is
 * less than `credit` ahead of the present. */
static void let_look(enum jd_request_kind kind, const void *address, size_t size, uint64_t credit)
{
    uint64_t start = is_sandboxed ? 0 : now(), paid = paid_until;
    if (!start || paid > start + credit)
        return;
    recorder_tell(kind, (uintptr_t)address, size, "");
    paid_until = (paid > start ? paid : start) + RUN_PER_WAIT * (now() - start);
}

static void before_free(const void *address, size_t size, bool forgets)
{
    if (v8_has_begun_to_end())
        recorder_tell(JD_REQUEST_BEFORE_END, 0, 0, "");
    if (may_hold_code(address, size, forgets))
        let_look(JD_REQUEST_BEFORE_FREE, address, size, CREDIT_FOR_FREES);
}

static void before_write(const void *address, size_t size)
{
    if (may_hold_code(address, size, false))
        let_look(JD_REQUEST_BEFORE_WRITE, address, size, CREDIT_FOR_WRITES);
}

static void *map_directly(void *address, size_t size, int protection, int flags, int fd,
                          off64_t offset)
{
#ifdef SYS_mmap2
    return (void *)syscall(SYS_mmap2, address, size, protection, flags, fd, (long)(offset / 4096));
#else
    return (void *)syscall(SYS_mmap, address, size, protection, flags, fd, offset);
#endif
}

EXPORTED void *mmap64(void *addr, size_t len, int prot, int flags, int fd, off64_t offset)
{
    if (flags & MAP_FIXED)
        before_free(addr, len, true);
    void *memory = (next_mmap ? next_mmap : map_directly)(addr, len, prot, flags, fd, offset);
    if (memory != MAP_FAILED && prot & PROT_EXEC)
        remember_code(memory, len);
    return memory;
}

EXPORTED void *mmap(void *addr, size_t len, int prot, int flags, int fd, off_t offset)
{
    return mmap64(addr, len, prot, flags, fd, offset);
}

EXPORTED int munmap(void *addr, size_t len)
{
    before_free(addr, len, true);
    return next_munmap ? next_munmap(addr, len) : (int)syscall(SYS_munmap, addr, len);
}

EXPORTED int mprotect(void *addr, size_t len, int prot)
{
    if (prot == PROT_NONE)
        before_free(addr, len, true);
    else if (prot & PROT_WRITE || !(prot & PROT_EXEC))
        before_write(addr, len);
    if (prot & PROT_EXEC)
        remember_code(addr, len);
    return next_mprotect ? next_mprotect(addr, len, prot)
                         : (int)syscall(SYS_mprotect, addr, len, prot);
}

EXPORTED int madvise(void *addr, size_t len, int advice)
{
    if (advice == MADV_DONTNEED || advice == MADV_FREE || advice == MADV_REMOVE)
        before_free(addr, len, false);
    return next_madvise ? next_madvise(addr, len, advice)
                        : (int)syscall(SYS_madvise, addr, len, advice);
}

/* A sandbox, such as a browser's, starts with one of these, and may then end the process for any
 * call that it does not expect. */
EXPORTED int prctl(int option, ...)
{
    unsigned long values[4];
    va_list arguments;
    va_start(arguments, option);
    for (size_t i = 0; i < 4; i++)
        values[i] = va_arg(arguments, unsigned long);
    va_end(arguments);
    if (option == PR_SET_NO_NEW_PRIVS || option == PR_SET_SECCOMP) {
        is_sandboxed = true;
        recorder_fall_silent();
    }
    return (int)syscall(SYS_prctl, option, values[0], values[1], values[2], values[3]);
}

__attribute__((destructor)) static void before_end(void)
{
    if (!is_sandboxed && (range_count || clock() >= LEAST_CLOCK_TICKS))
        recorder_tell(JD_REQUEST_BEFORE_END, 0, 0, "");
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier): it is the C library's name */
EXPORTED void _exit(int status)
{
    before_end();
    for (;;)
        syscall(SYS_exit_group, status);
}
