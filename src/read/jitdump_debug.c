#include "read/jitdump_debug.h"

#include <fnmatch.h>
#include <sys/stat.h>

#include "read/lines.h"

enum {
    /* Runtimes add or subtract a little; an entry further from the code is garbage. */
    MOST_STRAY = 4096,
    MOST_PADDING = 7,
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

bool jd_add_debug_notes(struct jitdis_method *method, struct jd_cursor body, uint64_t bias,
                        const char *dump_path)
{
    struct jd_arena *arena = &method->arena;
    jd_cursor_u64(&body);
    uint64_t count = jd_cursor_u64(&body);
    if (!can_be_walked(body, count, &method->segments.at[0]))
        return false;

    const char *file = "";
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
            struct jd_frame frame = {
                .file = file, .line = entry.line, .column = entry.column, .bytecode_index = -1};
            note.kind = JD_NOTE_SOURCE;
            note.frame = jd_arena_copy(arena, &frame, sizeof frame);
        }
        if (note.text || note.frame)
            JD_APPEND(arena, method->notes, note);
    }
    return true;
}
