#include "analyse/flow/loops.h"

enum {
    /* Steps up the loop tree, for each edge. Real code needs a few; this bounds contrived code. */
    STEPS_PER_EDGE = 64
};

#define FINISHED UINT32_MAX

struct frame {
    uint32_t block, next_edge;
};

struct search {
    struct jd_block *blocks;
    uint32_t *depths; /* on the current path, from 1; 0 before the visit and FINISHED after it */
    size_t steps_left;
    bool has_loop;
};

static bool is_on_path(const struct search *search, uint32_t block)
{
    return search->depths[block] != FINISHED;
}

/* Weaves `header` into the chain of loops around `block`, which is ordered by depth on the path. */
static void enclose(struct search *search, uint32_t block, uint32_t header)
{
    while (header != JD_NOWHERE && block != header && search->steps_left > 0) {
        uint32_t inner = search->blocks[block].loop;
        search->steps_left--;
        if (inner == JD_NOWHERE || search->depths[inner] < search->depths[header]) {
            search->blocks[block].loop = header;
            block = header;
            header = inner;
        } else {
            block = inner;
        }
    }
}

static void follow_known_edge(struct search *search, uint32_t from, uint32_t to)
{
    if (is_on_path(search, to)) {
        search->blocks[to].is_header = search->has_loop = true;
        enclose(search, from, to);
        return;
    }
    /* It leads into finished loops, and so belongs to the first around them that is still open. */
    uint32_t header = search->blocks[to].loop;
    for (; header != JD_NOWHERE && !is_on_path(search, header) && search->steps_left > 0;
         search->steps_left--)
        header = search->blocks[header].loop;
    enclose(search, from, header);
}

static void search_from(struct search *search, const uint32_t *successors, struct frame *path,
                        uint32_t *finish_order, uint32_t *finished, uint32_t root)
{
    struct jd_block *blocks = search->blocks;
    uint32_t depth = 0;
    path[depth++] = (struct frame){root, blocks[root].first_successor};
    search->depths[root] = depth;
    while (depth > 0) {
        struct frame *top = &path[depth - 1];
        if (top->next_edge == blocks[top->block + 1].first_successor) {
            search->depths[top->block] = FINISHED;
            finish_order[(*finished)++] = top->block;
            if (--depth > 0)
                enclose(search, path[depth - 1].block, blocks[top->block].loop);
            continue;
        }
        uint32_t to = successors[top->next_edge++];
        if (search->depths[to]) {
            follow_known_edge(search, top->block, to);
        } else if (blocks[to].first_successor == blocks[to + 1].first_successor) {
            search->depths[to] = FINISHED; /* a block that leads nowhere is in no loop */
        } else {
            path[depth++] = (struct frame){to, blocks[to].first_successor};
            search->depths[to] = depth;
        }
    }
}

/* Whether nothing in the method leads to it, as with an exception handler. */
static bool is_entry(const struct jd_analysis *analysis, uint32_t index)
{
    const struct jd_block *block = &analysis->blocks[index];
    return !index || (!(analysis->marks[block->position] & JD_MARK_BOUNDARY) &&
                      (block[-1].first_successor == block->first_successor ||
                       analysis->successors[block[-1].first_successor] != index));
}

bool jd_find_loops(struct jd_analysis *analysis, struct jd_arena *arena)
{
    uint32_t count = analysis->leaders.count, finished = 0;
    struct jd_block *blocks = analysis->blocks;
    struct search search = {blocks, jd_arena_zeroed(arena, count, sizeof(uint32_t)),
                            STEPS_PER_EDGE * ((size_t)blocks[count].first_successor + 1)};
    struct frame *path = jd_arena_alloc(arena, count * sizeof *path);
    uint32_t *finish_order = jd_arena_alloc(arena, count * sizeof *finish_order);
    if (!search.depths || !path || !finish_order)
        return false;
    /* A header is the block where the search enters a loop, so it starts where flow does. The
     * other blocks wait for a second round. */
    uint32_t first_left = count;
    for (uint32_t root = 0; root < count; root++) {
        if (search.depths[root] || blocks[root].first_successor == blocks[root + 1].first_successor)
            continue;
        if (is_entry(analysis, root))
            search_from(&search, analysis->successors, path, finish_order, &finished, root);
        else
            first_left = JD_MIN(first_left, root);
    }
    for (uint32_t root = first_left; root < count; root++)
        if (!search.depths[root])
            search_from(&search, analysis->successors, path, finish_order, &finished, root);

    /* A header finishes after the blocks of its loop. */
    while (search.has_loop && finished-- > 0) {
        struct jd_block *block = &blocks[finish_order[finished]];
        if (search.steps_left == 0)
            block->loop = JD_NOWHERE;
        unsigned outer = block->loop == JD_NOWHERE ? 0 : blocks[block->loop].depth;
        block->depth = (uint16_t)JD_MIN(outer + block->is_header, UINT16_MAX);
    }
    return search.has_loop;
}
