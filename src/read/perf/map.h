/* perf maps: a line of "START SIZE name" for each piece of code, and no bytes. */
#ifndef JD_READ_PERF_MAP_H
#define JD_READ_PERF_MAP_H

#include "model/symbols.h"
#include "read/reader.h"

bool jd_is_perf_map(struct jd_input *input);

/* The name points into `text`. False if it is no such line. */
bool jd_parse_perf_map_line(const char *text, size_t size, struct jd_symbol *symbol);

/* Adds the lines of `reading`'s input to `symbols`. */
enum jitdis_status jd_read_perf_map(struct jd_reading *reading, struct jd_symbols *symbols,
                                    struct jitdis_error *error);

#endif
