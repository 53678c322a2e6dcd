/* Code that is named without its bytes, as in a perf map. A name waits until a look has seen the
 * bytes, and then becomes a method in the dump that we write for the process. */
#ifndef JD_CAPTURE_LIVE_SYMBOLS_H
#define JD_CAPTURE_LIVE_SYMBOLS_H

#include "capture/live/capture.h"

/* Copies the name, and takes over `method`, which may be NULL. */
void jd_add_waiting_symbol(struct jd_watched *watched, uint64_t address, uint64_t size,
                           const char *name, size_t name_size, struct jitdis_method *method);

/* Takes in the lines that have been added to its perf map. */
void jd_read_map(struct jd_watched *watched);

/* Once the process has ended, the last bytes that were seen are taken, and no name waits longer. */
void jd_store_waiting_symbols(struct jitdis_capture *capture, struct jd_watched *watched);

#endif
