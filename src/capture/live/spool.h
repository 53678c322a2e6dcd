/* A nameless file in the recording's folder, for what is too large to hold in memory. It vanishes
 * however the recorder ends. */
#ifndef JD_CAPTURE_LIVE_SPOOL_H
#define JD_CAPTURE_LIVE_SPOOL_H

#include "jitdis/recording.h"

struct jd_spool {
    int fd;
    uint64_t size;
    int error_number; /* of the first write that failed */
};

/* If it fails, so does every write. */
struct jd_spool jd_spool_create(const struct jitdis_recording *recording);

/* Appends at `size`. It can serve as the `write` of a jitdis_sink. */
bool jd_spool_write(void *spool, const char *bytes, size_t size);

/* False unless the file has all those bytes. */
bool jd_read_at(int fd, uint64_t offset, void *out, size_t size);

#endif
