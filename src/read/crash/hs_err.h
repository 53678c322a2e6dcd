/* HotSpot's crash file: what it says of the crash, and the bytes that it shows around the pc. */
#ifndef JD_READ_CRASH_HS_ERR_H
#define JD_READ_CRASH_HS_ERR_H

#include "read/log/log.h"

extern const struct jd_log_producer jd_hs_err_producer;

#endif
