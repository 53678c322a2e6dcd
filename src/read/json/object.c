#include "read/json/object.h"

/* No member may be the first, so a list in the wrong place is refused like any array. */
#define LIST_STAND_IN "[[]]"
#define CODE_STAND_IN "\"  \""

enum {
    STAND_IN_SIZE = 4,
    /* An object that is not closed is parsed only to find the fault. */
    LARGEST_OPEN_OBJECT = 1 << 20
};

struct feeder {
    const struct jd_json_object *object;
    size_t at, next_span;
};

/* Jansson asks for a kilobyte at a time. */
static size_t feed(void *buffer, size_t room, void *user)
{
    struct feeder *feeder = user;
    const struct jd_json_extent *extent = &feeder->object->extent;
    bool has_span = feeder->next_span < extent->span_count;
    size_t end = has_span ? extent->spans[feeder->next_span].start : extent->size;
    if (has_span && feeder->at == end && room >= STAND_IN_SIZE) {
        feeder->at = extent->spans[feeder->next_span++].end;
        memcpy(buffer, feeder->object->text[end] == '[' ? LIST_STAND_IN : CODE_STAND_IN,
               STAND_IN_SIZE);
        return STAND_IN_SIZE;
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
    for (size_t i = 0; i < extent->span_count; i++) {
        const struct jd_json_span *span = &extent->spans[i];
        if (at < span->start + STAND_IN_SIZE)
            break;
        at += span->end - span->start - STAND_IN_SIZE;
        count += span->line_ends;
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

static const struct jd_json_span *find_span(const struct jd_json_object *object, const char *key,
                                            char opener)
{
    for (size_t i = object->extent.span_count; i-- > 0;) {
        const struct jd_json_span *span = &object->extent.spans[i];
        if (span->key_size == strlen(key) && object->text[span->start] == (uint8_t)opener &&
            memcmp(object->text + span->key, key, span->key_size) == 0)
            return span;
    }
    return NULL;
}

/* Of two members with one key the last holds, so both of these first look for the stand-in. */
const struct jd_json_span *jd_json_find_list(const struct jd_json_object *object, const char *key)
{
    return json_is_array(json_array_get(json_object_get(object->tree, key), 0))
               ? find_span(object, key, '[')
               : NULL;
}

void jd_json_find_code(const struct jd_json_object *object, struct jd_slice *digits)
{
    const char *parsed = json_string_value(json_object_get(object->tree, "code"));
    const struct jd_json_span *span =
        parsed && strcmp(parsed, "  ") == 0 ? find_span(object, "code", '"') : NULL;
    if (span)
        *digits = (struct jd_slice){(const char *)object->text + span->start + 1,
                                    (const char *)object->text + span->end - 1};
}
