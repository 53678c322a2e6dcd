/* The text of a JSON file: as it stands or, if it was pasted, as it reads on a screen, from its
 * first object on and without what a quote or a CI system put in front of each line. */
#ifndef JD_READ_JSON_TEXT_H
#define JD_READ_JSON_TEXT_H

#include "read/io/text.h"

/* All zero but for `lines.input` is the file as it stands. */
struct jd_json_text {
    struct jd_text lines;
    bool is_pasted;
    struct jd_buffer cleaned;
    size_t skipped; /* of `cleaned` */
};

/* Where an object, or an array of them, seems to start in a line; NULL if nowhere. */
const char *jd_json_start_in(struct jd_slice line);

/* Passes over the lines before that one, which must have such a start. Returns the first of them
 * that looks like what remains of an object, or 0. */
uint64_t jd_json_text_start_paste(struct jd_json_text *text, uint64_t line);
void jd_json_text_deinit(struct jd_json_text *text);

/* As jd_input_peek and jd_input_skip, but only what was peeked may be skipped. */
size_t jd_json_text_peek(struct jd_json_text *text, size_t wanted, const uint8_t **bytes);
void jd_json_text_skip(struct jd_json_text *text, size_t size);

static inline bool jd_json_text_failed(const struct jd_json_text *text)
{
    return text->cleaned.failed || text->lines.cleaned.failed;
}

#endif
