/* Finding where a JSON object and its lists end. A file can then be parsed an object at a time, so
 * that a damaged one costs no others, and a list an element at a time, in little memory. */
#ifndef JD_READ_JSON_SCAN_H
#define JD_READ_JSON_SCAN_H

#include "read/json/text.h"

#define JD_MAX_JSON_OBJECT_SIZE ((size_t)1 << 30)
#define JD_MAX_JSON_DEPTH 64

enum {
    JD_MOST_JSON_SPANS = 24 /* more than we write; further ones are parsed with their object */
};

/* A value that may be long: a list, which is an array that starts with an object, or the digits of
 * "code". Offsets count from the object that it is a member of. */
struct jd_json_span {
    size_t key, key_size; /* without the quotes */
    size_t start, end;    /* with the brackets or quotes */
    size_t count;         /* of objects */
    uint64_t line_ends_before, line_ends;
};

struct jd_json_extent {
    size_t size;
    uint64_t line_ends;
    unsigned our_key_count;
    bool has_hex_code;
    bool is_closed, is_too_deep, is_too_large;
    bool may_hold_others; /* a line in it starts with a brace */
    bool is_disguised;    /* by colour codes or no-break spaces */
    size_t span_count;
    struct jd_json_span spans[JD_MOST_JSON_SPANS];
};

/* For the object that opens `ahead` bytes past the text's position. One that is cut off ends where
 * the next seems to start; with `is_wary`, that is at any brace that starts a line. */
void jd_scan_json_object(struct jd_json_text *text, size_t ahead, bool is_wary,
                         struct jd_json_extent *extent);

/* For the object that `size` bytes start with. */
void jd_scan_json_bytes(const uint8_t *bytes, size_t size, struct jd_json_extent *extent);

#endif
