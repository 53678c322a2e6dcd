/* Bytes as a string of C or Python, where printable ones stand for themselves: b'H\x89\xe5'. */
#ifndef JD_READ_PASTE_STRING_LITERAL_H
#define JD_READ_PASTE_STRING_LITERAL_H

#include "read/io/slice.h"

/* Whether the line is such a string, perhaps in an assignment or a call. */
bool jd_has_string_literal(struct jd_slice line);

/* Appends the bytes of the line's strings. Returns where one stops making sense, or NULL. */
const char *jd_read_string_literals(struct jd_slice line, struct jd_buffer *bytes);

#endif
