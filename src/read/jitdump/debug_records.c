#include "read/jitdump/debug_records.h"

#include <fnmatch.h>
#include <sys/stat.h>

#include "base/hash.h"
#include "base/os/pages.h"
#include "read/io/lines.h"

enum {
    /* Runtimes add or subtract a little; an entry further from the code is garbage. */
    MOST_STRAY = 4096,
    MOST_PADDING = 7,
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

static struct entry next_entry(struct jd_cursor *body, const char *previous_file)
{
    struct entry entry;
    entry.address = jd_cursor_u64(body);
    entry.line = jd_cursor_u32(body);
    entry.column = jd_cursor_u32(body);
    entry.file = jd_cursor_string(body);
    if (strcmp(entry.file, "\xff") == 0)
        entry.file = previous_file;
    return entry;
}

/* V8 sometimes writes stray memory as the file name, with NULs in it, which derails the walk. */
static bool can_be_walked(struct jd_cursor body, uint64_t count, const struct jd_segment *code)
{
    for (uint64_t i = 0; i < count; i++) {
        struct entry entry = next_entry(&body, "");
        if (body.overrun ||
            entry.address - code->address + MOST_STRAY > code->size + 2 * (uint64_t)MOST_STRAY)
            return false;
        for (const char *at = entry.file; *at; at++)
            if ((unsigned char)*at < ' ')
                return false;
    }
    return jd_cursor_left(&body) <= MOST_PADDING || body.bytes[body.offset] == 0;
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
    if (!can_be_walked(body, count, &method->segments.at[0]))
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
        struct entry entry = next_entry(&body, file);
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
        jd_release_pages(&held, body.bytes + body.offset);
    }
    return true;
}
