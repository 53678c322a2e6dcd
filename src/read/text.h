/* Lines as they really arrive: with any line end, colour codes, XML's entities, and whatever a CI
 * system, a container or a Markdown quote put in front of each. */
#ifndef JD_READ_TEXT_H
#define JD_READ_TEXT_H

#include "read/lines.h"
#include "read/slice.h"

enum {
    JD_LONGEST_PREFIX = 256
};

/* All zero but for `input` is ready for use. The slices hold until the next line is read. */
struct jd_text {
    struct jd_input *input; /* NULL to read just `unread` */
    struct jd_slice raw;    /* the bytes of the line, with its end */
    struct jd_slice whole;  /* as it reads on a screen */
    struct jd_slice body;   /* that, without the prefix */
    uint64_t number;
    bool is_xml;

    struct jd_line line;
    struct jd_slice unread; /* raw bytes that come before the input's next */
    const char *stop;       /* set if those are the rest of this line */
    struct jd_buffer cleaned;
    char prefix[JD_LONGEST_PREFIX];
    size_t prefix_size;
};

/* Makes the raw bytes from `at` on, which lie in this line, the next line. They come in pieces
 * that end after each `stop`, so that a line with many is not read again for each. */
void jd_text_resume(struct jd_text *text, const char *at, const char *stop);

/* Says that this line's own content starts at `start`, in `whole`. What looks like the text before
 * that, with any numbers in it, is taken off this line and the following ones. */
void jd_text_learn_prefix(struct jd_text *text, const char *start);
struct jd_slice jd_text_without_prefix(const struct jd_text *text, struct jd_slice line);

/* For jd_text_next. */
bool jd_text_take_any_line(struct jd_text *text);

/* A bit for each of 16 characters that is printable ASCII. */
JD_HOT uint64_t jd_find_printable(const char *at)
{
    return jd_bits_of_16(jd_load_16(at) >= ' ');
}

/* Nearly every line is printable ASCII and lies in the window. Finds its end in the same look.
 * Takes no prefix off. */
JD_HOT bool jd_text_take_plain_line(struct jd_text *text, struct jd_slice *line)
{
    enum {
        LOOK = 64,
        LONGEST = 1 << 20, /* a longer one is checked against the limit */
    };
    struct jd_input *input = text->input;
    if (text->unread.at != text->unread.end || !input || input->end - input->start <= LOOK)
        return false;
    const char *start = (const char *)input->window + input->start, *at = start;
    const char *last = start + JD_MIN(input->end - input->start - LOOK, (size_t)LONGEST);
    uint64_t others;
    while (!(others = ~(jd_find_printable(at) | jd_find_printable(at + 16) << 16 |
                        jd_find_printable(at + 32) << 32 | jd_find_printable(at + 48) << 48)))
        if ((at += LOOK) >= last)
            return false;
    at += __builtin_ctzll(others);
    const char *newline = at;
    if (JD_UNLIKELY(*at != '\n') && (*at != '\r' || *++newline != '\n'))
        return false;
    if (JD_UNLIKELY(text->is_xml) && memchr(start, '&', (size_t)(at - start)))
        return false;
    *line = (struct jd_slice){start, at};
    text->raw = (struct jd_slice){start, newline + 1};
    text->whole = (struct jd_slice){start, at};
    text->body = (struct jd_slice){start, at};
    text->line.number++;
    text->number++;
    jd_input_pass(input, (size_t)(newline + 1 - start));
    return true;
}

JD_HOT bool jd_text_next(struct jd_text *text)
{
    struct jd_slice line;
    if (!jd_text_take_plain_line(text, &line) && !jd_text_take_any_line(text))
        return false;
    if (text->prefix_size)
        text->body = jd_text_without_prefix(text, text->whole);
    return true;
}

void jd_text_deinit(struct jd_text *text);

/* If the input starts with UTF-16's byte order mark, makes it read as UTF-8. */
enum jitdis_status jd_input_decode_utf16(struct jd_input *input, struct jitdis_error *error);

#endif
