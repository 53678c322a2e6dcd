/* GDB's JIT interface: a list in the process of ELF objects that describe its generated code. */
#ifndef JD_CAPTURE_LIVE_GDB_JIT_H
#define JD_CAPTURE_LIVE_GDB_JIT_H

#include "capture/live/capture.h"

/* Makes the functions of each new object wait for their bytes. */
void jd_read_gdb_objects(struct jd_watched *watched);

#endif
