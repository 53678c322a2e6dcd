/* The source text of a method's functions, as lines of its record in the HTML report. */
#include <stdlib.h>

#include "base/escape.h"
#include "model/source_file.h"
#include "render/html/html.h"

enum {
    LINES_BEFORE = 3, /* these two are around each line that has code */
    LINES_AFTER = 2,
    LONGEST_GAP = 8, /* between two such stretches, this many lines are shown too */
    LONGEST_LINE = 400,
};

static int compare_texts(const char *one, const char *other)
{
    return one == other ? 0 : strcmp(one ? one : "", other ? other : "");
}

static int compare_functions(const struct jd_frame *one, const struct jd_frame *other)
{
    int order = compare_texts(one->function, other->function);
    return order ? order : compare_texts(one->file, other->file);
}

static int compare_frames(const void *left, const void *right)
{
    const struct jd_frame *one = left, *other = right;
    int order = compare_functions(one, other);
    return order ? order : (one->line > other->line) - (one->line < other->line);
}

static void write_line(struct jd_output *code, const struct jd_frame *frame, uint32_t number)
{
    struct jd_frame place = {.source = frame->source, .line = number};
    struct jd_source_line line =
        jd_source_excerpt(number == frame->line ? frame : &place, LONGEST_LINE);
    if (!line.text)
        return;
    code->at = jd_put(jd_put_decimal(jd_put(jd_output_room(code), "="), number), "\t");
    /* Tabs stay, which escaping would not let them. */
    for (const char *at = line.text, *end = at + line.size; at < end;) {
        const char *tab = memchr(at, '\t', (size_t)(end - at));
        jd_write_escaped(code, JD_FOR_TERMINAL, at, (size_t)((tab ? tab : end) - at));
        jd_puts(code, tab ? "\t" : "");
        at = tab ? tab + 1 : end;
    }
    jd_puts(code, "\n");
}

void jd_write_excerpts(struct jd_output *code, struct jd_arena *arena,
                       const struct jitdis_method *method)
{
    JD_VEC(struct jd_frame) frames = {0};
    for (size_t i = 0; i < method->notes.count; i++)
        for (const struct jd_frame *frame = method->notes.at[i].frame; frame; frame = frame->caller)
            if (jd_source_line(frame->source, frame->line).text)
                JD_APPEND(arena, frames, *frame);
    if (!frames.count)
        return;
    qsort(frames.at, frames.count, sizeof *frames.at, compare_frames);

    uint32_t next = 1; /* the first line of this function that is neither written nor passed */
    for (size_t i = 0; i < frames.count; i++) {
        const struct jd_frame *frame = &frames.at[i];
        bool is_first = !i || compare_functions(frame - 1, frame) != 0;
        bool is_last = i + 1 == frames.count || compare_functions(frame, frame + 1) != 0;
        if (is_first) {
            jd_puts(code, "F");
            jd_write_function_and_file(code, frame);
            jd_puts(code, "\n");
        }
        uint32_t first = frame->line - JD_MIN(frame->line - 1, (uint32_t)LINES_BEFORE);
        if (is_first || first > next + LONGEST_GAP)
            next = first;
        uint32_t last = frame->line + LINES_AFTER;
        for (; next <= last && (is_last || next < frame[1].line); next++)
            write_line(code, frame, next);
    }
}
