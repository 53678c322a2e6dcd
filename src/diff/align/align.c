/* Myers's shortest edit script, with a cap on its length. Past the cap, stretches that occur once
 * on each side split the job, and between those the search starts anew from its best point. */
#include "diff/align/align.h"

#include "base/sort.h"
#include "diff/hash.h"

enum {
    MOST_EDITS = 400, /* of one search */
    LEAST_EDITS = 8,
    BUDGET = 1 << 26, /* items times edits: the longer the methods, the shorter each search */
    WINDOW = 6,       /* keys in a stretch */
    MOST_WINDOWS = 1 << 18,
    DEAD_END = INT32_MIN / 2,
};

struct range {
    uint32_t start[2], end[2];
};

struct aligner {
    uint32_t *const *keys;
    struct jd_arena *arena;
    uint8_t *next; /* step */
    int32_t most_edits;
};

/* One round of matching. */
struct level {
    struct aligner *aligner;
    uint32_t mask;
    uint32_t done[2]; /* steps are written up to here */
    int32_t *trace;   /* how far each diagonal got, for each number of edits */
    struct level *for_gaps;
};

static void add_steps(struct aligner *aligner, enum jd_step step, size_t count)
{
    aligner->next = (uint8_t *)memset(aligner->next, (int)step, count) + count;
}

static void align_range(struct level *level, struct range range);

static void close_gap(struct level *level, uint32_t old_end, uint32_t new_end)
{
    struct range gap = {{level->done[0], level->done[1]}, {old_end, new_end}};
    uint32_t removed = old_end - gap.start[0], added = new_end - gap.start[1];
    if (removed && added && (removed > 1 || added > 1) && level->for_gaps) {
        align_range(level->for_gaps, gap);
    } else if (removed == added) {
        add_steps(level->aligner, JD_STEP_BOTH, added);
    } else {
        add_steps(level->aligner, JD_STEP_OLD, removed);
        add_steps(level->aligner, JD_STEP_NEW, added);
    }
}

static void add_match(struct level *level, uint32_t old_start, uint32_t new_start, uint32_t count)
{
    if (!count)
        return;
    close_gap(level, old_start, new_start);
    add_steps(level->aligner, JD_STEP_BOTH, count);
    level->done[0] = old_start + count;
    level->done[1] = new_start + count;
}

/* A row of the trace has a place for every other diagonal, from -edits to edits, and a dead end on
 * either side. */
static int32_t *row_of(const struct level *level, int32_t edits)
{
    return level->trace + (ptrdiff_t)(edits + 1) * (edits + 2) / 2 + 1;
}

static int32_t *reach_of(const struct level *level, int32_t edits, int32_t diagonal)
{
    return row_of(level, edits) + (diagonal + edits) / 2;
}

/* How many old items the best path on a diagonal has taken just after its last edit; negative if
 * none gets there. `above` is the place of the next higher diagonal in the row before. */
JD_HOT int32_t after_edit(const int32_t *above, const int32_t sizes[2], int32_t diagonal,
                          int32_t *from)
{
    int32_t by_adding = above[0] - diagonal <= sizes[1] ? above[0] : DEAD_END;
    int32_t by_removing = above[-1] < sizes[0] ? above[-1] + 1 : DEAD_END;
    *from = by_adding >= by_removing ? diagonal + 1 : diagonal - 1;
    return JD_MAX(by_adding, by_removing);
}

struct path {
    int32_t edits, diagonal;
    bool is_complete;
};

/* Of the longest paths that got equally far, the one that kept to the middle. */
static struct path furthest_path(const struct level *level)
{
    struct path best = {level->aligner->most_edits};
    for (int32_t diagonal = -best.edits, furthest = -1; diagonal <= best.edits; diagonal += 2) {
        int32_t x = JD_MAX(*reach_of(level, best.edits, diagonal), -1);
        int32_t progress = 2 * (2 * x - diagonal) + (diagonal == 0 || diagonal == 1);
        if (x >= 0 && progress > furthest) {
            furthest = progress;
            best.diagonal = diagonal;
        }
    }
    return best;
}

static struct path search(const struct level *shared, const struct range *range,
                          const int32_t given_sizes[2])
{
    /* With local copies, the compiler knows that stores to the trace do not change these. */
    const struct level copy = *shared, *level = &copy;
    const int32_t sizes[2] = {given_sizes[0], given_sizes[1]};
    const uint32_t *keys[2] = {level->aligner->keys[0] + range->start[0],
                               level->aligner->keys[1] + range->start[1]};

    level->trace[0] = -1; /* as if a removal led to the start */
    level->trace[1] = DEAD_END;
    for (int32_t edits = 0; edits <= level->aligner->most_edits; edits++) {
        const int32_t *above = row_of(level, edits - 1);
        int32_t *reach = row_of(level, edits), from;
        reach[edits + 1] = DEAD_END;
        for (int32_t diagonal = -edits; diagonal <= edits; diagonal += 2) {
            int32_t x = after_edit(above++, sizes, diagonal, &from);
            while ((uint32_t)x < (uint32_t)sizes[0] && x - diagonal < sizes[1] &&
                   !((keys[0][x] ^ keys[1][x - diagonal]) & level->mask))
                x++;
            *reach++ = x;
            if (x == sizes[0] && x - diagonal == sizes[1])
                return (struct path){edits, diagonal, true};
        }
    }
    return furthest_path(level);
}

/* Adds the path's matches, and takes what it covers off the range. */
static void follow(struct level *level, struct range *range, const int32_t sizes[2],
                   struct path path)
{
    int32_t diagonals[MOST_EDITS + 1], starts[MOST_EDITS + 1];
    for (int32_t edits = path.edits, diagonal = path.diagonal; edits >= 0; edits--) {
        diagonals[edits] = diagonal;
        starts[edits] =
            after_edit(reach_of(level, edits - 1, diagonal + 1), sizes, diagonal, &diagonal);
    }
    for (int32_t edits = 0; edits <= path.edits; edits++)
        add_match(level, range->start[0] + (uint32_t)starts[edits],
                  range->start[1] + (uint32_t)(starts[edits] - diagonals[edits]),
                  (uint32_t)(*reach_of(level, edits, diagonals[edits]) - starts[edits]));
    int32_t x = *reach_of(level, path.edits, path.diagonal);
    range->start[0] += (uint32_t)x;
    range->start[1] += (uint32_t)(x - path.diagonal);
}

/* With `must_be_best`, does nothing and returns false unless one search covers the range. */
static bool match_by_search(struct level *level, struct range range, bool must_be_best)
{
    while (range.start[0] < range.end[0] && range.start[1] < range.end[1]) {
        int32_t sizes[2] = {(int32_t)(range.end[0] - range.start[0]),
                            (int32_t)(range.end[1] - range.start[1])};
        struct path path = search(level, &range, sizes);
        if (must_be_best && !path.is_complete)
            return false;
        follow(level, &range, sizes, path);
    }
    return true;
}

static void align_range(struct level *level, struct range range)
{
    memcpy(level->done, range.start, sizeof level->done);
    match_by_search(level, range, false);
    close_gap(level, range.end[0], range.end[1]);
}

struct window {
    uint64_t hash;
    uint32_t index, side;
};

struct anchor {
    uint64_t old_index;
    uint32_t new_index;
    uint32_t link; /* to the anchor before it in a rising run; later, to the one after */
};

struct anchors {
    JD_VEC(struct anchor) all;
};

static void find_anchors(const struct aligner *aligner, const uint32_t counts[2],
                         struct anchors *anchors)
{
    /* Only stretches whose hash has certain bits are used, so both sides pick the same ones. */
    uint64_t rarity = 4 * ((uint64_t)counts[0] + counts[1]) / MOST_WINDOWS + 1;
    JD_VEC(struct window) windows = {0};
    for (uint32_t side = 0; side < 2; side++)
        for (uint32_t i = 0, taken = 0; i + WINDOW <= counts[side] && taken < MOST_WINDOWS; i++) {
            uint64_t hash = jd_hash_bytes(aligner->keys[side] + i, WINDOW * sizeof(uint32_t), 0);
            if (hash <= UINT64_MAX / rarity)
                taken += (uint32_t)JD_PUSH(aligner->arena, windows, (struct window){hash, i, side});
        }
    JD_SORT(aligner->arena, windows);
    const struct window *at = windows.at;
    for (size_t first = 0, end; first < windows.count; first = end) {
        for (end = first + 1; end < windows.count && at[end].hash == at[first].hash;)
            end++;
        if (end - first == 2 && at[first].side < at[first + 1].side)
            JD_APPEND(aligner->arena, anchors->all,
                      (struct anchor){at[first].index, at[first + 1].index, UINT32_MAX});
    }
    JD_SORT(aligner->arena, anchors->all);
}

/* Links the longest run of anchors that rises on both sides. Returns its first, or UINT32_MAX. */
static uint32_t link_rising_run(struct anchors *anchors, struct jd_arena *arena)
{
    struct anchor *all = anchors->all.at;
    uint32_t *ends = jd_arena_zeroed(arena, anchors->all.count + 1, sizeof *ends), longest = 0;
    for (uint32_t i = 0; ends && !arena->failed && i < anchors->all.count; i++) {
        uint32_t low = 0;
        for (uint32_t high = longest; low < high;) {
            uint32_t middle = (low + high) / 2;
            if (all[ends[middle]].new_index < all[i].new_index)
                low = middle + 1;
            else
                high = middle;
        }
        all[i].link = low ? ends[low - 1] : UINT32_MAX;
        ends[low] = i;
        longest += low == longest;
    }
    uint32_t first = UINT32_MAX;
    for (uint32_t at = longest ? ends[longest - 1] : UINT32_MAX, before; at != UINT32_MAX;
         at = before) {
        before = all[at].link;
        all[at].link = first;
        first = at;
    }
    return first;
}

static void match_by_anchors(struct level *level, const uint32_t counts[2])
{
    struct anchors anchors = {0};
    find_anchors(level->aligner, counts, &anchors);
    struct range range = {0};
    for (uint32_t at = link_rising_run(&anchors, level->aligner->arena); at != UINT32_MAX;
         at = anchors.all.at[at].link) {
        range.end[0] = (uint32_t)anchors.all.at[at].old_index;
        range.end[1] = anchors.all.at[at].new_index;
        match_by_search(level, range, false);
        memcpy(range.start, range.end, sizeof range.start);
    }
    memcpy(range.end, counts, sizeof range.end);
    match_by_search(level, range, false);
}

size_t jd_align(uint32_t *const keys[2], const uint32_t counts[2], struct jd_arena *arena,
                uint8_t *steps)
{
    uint32_t total = counts[0] + counts[1];
    uint32_t edits = JD_MIN(JD_MAX(BUDGET / (total + 1), LEAST_EDITS), JD_MIN(total, MOST_EDITS));
    size_t trace_size = ((size_t)(edits + 2) * (edits + 3) / 2 + 1) * sizeof(int32_t);
    struct aligner aligner = {keys, arena, steps, (int32_t)edits};
    struct level coarse = {&aligner, JD_COARSE_KEY, {0}, jd_arena_alloc(arena, trace_size), NULL};
    struct level fine = {&aligner, UINT32_MAX, {0}, jd_arena_alloc(arena, trace_size), &coarse};
    if (!coarse.trace || !fine.trace)
        return 0;
    if (!match_by_search(&fine, (struct range){{0, 0}, {counts[0], counts[1]}}, true))
        match_by_anchors(&fine, counts);
    close_gap(&fine, counts[0], counts[1]);
    return (size_t)(aligner.next - steps);
}
