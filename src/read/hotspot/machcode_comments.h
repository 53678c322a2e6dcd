/* The labels and comments of a [MachCode] block. */
#ifndef JD_READ_HOTSPOT_MACHCODE_COMMENTS_H
#define JD_READ_HOTSPOT_MACHCODE_COMMENTS_H

#include "read/hotspot/machcode_state.h"

/* Each is false if the line is not of its kind. */
bool jd_hotspot_read_label(struct jd_log *log, struct jd_slice line);
bool jd_hotspot_continue_comment(struct jd_log *log, struct jd_slice line);

void jd_hotspot_start_comment(struct jd_log *log, struct jd_slice text);
void jd_hotspot_end_comment(struct jd_log *log);
/* Remembers how another thread's text began, to recognise more of it inside a comment. */
void jd_hotspot_note_intruder(struct jd_hotspot *hotspot, struct jd_slice text);
void jd_hotspot_name_callees(struct jd_log *log);

#endif
