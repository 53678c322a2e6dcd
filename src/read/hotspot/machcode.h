/* HotSpot's -XX:+PrintAssembly without a plug-in: [MachCode] blocks, and the titles before them. */
#ifndef JD_READ_HOTSPOT_MACHCODE_H
#define JD_READ_HOTSPOT_MACHCODE_H

#include "read/log/log.h"

extern const struct jd_log_producer jd_machcode_producer;

#endif
