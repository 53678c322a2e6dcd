/* Crash reports in any of the dialects of read/crash/dialects.c. */
#ifndef JD_READ_CRASH_REPORT_H
#define JD_READ_CRASH_REPORT_H

#include "read/log/log.h"

extern const struct jd_log_producer jd_crash_report_producer;

#endif
