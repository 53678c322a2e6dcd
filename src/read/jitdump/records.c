#include "read/jitdump/records.h"

#include <inttypes.h>

#include "base/limits.h"
#include "base/utf8.h"
#include "read/demangle.h"

enum {
    LOAD_FIXED_SIZE = 56,
    CODE_SIZE_OFFSET = 40,
    MOVE_SIZE = 64,
    DEBUG_FIXED_SIZE = 32,
    LEAST_DEBUG_ENTRY_SIZE = 17,
    UNWIND_FIXED_SIZE = 40,
    MOST_PADDING = 63,
    MOST_NAME_SIZE = 1 << 20,
    MOST_FUTURE_ID = 255,
    /* How far past its stated end a record is searched for its true end. */
    MOST_OVERRUN = 1 << 20,
};

#define MOST_RECORD_SIZE (JD_MAX_METHOD_SIZE + MOST_NAME_SIZE)

enum belief {
    NO_RECORD,
    MAYBE_RECORD, /* an id from the future, or cut off before it could be checked */
    RECORD,
};

/* The bytes from `ahead` past the input's position: `wanted` of them at least, if there are. */
static struct jd_cursor look(const struct jd_record_walk *walk, size_t ahead, size_t wanted)
{
    struct jd_cursor cursor = {.big_endian = walk->big_endian};
    cursor.size = jd_input_peek(&walk->reading->input, ahead + wanted, &cursor.bytes);
    jd_cursor_bytes(&cursor, ahead);
    return cursor;
}

/* A load states its size twice. If they disagree, the size of the code is believed. */
static enum belief judge_load(const struct jd_record_walk *walk, size_t ahead, uint64_t *size)
{
    struct jd_cursor load = look(walk, ahead + CODE_SIZE_OFFSET, 16);
    uint64_t code_size = jd_cursor_u64(&load);
    if (load.overrun)
        return MAYBE_RECORD;
    if (code_size > UINT32_MAX)
        return NO_RECORD;

    size_t name_size = 0;
    for (size_t wanted = 256; !name_size; wanted *= 16) {
        struct jd_cursor name = look(walk, ahead + LOAD_FIXED_SIZE, wanted);
        size_t left = jd_cursor_left(&name);
        const uint8_t *nul = memchr(name.bytes + name.offset, '\0', JD_MIN(left, wanted));
        if (nul)
            name_size = (size_t)(nul - name.bytes) - name.offset + 1;
        else if (left < wanted || wanted >= MOST_NAME_SIZE)
            return left < wanted ? MAYBE_RECORD : NO_RECORD;
    }
    uint64_t needed = LOAD_FIXED_SIZE + name_size + code_size;
    if (*size - needed <= MOST_PADDING)
        return RECORD;
    *size = needed;
    return name_size > 1 && code_size > 0 ? MAYBE_RECORD : NO_RECORD;
}

static enum belief judge(const struct jd_record_walk *walk, size_t ahead, uint64_t *size)
{
    struct jd_cursor header = look(walk, ahead, DEBUG_FIXED_SIZE);
    uint32_t id = jd_cursor_u32(&header);
    *size = jd_cursor_u32(&header);
    uint64_t time = jd_cursor_u64(&header);
    if (header.overrun)
        return MAYBE_RECORD;
    if (id == JD_RECORD_LOAD)
        return judge_load(walk, ahead, size);

    uint64_t first = jd_cursor_u64(&header), second = jd_cursor_u64(&header);
    /* Stray text and addresses are far from any clock reading. */
    bool timely = !walk->time || !time || time >> 56 == walk->time >> 56;
    bool fits;
    switch (id) {
    case JD_RECORD_MOVE:
        fits = *size - MOVE_SIZE <= MOST_PADDING;
        break;
    case JD_RECORD_DEBUG:
        fits = *size >= DEBUG_FIXED_SIZE && second <= *size / LEAST_DEBUG_ENTRY_SIZE + 1;
        break;
    case JD_RECORD_CLOSE:
        fits = *size == JD_RECORD_HEADER_SIZE;
        break;
    case JD_RECORD_UNWIND:
        fits = *size - UNWIND_FIXED_SIZE - first <= MOST_PADDING && first <= *size;
        break;
    default:
        fits = false;
    }
    if (!timely || *size < JD_RECORD_HEADER_SIZE || *size > MOST_RECORD_SIZE || id > MOST_FUTURE_ID)
        return NO_RECORD;
    if (fits)
        return RECORD;
    return id == JD_RECORD_MOVE && *size < MOVE_SIZE ? NO_RECORD : MAYBE_RECORD;
}

static bool is_end(const struct jd_record_walk *walk, size_t ahead)
{
    return look(walk, ahead, 1).size <= ahead;
}

/* The offset of the first sure record from `from` up to `to`, or 0. */
static size_t search(const struct jd_record_walk *walk, size_t from, size_t to)
{
    uint64_t size;
    for (size_t ahead = from; ahead < to && !is_end(walk, ahead); ahead++)
        if (judge(walk, ahead, &size) == RECORD)
            return ahead;
    return 0;
}

static void pass_over_damage(struct jd_record_walk *walk)
{
    struct jd_input *input = &walk->reading->input;
    uint64_t start = input->offset;
    size_t found = 0;
    while (!found && !is_end(walk, 0)) {
        found = search(walk, 1, MOST_OVERRUN + 1);
        jd_input_skip(input, found ? found : MOST_OVERRUN);
    }
    if (!walk->quiet)
        jd_reading_warn(walk->reading,
                        "byte %" PRIu64 ": %" PRIu64 " damaged bytes were passed over", start,
                        input->offset - start);
}

static void pass_over_tail(struct jd_record_walk *walk)
{
    struct jd_input *input = &walk->reading->input;
    struct jd_cursor tail = look(walk, 0, 0);
    bool is_load = jd_cursor_u32(&tail) == JD_RECORD_LOAD;
    jd_cursor_bytes(&tail, LOAD_FIXED_SIZE - 4);
    const char *name = jd_cursor_string(&tail);
    bool is_dotnet_stub_block = is_load && strncmp(name, "stub", 4) == 0 && strstr(name, "Block");
    if (!walk->quiet && input->failure.status != JITDIS_NO_MEMORY)
        jd_reading_warn(walk->reading,
                        "byte %" PRIu64 ": the last record is cut off after %zu bytes; the records "
                        "before it were read. %s",
                        input->offset, tail.size,
                        is_dotnet_stub_block
                            ? ".NET breaks off like this at a block of stubs: run it with "
                              "DOTNET_PerfMapStubGranularity=2 (or 4, for no stubs)"
                            : "Was the process killed, or is it still running?");
    jd_input_skip(input, tail.size);
}

static bool holds_too_much_code(const struct jd_record_walk *walk)
{
    struct jd_cursor record = look(walk, 0, LOAD_FIXED_SIZE);
    bool is_load = jd_cursor_u32(&record) == JD_RECORD_LOAD;
    jd_cursor_bytes(&record, CODE_SIZE_OFFSET - 4);
    return is_load && jd_cursor_u64(&record) > JD_MAX_METHOD_SIZE;
}

/* Where the record at the input's position really ends; 0 if it was passed over. */
static size_t measure(struct jd_record_walk *walk)
{
    struct jd_input *input = &walk->reading->input;
    uint64_t size, next_size;
    enum belief belief = judge(walk, 0, &size);
    if (belief == RECORD && holds_too_much_code(walk)) {
        if (!walk->quiet)
            jd_reading_warn(walk->reading,
                            "byte %" PRIu64 ": a method past the limit of %zu MB was passed over",
                            input->offset, JD_MAX_METHOD_SIZE >> 20);
        jd_input_skip(input, size);
        return 0;
    }
    if (belief == NO_RECORD || size > MOST_RECORD_SIZE) {
        pass_over_damage(walk);
        return 0;
    }

    size = JD_MAX(size, JD_RECORD_HEADER_SIZE);
    struct jd_cursor whole = look(walk, 0, size);
    uint32_t id = jd_cursor_u32(&whole);
    bool is_whole = whole.size >= size && (id != JD_RECORD_LOAD || size > LOAD_FIXED_SIZE);
    if (is_whole && (is_end(walk, size) || judge(walk, size, &next_size) == RECORD))
        return size;

    /* Either this record's size is wrong or what follows it is. V8 misstates debug records. */
    size_t overrun = id == JD_RECORD_DEBUG ? MOST_OVERRUN : 0;
    size_t next = search(walk, JD_RECORD_HEADER_SIZE, size + overrun);
    bool is_followed = is_whole && judge(walk, size, &next_size) != NO_RECORD;
    if (next && id != JD_RECORD_LOAD && (next < size || !is_followed))
        return next;
    if (is_whole && (!next || next >= size) && (belief == RECORD || is_followed))
        return size;
    if (next || is_whole)
        pass_over_damage(walk);
    else
        pass_over_tail(walk);
    return 0;
}

bool jd_next_record(struct jd_record_walk *walk, struct jd_record *record)
{
    size_t size = 0;
    while (!size) {
        if (is_end(walk, 0))
            return false;
        size = measure(walk);
    }
    record->body = look(walk, 0, size);
    record->body.size = size;
    record->id = jd_cursor_u32(&record->body);
    jd_cursor_u32(&record->body);
    record->time = jd_cursor_u64(&record->body);
    walk->time = record->time;
    jd_input_skip(&walk->reading->input, size);
    return true;
}

struct jd_load_record jd_parse_load(struct jd_cursor body)
{
    struct jd_load_record load;
    load.pid = jd_cursor_u32(&body);
    jd_cursor_bytes(&body, 4 + 8); /* thread and vma */
    load.address = jd_cursor_u64(&body);
    load.size = jd_cursor_u64(&body);
    load.index = jd_cursor_u64(&body);
    load.name = jd_cursor_string(&body);
    load.size = JD_MIN(load.size, jd_cursor_left(&body));
    /* As perf reads it: any padding comes before the code. */
    load.code = body.bytes + (body.size - load.size);
    return load;
}

const char *jd_readable_load_name(struct jd_arena *arena, const char *name)
{
    /* Java agents pass on the JVM's own encoding. */
    const char *joined =
        strchr(name, '\xed') ? jd_join_surrogates(jd_arena_string(arena, name)) : NULL;
    return joined ? joined : jd_demangle(arena, name);
}
