/* Code that a report gives without addresses: "48 89 <f3> a4", "e5912000 (e5923010)", "0xf 0xb". */
#ifndef JD_READ_CRASH_MARKED_CODE_H
#define JD_READ_CRASH_MARKED_CODE_H

#include "read/io/slice.h"

struct jd_marked_code {
    unsigned word_size; /* the groups are little-endian values of this size; 0: there is no mark */
    size_t pc;          /* the offset of the marked one */
    bool is_spoilt;     /* a group is no number, so what lies beyond it was left out */
};

/* Whether `text` starts with groups of digits, or says that the code could not be read. */
bool jd_starts_marked_code(struct jd_slice text);

/* The groups that `text` starts with, up to the 16 of a row that has a column of characters. */
struct jd_slice jd_leading_groups(struct jd_slice text, bool has_text_column);

/* Appends the code that is joined to the marked group. Groups that a mail has run together are
 * taken apart, since all have the width of the marked one. */
struct jd_marked_code jd_read_marked_code(struct jd_slice text, struct jd_buffer *bytes);

/* Appends numbers of `word_size` bytes, which may lack leading zeros. */
void jd_read_numbers(struct jd_slice text, unsigned word_size, struct jd_buffer *bytes);

#endif
