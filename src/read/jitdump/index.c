#include "read/jitdump/index.h"

#include "base/sort.h"
#include "model/symbols.h"
#include "read/jitdump/annex.h"
#include "runtime/runtime.h"

enum {
    SURVEY_SIZE = 32 << 10
};

/* Prebuilt code is left out: it is the calls to it that are of interest. */
static void survey(struct jd_jitdump_index *index, const struct jd_load_record *load)
{
    size_t size = JD_MIN(load->size, SURVEY_SIZE - index->surveyed_size);
    const struct jd_runtime *runtime = index->runtime;
    if (!size || (runtime && runtime->is_prebuilt && runtime->is_prebuilt(load->name)))
        return;
    index->surveyed_size += size;
    JD_APPEND(&index->arena, index->surveyed,
              (struct jd_segment){load->address, jd_arena_copy(&index->arena, load->code, size),
                                  size, JD_SEGMENT_CODE});
}

/* Says that the load's code lies at `place`. */
static void add_name(struct jd_jitdump_index *index, const struct jd_load_record *load,
                     struct jd_move place)
{
    struct jd_arena scratch = {0};
    const char *name = jd_readable_load_name(&scratch, load->name);
    jd_symbols_add(index->symbols,
                   (struct jd_symbol){place.address, place.time, name, (uint32_t)load->size,
                                      (uint32_t)strlen(name)});
    index->arena.failed |= scratch.failed;
    jd_arena_deinit(&scratch);
}

static void index_record(struct jd_jitdump_index *index, struct jd_record *record)
{
    struct jd_cursor *body = &record->body;
    if (record->id == JD_RECORD_LOAD) {
        struct jd_load_record load = jd_parse_load(*body);
        if (!index->runtime)
            index->runtime = jd_recognise_runtime(load.name, index->header_padding);
        if (!index->has_misnamed_files && index->runtime && index->runtime->misnames_inlined_files)
            index->has_misnamed_files = index->runtime->misnames_inlined_files(load.name);
        survey(index, &load);
        add_name(index, &load, (struct jd_move){record->time, load.address});
    } else if (record->id == JD_RECORD_MOVE) {
        jd_cursor_bytes(body, 4 + 4 + 8 + 8); /* process, thread, vma and old address */
        struct jd_indexed_move move = {.to = {record->time, jd_cursor_u64(body)}};
        jd_cursor_u64(body); /* the size, which stays */
        move.index = jd_cursor_u64(body);
        if (!body->overrun)
            JD_APPEND(&index->arena, index->moves, move);
    } else if (record->id == JD_RECORD_DEBUG) {
        uint64_t code = jd_cursor_u64(body), count = jd_cursor_u64(body);
        uint64_t first = jd_cursor_u64(body);
        if (count && !body->overrun && !jd_find_annex(*body).bytes)
            index->least_line_offset =
                JD_MIN(index->least_line_offset, first < code ? 0 : first - code);
    }
}

/* Few dumps have moves, so they get a pass of their own, and the others need no table of loads.
 * Where loads share an index, as in dumps that were joined, the first has its moves. */
static void name_moved_code(struct jd_jitdump_index *index, struct jd_record *record)
{
    if (record->id != JD_RECORD_LOAD)
        return;
    struct jd_load_record load = jd_parse_load(record->body);
    for (size_t i = JD_LOWER_BOUND(index->moves, load.index);
         i < index->moves.count && index->moves.at[i].index == load.index &&
         !index->moves.at[i].is_named;
         i++) {
        add_name(index, &load, index->moves.at[i].to);
        index->moves.at[i].is_named = true;
    }
}

static void walk_all(struct jd_record_walk walk, struct jd_jitdump_index *index,
                     void (*visit)(struct jd_jitdump_index *index, struct jd_record *record))
{
    struct jd_input *input = &walk.reading->input;
    uint64_t start = input->offset;
    walk.quiet = true;
    for (struct jd_record record; jd_next_record(&walk, &record);)
        visit(index, &record);
    jd_input_rewind(input);
    jd_input_skip(input, start);
}

bool jd_index_jitdump(struct jd_record_walk walk, uint32_t header_padding,
                      struct jd_jitdump_index *index)
{
    index->header_padding = header_padding;
    index->least_line_offset = UINT64_MAX;
    index->symbols = jd_symbols_create();
    if (!index->symbols)
        return false;
    walk_all(walk, index, index_record);
    JD_SORT(&index->arena, index->moves);
    if (index->moves.count)
        walk_all(walk, index, name_moved_code);
    return !index->arena.failed && jd_symbols_seal(index->symbols);
}

void jd_jitdump_index_deinit(struct jd_jitdump_index *index)
{
    jd_symbols_release(index->symbols);
    jd_arena_deinit(&index->arena);
}
