/* The listing, as events and text, in shapes that JITWatch, perfasm and hcfdis can parse. */
#ifndef HSDIS_LINES_H
#define HSDIS_LINES_H

#include "analyse/walk.h"
#include "host.h"

/* A line for an instruction; one or more for data. For a plain sweep, `analysis` need only have
 * its method. */
void print_item(const struct host *host, const struct jd_analysis *analysis,
                const struct jd_item *item);

/* For when there is no decoder. */
void print_bytes(const struct host *host, uint64_t address, const uint8_t *bytes, size_t size);

#endif
