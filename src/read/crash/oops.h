/* A Linux kernel oops: "Code: 48 89 d1 <f3> a4" or "Code: 927df000 (b9403401)". */
#ifndef JD_READ_CRASH_OOPS_H
#define JD_READ_CRASH_OOPS_H

#include "read/log/log.h"

extern const struct jd_log_producer jd_oops_producer;

#endif
