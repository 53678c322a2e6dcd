/* One line of `perf script`. Any field may be missing, and those that are there come in this order:
 *   command  pid/tid  [cpu]  time:  period  event:  address  symbol+offset  (file) */
#ifndef JD_READ_PERF_SCRIPT_LINE_H
#define JD_READ_PERF_SCRIPT_LINE_H

#include "model/profile.h"
#include "read/io/slice.h"

struct jd_perf_line {
    uint64_t time, period, address, offset;
    uint32_t id, tid;
    enum jd_id_kind id_kind;
    bool has_address, has_offset;
    struct jd_slice command, event, symbol, file; /* may be empty */
};

struct jd_perf_line jd_parse_perf_line(struct jd_slice text);

/* Such as "814.889184:". */
bool jd_parse_perf_time(struct jd_slice word, uint64_t *time);

/* Fills in the address and what follows it from a frame of a call chain. */
void jd_parse_perf_frame(struct jd_slice text, struct jd_perf_line *line);

#endif
