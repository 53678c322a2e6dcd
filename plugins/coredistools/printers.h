/* Where messages go if the caller brings no printers. */
#ifndef COREDISTOOLS_PRINTERS_H
#define COREDISTOOLS_PRINTERS_H

#include "coredistools.h"

extern const PrintControl cdt_standard_printers, cdt_buffered_printers;

#endif
