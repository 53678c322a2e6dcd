/* What HotSpot prints ahead of a [MachCode] block: a title, ranges and the constant pool. */
#ifndef JD_READ_HOTSPOT_MACHCODE_HEADER_H
#define JD_READ_HOTSPOT_MACHCODE_HEADER_H

#include "read/hotspot/machcode_state.h"

void jd_hotspot_forget_header(struct jd_hotspot_header *header);

/* Each reads a line that has its marker. `rest` is what follows the marker. */
void jd_hotspot_read_title(struct jd_log *log, struct jd_slice rest);
void jd_hotspot_read_stub_title(struct jd_log *log, struct jd_slice rest);
void jd_hotspot_read_handler_title(struct jd_log *log, struct jd_slice rest);
void jd_hotspot_read_identity(struct jd_log *log, struct jd_slice rest);

/* A range, or a row of the constant pool; false for any other line. */
bool jd_hotspot_read_header_line(struct jd_log *log);
/* Gives the method its name, tier and constants. */
void jd_hotspot_apply_header(struct jd_log *log, uint64_t address);

#endif
