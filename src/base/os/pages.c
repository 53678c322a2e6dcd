#include "base/os/pages.h"

#include <sys/mman.h>
#include <unistd.h>

enum {
    LEAST_RELEASE = 1 << 20
};

void jd_release_pages(const void **start, const void *end)
{
    uintptr_t from = (uintptr_t)*start, to = (uintptr_t)end;
    if (to < from + LEAST_RELEASE)
        return;
    uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
    from += -from % page;
    to -= to % page;
    madvise((void *)from, to - from, MADV_DONTNEED); // NOLINT(performance-no-int-to-ptr)
    *start = (const char *)end - (uintptr_t)end % page;
}
