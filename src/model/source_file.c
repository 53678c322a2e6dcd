#include "model/source_file.h"

struct jd_source_line jd_source_line(const struct jd_source_file *file, uint32_t number)
{
    if (!file || number == 0 || number > file->line_count)
        return (struct jd_source_line){0};
    const char *start = file->text + file->line_starts[number - 1];
    const char *end = file->text + file->line_starts[number];
    if (end - start >= 3 &&
        (memcmp(end - 3, "\u2028", 3) == 0 || memcmp(end - 3, "\u2029", 3) == 0))
        end -= 3;
    while (end > start && (end[-1] == '\n' || end[-1] == '\r'))
        end--;
    return (struct jd_source_line){start, (size_t)(end - start)};
}

static bool continues_character(char byte)
{
    return (byte & 0xc0) == 0x80;
}

struct jd_source_line jd_source_excerpt(const struct jd_frame *frame, size_t most)
{
    struct jd_source_line line = jd_source_line(frame->source, frame->line);
    if (line.size <= most)
        return line;
    /* A column counts characters and not bytes, but a scan from the start of a line of megabytes
     * for each instruction would cost too much. */
    size_t start = JD_MIN(frame->column - JD_MIN(frame->column, most / 2), line.size - most);
    size_t end = start + most;
    while (start < end && continues_character(line.text[start]))
        start++;
    while (end > start && end < line.size && continues_character(line.text[end]))
        end--;
    return (struct jd_source_line){line.text + start, end - start};
}
