/* zstd and gzip, as one streaming interface. */
#ifndef JD_READ_IO_INFLATE_H
#define JD_READ_IO_INFLATE_H

#include <sys/types.h>

#include "base/util.h"

enum {
    JD_COMPRESSION_MAGIC_SIZE = 4
};

struct jd_inflater;

bool jd_is_compressed(const uint8_t *head, size_t size);

/* `head` is what has been read of the file so far, at most 64 KB. NULL if memory ran out. */
struct jd_inflater *jd_inflater_create(const uint8_t *head, size_t size);
void jd_inflater_destroy(struct jd_inflater *inflater);
/* Forgets all state, for a file that is back at its start. */
void jd_inflater_restart(struct jd_inflater *inflater);

/* How much of the file has been read. */
uint64_t jd_inflater_consumed(const struct jd_inflater *inflater);

/* As read(2), but a failure sets `*fault` to its cause, or to NULL if errno has it. */
ssize_t jd_inflater_read(struct jd_inflater *inflater, int fd, uint8_t *out, size_t room,
                         const char **fault);

#endif
