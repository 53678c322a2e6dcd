/* A JSON object that is parsed but for its lists, since Jansson's tree of a list takes twenty times
 * the memory of its text. */
#ifndef JD_READ_JSON_OBJECT_H
#define JD_READ_JSON_OBJECT_H

#include <jansson.h>

#include "read/json_scan.h"

struct jd_json_object {
    const uint8_t *text;
    uint64_t line;    /* where it starts */
    bool may_release; /* the text of a list, as it is read */
    json_t *tree;     /* in which each list of `extent` is [[]] */
    struct jd_json_extent extent;
};

/* Sets `tree`, which the caller then owns, from the rest. A failure moves `line` on to the fault.
 */
enum jitdis_status jd_json_parse(struct jd_json_object *object, struct jitdis_error *error);

/* The list that the tree lacks under `key`, or NULL. */
const struct jd_json_list_extent *jd_json_find_list(const struct jd_json_object *object,
                                                    const char *key);

#endif
