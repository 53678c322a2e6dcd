#ifndef JD_API_JITDUMP_H
#define JD_API_JITDUMP_H

#include "jitdis/jitdump.h"

/* As jitdis_jitdump_open, for an empty file that is open to read and write. Takes over `fd`. */
enum jitdis_status jd_jitdump_start(int fd, struct jitdis_error *error,
                                    struct jitdis_jitdump **out);

#endif
