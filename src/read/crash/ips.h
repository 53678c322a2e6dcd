/* The crash reports of macOS 12 and later, which are JSON. */
#ifndef JD_READ_CRASH_IPS_H
#define JD_READ_CRASH_IPS_H

#include "read/log/log.h"

extern const struct jd_log_producer jd_ips_producer;

#endif
