/* Graal's HexCodeFile: sections between two markers, in any text. docs/hexcodefile.md has more. */
#ifndef JD_READ_HOTSPOT_HEXCODEFILE_H
#define JD_READ_HOTSPOT_HEXCODEFILE_H

#include "read/log/log.h"

extern const struct jd_log_producer jd_hcf_producer;

#endif
