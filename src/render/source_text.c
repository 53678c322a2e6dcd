#include "render/source_text.h"

#include "base/escape.h"

enum {
    LONGEST_IN_TEXT = 160,
    LONGEST_IN_JSON = 1000,
};

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

bool jd_write_source_text(struct jd_output *output, const struct jd_frame *frame)
{
    struct jd_source_line whole = jd_source_line(frame->source, frame->line);
    struct jd_source_line line = jd_source_excerpt(frame, LONGEST_IN_TEXT);
    if (!line.size)
        return false;
    const char *start = line.text, *end = start + line.size;
    bool lacks_start = start > whole.text, lacks_end = end < whole.text + whole.size;
    while (start < end && is_blank(*start))
        start++;
    while (start < end && is_blank(end[-1]))
        end--;
    if (start == end)
        return false;
    jd_puts(output, "  | ");
    jd_puts(output, lacks_start ? "..." : "");
    jd_write_escaped(output, JD_FOR_TERMINAL, start, (size_t)(end - start));
    jd_puts(output, lacks_end ? "..." : "");
    return true;
}

void jd_write_json_source_text(struct jd_output *output, const struct jd_frame *frame)
{
    struct jd_source_line line = jd_source_excerpt(frame, LONGEST_IN_JSON);
    if (!line.text)
        return;
    jd_puts(output, ",\"source_text\":\"");
    jd_write_escaped(output, JD_FOR_JSON, line.text, line.size);
    jd_puts(output, "\"");
}
