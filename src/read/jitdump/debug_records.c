#include "read/jitdump/debug_records.h"

#include <fnmatch.h>
#include <sys/stat.h>

#include "base/hash.h"
#include "base/os/pages.h"
#include "read/io/lines.h"
#include "runtime/runtime.h"

enum {
    /* Runtimes add or subtract a little; an entry further from the code is garbage. */
    MOST_STRAY = 4096,
    MOST_PADDING = 7,
    ENTRY_HEAD_SIZE = 16,
    /* V8 may free a file's name before it writes it, and the allocator then overwrites this much.
     */
    SPOILT_SIZE = 16,
    MOST_RECENT_FRAMES = 1 << 14,
};

struct entry {
    uint64_t address;
    uint32_t line, column;
    const char *file;
};

struct comments {
    JD_VEC(const char *) lines;
};

/* The entries of one record, in order. */
struct entries {
    struct jd_cursor body;
    uint64_t left;
    const struct jd_segment *code;
    const char *own_file; /* as the method's name has it; "" if it does not */
};

static bool is_near_code(const struct entries *entries, uint64_t address)
{
    return address - entries->code->address + MOST_STRAY <=
           entries->code->size + 2 * (uint64_t)MOST_STRAY;
}

/* Whether the name at the cursor can have this size, going by what would follow it. */
static bool can_name_have(const struct entries *entries, size_t size)
{
    struct jd_cursor body = entries->body;
    const uint8_t *name = jd_cursor_bytes(&body, size + 1);
    if (body.overrun || name[size])
        return false;
    if (!entries->left)
        return jd_cursor_left(&body) <= MOST_PADDING;
    return jd_cursor_left(&body) > ENTRY_HEAD_SIZE && is_near_code(entries, jd_cursor_u64(&body));
}

static bool lacks_controls(const char *text)
{
    while ((unsigned char)*text >= ' ')
        text++;
    return !*text;
}

/* Returns what is left of a spoilt name: the method's own file, or else the end of another's name.
 * NULL if the entry cannot be delimited. */
static const char *take_spoilt_name(struct entries *entries)
{
    const char *name = (const char *)entries->body.bytes + entries->body.offset;
    size_t size = strlen(entries->own_file), start = JD_MIN(size, (size_t)SPOILT_SIZE);
    if (size && can_name_have(entries, size) &&
        memcmp(name + start, entries->own_file + start, size - start) == 0) {
        jd_cursor_bytes(&entries->body, size + 1);
        return entries->own_file;
    }
    size_t left = jd_cursor_left(&entries->body);
    size_t longest =
        left <= SPOILT_SIZE ? left : SPOILT_SIZE + strnlen(name + SPOILT_SIZE, left - SPOILT_SIZE);
    for (size = 0; size <= longest; size++)
        if (can_name_have(entries, size)) {
            jd_cursor_bytes(&entries->body, size + 1);
            const char *end = name + JD_MIN(size, (size_t)SPOILT_SIZE);
            return lacks_controls(end) ? end : NULL;
        }
    return NULL;
}

/* The entry's file is NULL if the record is corrupt. */
static struct entry next_entry(struct entries *entries, const char *previous_file)
{
    struct entry entry = {0};
    entry.address = jd_cursor_u64(&entries->body);
    entry.line = jd_cursor_u32(&entries->body);
    entry.column = jd_cursor_u32(&entries->body);
    entries->left--;
    struct jd_cursor after = entries->body;
    const char *name = jd_cursor_string(&after);
    if (after.overrun || !is_near_code(entries, entry.address))
        return entry;

    size_t size = after.offset - entries->body.offset - 1;
    bool is_text = lacks_controls(name);
    if (is_text && can_name_have(entries, size)) {
        entry.file = strcmp(name, "\xff") == 0 ? previous_file : name;
        entries->body = after;
    } else if (!(entry.file = take_spoilt_name(entries)) && is_text && !entries->left &&
               jd_cursor_left(&after) && after.bytes[after.offset] == 0) {
        entry.file = name; /* a writer may pad the record with any number of zeros */
    }
    return entry;
}

static bool can_be_walked(struct entries entries)
{
    while (entries.left)
        if (!next_entry(&entries, "").file)
            return false;
    return true;
}

/* Only a plain file beside the dump is read: a dump must not pull other files into a report. */
static struct comments read_comments(struct jd_arena *arena, const char *dump_path,
                                     const char *name)
{
    struct comments comments = {0};
    const char *path =
        dump_path ? jd_arena_printf(arena, "%.*s%s", (int)(basename(dump_path) - dump_path),
                                    dump_path, name)
                  : NULL;
    struct stat status;
    if (!path || lstat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return comments;

    struct jd_input input;
    struct jd_line line = {0};
    if (jd_input_init(&input, path, NULL) == JITDIS_OK)
        while (jd_next_line(&input, &line))
            JD_APPEND(arena, comments.lines, jd_arena_copy(arena, line.text, line.size));
    arena->failed |= input.failure.status == JITDIS_NO_MEMORY;
    jd_input_deinit(&input);
    return comments;
}

/* A frame is larger than its note, and most positions come again and again. */
struct frames {
    const struct jd_frame **recent; /* by hash */
    size_t recent_count;
};

static const struct jd_frame *frame_of(struct jd_arena *arena, struct frames *frames,
                                       struct entry entry)
{
    const struct jd_frame **slot =
        &frames->recent[(uint32_t)jd_hash_step(entry.line, (uint64_t)entry.column << 32) *
                            frames->recent_count >>
                        32];
    if (*slot && (*slot)->line == entry.line && (*slot)->column == entry.column &&
        (*slot)->file == entry.file)
        return *slot;
    struct jd_frame *frame = jd_arena_alloc(arena, sizeof *frame);
    if (frame)
        *frame = (struct jd_frame){
            .file = entry.file, .line = entry.line, .column = entry.column, .bytecode_index = -1};
    return *slot = frame;
}

bool jd_add_debug_notes(struct jitdis_method *method, struct jd_cursor body, uint64_t bias,
                        const char *dump_path)
{
    struct jd_arena *arena = &method->arena;
    jd_cursor_u64(&body);
    uint64_t count = jd_cursor_u64(&body);
    struct jd_piece own = jd_parse_name(jd_runtime_of(method), method->name).file;
    struct entries entries = {body, count, method->segments.at,
                              jd_arena_copy(arena, own.at, own.size)};
    if (!entries.own_file || !can_be_walked(entries))
        return false;

    struct frames frames = {.recent_count = JD_MIN(count / 4 + 1, (size_t)MOST_RECENT_FRAMES)};
    frames.recent = (const struct jd_frame **)jd_arena_zeroed(arena, frames.recent_count,
                                                              sizeof *frames.recent);
    JD_RESERVE(arena, method->notes, count);

    const char *file = "";
    const void *held = body.bytes;
    bool is_comment_file = false;
    struct comments comments = {0};
    for (uint64_t i = 0; i < count && !arena->failed; i++) {
        struct entry entry = next_entry(&entries, file);
        if (!entry.file)
            break;
        if (strcmp(entry.file, file) != 0) {
            file = jd_arena_string(arena, entry.file);
            is_comment_file = fnmatch("jit-*.cmts", basename(entry.file), 0) == 0;
            if (is_comment_file && !comments.lines.count)
                comments = read_comments(arena, dump_path, basename(entry.file));
        }

        struct jd_note note = {.address = entry.address - bias};
        if (is_comment_file) {
            note.kind = JD_NOTE_COMMENT;
            note.text =
                entry.line - 1 < comments.lines.count ? comments.lines.at[entry.line - 1] : NULL;
        } else if (entry.line || *entry.file) { /* BeamAsm ends with an empty entry */
            entry.file = file;
            note.kind = JD_NOTE_SOURCE;
            note.frame = frame_of(arena, &frames, entry);
        }
        if (note.text || note.frame)
            JD_APPEND(arena, method->notes, note);
        jd_release_pages(&held, body.bytes + entries.body.offset);
    }
    return true;
}
