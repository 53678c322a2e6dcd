/* Sorting and searching arrays of structs whose first member is a uint64_t key.
 * qsort will not do: it is not stable, and it takes heap memory, which a crash handler must not. */
#ifndef JD_BASE_SORT_H
#define JD_BASE_SORT_H

#include "base/arena.h"

/* Stable. Sorted input costs one pass and no memory. Out of memory, it leaves the order alone. */
void jd_sort(struct jd_arena *scratch, void *items, size_t count, size_t item_size);

/* The index of the first item whose key is `key` or more. */
size_t jd_lower_bound(const void *items, size_t count, size_t item_size, uint64_t key);

#define JD_SORT(scratch, vec) jd_sort(scratch, (vec).at, (vec).count, sizeof *(vec).at)
#define JD_LOWER_BOUND(vec, key) jd_lower_bound((vec).at, (vec).count, sizeof *(vec).at, key)

#endif
