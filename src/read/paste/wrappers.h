/* What people paste around their code. */
#ifndef JD_READ_PASTE_WRAPPERS_H
#define JD_READ_PASTE_WRAPPERS_H

#include "read/io/input.h"
#include "read/io/slice.h"

enum {
    JD_MOST_LEADING_LINES = 12 /* of other text, before the code */
};

/* The line without quote marks, an ISO time stamp or the backticks around it. */
struct jd_slice jd_paste_content(struct jd_slice line);

/* Whether such content is empty, a comment, a prompt or a fence. */
bool jd_paste_is_remark(struct jd_slice content);

/* Whether this line shows the text to be a runtime's log, which has its own reader. */
bool jd_belongs_to_log(struct jd_slice line);

/* Makes `sample`, which starts as all zero, a longer start of the input. False if there is no more,
 * or it is long enough to judge by. This waits for a live log, so go on only while in doubt. */
bool jd_paste_sample_more(struct jd_input *input, struct jd_slice *sample);

#endif
