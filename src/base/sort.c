#include "base/sort.h"

static uint64_t key_of(const char *item)
{
    return jd_load(item, sizeof(uint64_t), false);
}

/* The end of the ascending run that starts at `item`. */
static const char *run_end(const char *item, const char *end, size_t size)
{
    if (item == end)
        return end;
    while (item + size < end && key_of(item) <= key_of(item + size))
        item += size;
    return item + size;
}

/* Merges neighbouring runs, and returns how many runs that leaves. */
static size_t merge_pass(char *to, const char *from, size_t total, size_t size)
{
    const char *end = from + total;
    size_t runs = 0;
    for (; from < end; runs++) {
        const char *left = from, *middle = run_end(from, end, size);
        const char *right = middle, *stop = run_end(middle, end, size);
        for (; left < middle && right < stop; to += size) {
            const char **lesser = key_of(right) < key_of(left) ? &right : &left;
            memcpy(to, *lesser, size);
            *lesser += size;
        }
        to = mempcpy(to, left, (size_t)(middle - left));
        to = mempcpy(to, right, (size_t)(stop - right));
        from = stop;
    }
    return runs;
}

void jd_sort(struct jd_arena *scratch, void *items, size_t count, size_t item_size)
{
    size_t total = count * item_size;
    char *from = items;
    if (count < 2 || run_end(from, from + total, item_size) == from + total)
        return;
    char *to = jd_arena_alloc(scratch, total);
    if (!to)
        return;
    while (merge_pass(to, from, total, item_size) > 1) {
        char *merged = to;
        to = from;
        from = merged;
    }
    if (to != items)
        memcpy(items, to, total);
}

size_t jd_lower_bound(const void *items, size_t count, size_t item_size, uint64_t key)
{
    size_t low = 0;
    while (count > 0) {
        size_t half = count / 2;
        bool below = key_of((const char *)items + (low + half) * item_size) < key;
        low += below ? count - half : 0;
        count = half;
    }
    return low;
}
