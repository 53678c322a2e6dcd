/* A core file as an input: the code around the pc of the thread that took the signal. */
#ifndef JD_CAPTURE_CORE_H
#define JD_CAPTURE_CORE_H

#include "read/reader.h"

extern const struct jd_format jd_core_format;

#endif
