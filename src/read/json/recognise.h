/* Telling our JSON from other text, such as a log whose program writes JSON of its own. */
#ifndef JD_READ_JSON_RECOGNISE_H
#define JD_READ_JSON_RECOGNISE_H

#include "read/io/input.h"

/* Blanks, a byte order mark, and the punctuation of an array of objects. */
static inline bool jd_is_between_json_objects(uint8_t byte)
{
    return byte && strchr(" \t\r\n[],\xef\xbb\xbf", byte);
}

/* Skips nothing. `*pasted_line` is 0, or for a paste the line where its first object starts. */
bool jd_recognise_json(struct jd_input *input, uint64_t *pasted_line);

#endif
