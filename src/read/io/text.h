/* Lines as they really arrive: with any line end, colour codes, XML's entities, and whatever a CI
 * system, a container or a Markdown quote put in front of each. */
#ifndef JD_READ_IO_TEXT_H
#define JD_READ_IO_TEXT_H

#include "read/io/lines.h"
#include "read/io/slice.h"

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

bool jd_text_next(struct jd_text *text);

/* Makes the raw bytes from `at` on, which lie in this line, the next line. They come in pieces
 * that end after each `stop`, so that a line with many is not read again for each. */
void jd_text_resume(struct jd_text *text, const char *at, const char *stop);

/* Says that this line's own content starts at `start`, in `whole`. What looks like the text before
 * that, with any numbers in it, is taken off this line and the following ones. */
void jd_text_learn_prefix(struct jd_text *text, const char *start);
struct jd_slice jd_text_without_prefix(const struct jd_text *text, struct jd_slice line);

void jd_text_deinit(struct jd_text *text);

/* If the input starts with UTF-16's byte order mark, makes it read as UTF-8. */
enum jitdis_status jd_input_decode_utf16(struct jd_input *input, struct jitdis_error *error);
/* If what has arrived of the input is quoted-printable, makes it read as what that stands for. */
enum jitdis_status jd_input_decode_mail(struct jd_input *input, struct jitdis_error *error);

#endif
