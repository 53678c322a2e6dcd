/* The one sort, which merges or goes by bytes, whichever is less work. */
#include "base/sort.h"
#include "support.h"

struct item {
    uint64_t key, first_place;
};

static void any_keys_come_out_in_order_and_equal_ones_keep_theirs(void **state)
{
    static const struct {
        const char *why;
        size_t count;
        uint64_t random_bits, step;
    } rows[] = {
        {"a few", 9, 0xff, 0},
        {"many equal", 3000, 0x30, 0},
        {"aligned addresses", 3000, 0xfffff0, 0},
        {"bits far apart", 3000, 0xc000000100000001, 0},
        {"all bits, merged", 300, UINT64_MAX, 0},
        {"all bits, by bytes", 3000, UINT64_MAX, 0},
        {"a few long runs", 3000, 0, UINT64_MAX / 1000},
    };
    uint64_t seed = 7;
    for (size_t r = 0; r < JD_COUNT(rows); r++) {
        size_t count = rows[r].count;
        struct item *items = allocate(count * sizeof *items);
        uint64_t *keys = allocate(count * sizeof *keys);
        for (size_t i = 0; i < count; i++) {
            keys[i] = (next_random(&seed) & rows[r].random_bits) + i * rows[r].step;
            items[i] = (struct item){keys[i], i};
        }
        struct jd_arena scratch = {0};
        jd_sort(&scratch, items, count, sizeof *items);
        jd_arena_deinit(&scratch);
        for (size_t i = 0; i < count; i++) {
            bool is_after = !i || items[i].key > items[i - 1].key ||
                            (items[i].key == items[i - 1].key &&
                             items[i].first_place > items[i - 1].first_place);
            if (!is_after || items[i].key != keys[items[i].first_place])
                FAIL("%s: item %zu", rows[r].why, i);
        }
    }
}

TEST_MAIN(TEST(any_keys_come_out_in_order_and_equal_ones_keep_theirs))
