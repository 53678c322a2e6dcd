/* A JSON object that is parsed but for its lists, since Jansson's tree of a list takes twenty times
 * the memory of its text, and for its code, which would take most of the time. */
#ifndef JD_READ_JSON_OBJECT_H
#define JD_READ_JSON_OBJECT_H

#include <jansson.h>

#include "read/json/scan.h"

struct jd_json_object {
    const uint8_t *text;
    uint64_t line;    /* where it starts */
    bool may_release; /* the text of a list, as it is read */
    json_t *tree;     /* with a stand-in for each span of `extent` */
    struct jd_json_extent extent;
};

/* Sets `tree`, which the caller then owns, from the rest. A failure moves `line` on to the fault.
 */
enum jitdis_status jd_json_parse(struct jd_json_object *object, struct jitdis_error *error);

/* The list that the tree lacks under `key`, or NULL. */
const struct jd_json_span *jd_json_find_list(const struct jd_json_object *object, const char *key);

/* Sets `digits` to those of "code", if the tree lacks them. */
void jd_json_find_code(const struct jd_json_object *object, struct jd_slice *digits);

#endif
