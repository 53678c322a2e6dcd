/* Whoever finds a fault words it; callers pass the status up. */
#ifndef JD_BASE_ERROR_H
#define JD_BASE_ERROR_H

#include <stdarg.h>

#include "base/util.h"
#include "jitdis/core.h"

/* Fills `error`, which may be NULL. Text from an input is made safe for a terminal here. */
void jd_set_error(struct jitdis_error *error, enum jitdis_status status, const char *format, ...)
    JD_PRINTF(3, 4);
void jd_vset_error(struct jitdis_error *error, enum jitdis_status status, const char *format,
                   va_list arguments) JD_PRINTF(3, 0);

/* Sets the error and yields `status`. A macro, so that static analysis sees the result. */
#define jd_fail(error, status, ...)                                                                \
    (jd_set_error(error, status, __VA_ARGS__), (enum jitdis_status)(status))
#define jd_no_memory(error) jd_fail(error, JITDIS_NO_MEMORY, "out of memory")

#endif
