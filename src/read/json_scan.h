/* Finding where a JSON object ends, so that a file can be parsed an object at a time, and a damaged
 * one costs no others. */
#ifndef JD_READ_JSON_SCAN_H
#define JD_READ_JSON_SCAN_H

#include "read/input.h"

#define JD_MAX_JSON_OBJECT_SIZE ((size_t)1 << 30)
#define JD_MAX_JSON_DEPTH 64

struct jd_json_extent {
    size_t size;
    uint64_t line_ends;
    /* The value of "items", which is most of our own output and tells a reader nothing new. */
    size_t items_start, items_end;
    uint64_t item_line_ends;
    bool has_symbols, has_known_key;
    bool is_too_deep, is_too_large;
};

/* For the object that opens `ahead` bytes past the input's position. One that is cut off ends where
 * the next seems to start; with `is_wary`, that is at any brace that starts a line. */
struct jd_json_extent jd_scan_json_object(struct jd_input *input, size_t ahead, bool is_wary);

#endif
