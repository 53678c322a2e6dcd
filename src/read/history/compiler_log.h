/* The logs in which compilers say what they did and why. */
#ifndef JD_READ_HISTORY_COMPILER_LOG_H
#define JD_READ_HISTORY_COMPILER_LOG_H

#include "model/history.h"
#include "read/io/lines.h"
#include "read/io/slice.h"

/* Whether the file is one. Unless `reads_all`, only its start is looked at. */
bool jd_is_compiler_log(const char *path, bool reads_all);

/* Adds what the file tells, as far as it can be read. Sets `*has_code` if it holds machine code as
 * well. Of `options`, only `warn` is used. */
enum jitdis_status jd_read_compiler_log(struct jd_history *history, const char *path,
                                        const struct jitdis_open_options *options,
                                        struct jitdis_error *error, bool *has_code);

/* ---- For the readers of each log ---- */

struct jd_hotspot_log;

/* NULL if memory ran out. `scratch` holds the reader until it has finished. */
struct jd_hotspot_log *jd_start_hotspot_log(struct jd_history *history, struct jd_log_clock *clock,
                                            struct jd_arena *scratch);
void jd_read_hotspot_log_line(struct jd_hotspot_log *log, struct jd_slice line);
/* Returns false if the log stops short of its end. */
bool jd_finish_hotspot_log(struct jd_hotspot_log *log);

/* Passes over any line that tells of no deoptimization. */
void jd_read_v8_log_line(struct jd_history *history, struct jd_log_clock *clock,
                         struct jd_slice line);

#endif
