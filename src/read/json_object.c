#include "read/json_object.h"

/* No member may be this, so a list in the wrong place is refused like any array. */
#define STAND_IN "[[]]"

enum {
    /* An object that is not closed is parsed only to find the fault. */
    LARGEST_OPEN_OBJECT = 1 << 20
};

struct feeder {
    const struct jd_json_object *object;
    size_t at, next_list;
};

/* Jansson asks for a kilobyte at a time. */
static size_t feed(void *buffer, size_t room, void *user)
{
    struct feeder *feeder = user;
    const struct jd_json_extent *extent = &feeder->object->extent;
    bool has_list = feeder->next_list < extent->list_count;
    size_t end = has_list ? extent->lists[feeder->next_list].start : extent->size;
    if (has_list && feeder->at == end && room >= strlen(STAND_IN)) {
        feeder->at = extent->lists[feeder->next_list++].end;
        return (size_t)((char *)mempcpy(buffer, STAND_IN, strlen(STAND_IN)) - (char *)buffer);
    }
    size_t size = JD_MIN(room, end - feeder->at);
    memcpy(buffer, feeder->object->text + feeder->at, size);
    feeder->at += size;
    return size;
}

static uint64_t line_ends_before(const struct jd_json_extent *extent, const json_error_t *fault)
{
    uint64_t count = (uint64_t)JD_MAX(fault->line - 1, 0);
    size_t at = (size_t)fault->position;
    for (size_t i = 0; i < extent->list_count; i++) {
        const struct jd_json_list_extent *list = &extent->lists[i];
        if (at < list->start + strlen(STAND_IN))
            break;
        at += list->end - list->start - strlen(STAND_IN);
        count += list->line_ends;
    }
    return count;
}

static enum jitdis_status refuse_cut_off(struct jitdis_error *error)
{
    return jd_fail(error, JITDIS_BAD_INPUT, "the object that starts here is cut off");
}

enum jitdis_status jd_json_parse(struct jd_json_object *object, struct jitdis_error *error)
{
    const struct jd_json_extent *extent = &object->extent;
    object->tree = NULL;
    if (extent->is_too_large || extent->is_too_deep)
        return jd_fail(error, JITDIS_TOO_LARGE,
                       "an object is past the limit of %zu MB or %d levels",
                       JD_MAX_JSON_OBJECT_SIZE >> 20, JD_MAX_JSON_DEPTH);
    if (!extent->is_closed && extent->size > LARGEST_OPEN_OBJECT)
        return refuse_cut_off(error);

    json_error_t fault;
    object->tree = json_load_callback(feed, &(struct feeder){object}, JSON_ALLOW_NUL, &fault);
    if (object->tree)
        return JITDIS_OK;
    /* Jansson gives up without a word at most failed allocations. */
    if (!*fault.text || json_error_code(&fault) == json_error_out_of_memory)
        return jd_no_memory(error);
    if (json_error_code(&fault) == json_error_premature_end_of_input)
        return refuse_cut_off(error);
    object->line += line_ends_before(extent, &fault);
    return jd_fail(error, JITDIS_BAD_INPUT, "not JSON: %s", fault.text);
}

const struct jd_json_list_extent *jd_json_find_list(const struct jd_json_object *object,
                                                    const char *key)
{
    /* Of two members with one key the last holds, which need not be a list. */
    if (!json_is_array(json_array_get(json_object_get(object->tree, key), 0)))
        return NULL;
    for (size_t i = object->extent.list_count; i-- > 0;) {
        const struct jd_json_list_extent *list = &object->extent.lists[i];
        if (list->key_size == strlen(key) &&
            memcmp(object->text + list->key, key, list->key_size) == 0)
            return list;
    }
    return NULL;
}
