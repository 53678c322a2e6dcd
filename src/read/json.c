/* Methods as JSON: an object a line, pretty-printed, or in an array. docs/json.md describes them.
 */
#include <inttypes.h>

#include "model/json_words.h"
#include "read/json_facts.h"
#include "read/json_scan.h"
#include "read/reader.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct json_file {
    uint64_t line; /* of the input's position */
    size_t object_count;
    bool is_damaged;
    const char *other_kind; /* what the objects are that are no methods */
};

/* Blanks, and the punctuation of an array of objects. */
static bool is_between_objects(uint8_t byte)
{
    return byte && strchr(" \t\r\n[]," BYTE_ORDER_MARK, byte);
}

static bool recognise(struct jd_input *input)
{
    enum {
        FURTHEST_START = 4096
    };
    const uint8_t *bytes;
    for (size_t at = 0; at < FURTHEST_START && jd_input_peek(input, at + 1, &bytes) > at; at++)
        if (!is_between_objects(bytes[at]))
            return bytes[at] == '{' && jd_scan_json_object(input, at, false).has_known_key;
    return false;
}

/* An object's text with a 0 for its items. */
struct pieces {
    struct {
        const uint8_t *bytes;
        size_t size;
    } at[3];
    size_t next;
};

static size_t feed(void *buffer, size_t room, void *user)
{
    struct pieces *pieces = user;
    while (pieces->next < JD_COUNT(pieces->at) && !pieces->at[pieces->next].size)
        pieces->next++;
    if (pieces->next >= JD_COUNT(pieces->at))
        return 0;
    size_t size = JD_MIN(room, pieces->at[pieces->next].size);
    memcpy(buffer, pieces->at[pieces->next].bytes, size);
    pieces->at[pieces->next].bytes += size;
    pieces->at[pieces->next].size -= size;
    return size;
}

/* On failure, moves `*line` on to the fault. */
static enum jitdis_status parse(const uint8_t *bytes, const struct jd_json_extent *extent,
                                uint64_t *line, struct jitdis_error *error, json_t **out)
{
    if (extent->is_too_large || extent->is_too_deep)
        return jd_fail(error, JITDIS_TOO_LARGE,
                       "an object is past the limit of %zu MB or %d levels",
                       JD_MAX_JSON_OBJECT_SIZE >> 20, JD_MAX_JSON_DEPTH);
    bool skips = extent->has_symbols && extent->items_end > extent->items_start;
    struct pieces pieces = {{{bytes, extent->size}}};
    if (skips)
        pieces = (struct pieces){{{bytes, extent->items_start},
                                  {(const uint8_t *)"0", 1},
                                  {bytes + extent->items_end, extent->size - extent->items_end}}};
    json_error_t fault;
    if ((*out = json_load_callback(feed, &pieces, JSON_ALLOW_NUL, &fault)))
        return JITDIS_OK;
    if (jd_json_ran_out_of_memory(&fault))
        return jd_no_memory(error);
    if (json_error_code(&fault) == json_error_premature_end_of_input)
        return jd_fail(error, JITDIS_BAD_INPUT, "the object that starts here is cut off");
    *line += (uint64_t)JD_MAX(fault.line - 1, 0) +
             (skips && (size_t)fault.position > extent->items_start ? extent->item_line_ends : 0);
    return jd_fail(error, JITDIS_BAD_INPUT, "not JSON: %s", fault.text);
}

static const char *other_kind(const json_t *object)
{
    if (json_is_string(json_object_get(object, "code")))
        return NULL;
    if (json_object_get(object, "verdict"))
        return "this is the JSON of \"jitdis diff\", which holds verdicts but no code; give the "
               "files that it compared";
    if (json_object_get(object, "code"))
        return json_object_get(object, "arch") ? NULL : "";
    if (json_object_get(object, "version") && json_object_get(object, "size"))
        return "this is the JSON of \"jitdis list\", which holds names but no code; use that of "
               "\"jitdis show\"";
    return "";
}

static void read_identity(struct jd_json_reader *reader, const json_t *object,
                          const struct jd_reading *reading)
{
    struct jitdis_method *method = reader->method;
    method->signature = jd_json_get_text(reader, object, "signature");
    method->tier = jd_json_get_text(reader, object, "tier");
    method->arch =
        reading->options->arch ? reading->options->arch : jd_json_get_arch(reader, object);
    method->runtime = jd_json_get_word(reader, object, "runtime", jd_runtime_words);
    method->pid = (uint32_t)jd_json_get_number(reader, object, "pid", UINT32_MAX);
    method->time = jd_json_get_number(reader, object, "time", UINT64_MAX);
    if (jd_json_member(object, "code_index"))
        method->load_number = jd_json_get_number(reader, object, "code_index", UINT64_MAX) + 1;

    struct jd_segment code = {jd_json_member(object, "address")
                                  ? jd_json_get_address(reader, object)
                                  : reading->options->base};
    code.bytes = jd_json_get_bytes(reader, object, "code", &code.size);
    if (!code.bytes)
        jd_json_fault(reader, "code", "a string of hex digits");
    if (jd_json_member(object, "size") &&
        jd_json_get_number(reader, object, "size", UINT64_MAX) != code.size)
        jd_json_fault(reader, "size", "the number of bytes in \"code\"");
    JD_APPEND(&method->arena, method->segments, code);
}

/* Leaves `*out` NULL if the method is not wanted. */
static enum jitdis_status read_method(const json_t *object, struct jd_reading *reading,
                                      struct jitdis_error *error, struct jitdis_method **out)
{
    struct jd_json_reader reader = {jd_method_create("", 0, JITDIS_ARCH_UNKNOWN)};
    struct jitdis_method *method = reader.method;
    if (!method)
        return jd_no_memory(error);
    reader.is_newer = jd_json_get_number(&reader, object, "version", UINT64_MAX) > JD_JSON_VERSION;
    const char *name = jd_json_get_text(&reader, object, "name");
    method->name = name ? name : "";
    bool is_wanted = jd_json_is_sound(&reader) && jd_reading_wants(reading, method->name);
    if (is_wanted)
        read_identity(&reader, object, reading);
    if (is_wanted && jd_json_is_sound(&reader)) {
        jd_read_json_facts(&reader, object, !reading->options->skip_notes);
        jd_method_settle_symbols(method, reading->maps);
    }
    enum jitdis_status status = method->arena.failed ? jd_no_memory(error) : reader.fault.status;
    if (status == JITDIS_BAD_INPUT)
        *error = reader.fault;
    if (status == JITDIS_OK && is_wanted)
        *out = method;
    else
        jitdis_method_destroy(method);
    return status;
}

/* Goes to the next object; false at the end. Other text is damage, and is passed over by lines. */
static bool find_object(struct json_file *file, struct jd_reading *reading)
{
    const uint8_t *bytes;
    bool is_stray = false;
    for (; jd_input_peek(&reading->input, 1, &bytes); jd_input_skip(&reading->input, 1)) {
        if (*bytes == '{' && !is_stray)
            return true;
        if (!is_stray && !is_between_objects(*bytes))
            jd_reading_warn(reading, "line %" PRIu64 ": text that is no object was passed over",
                            file->line + 1);
        is_stray = *bytes != '\n' && (is_stray || !is_between_objects(*bytes));
        file->line += *bytes == '\n';
    }
    return false;
}

static enum jitdis_status read_object(struct json_file *file, struct jd_reading *reading,
                                      uint64_t *line, struct jitdis_error *error,
                                      struct jitdis_method **out)
{
    struct jd_json_extent extent = jd_scan_json_object(&reading->input, 0, file->is_damaged);
    const uint8_t *bytes;
    jd_input_peek(&reading->input, extent.size, &bytes);
    json_t *object = NULL;
    enum jitdis_status status = parse(bytes, &extent, line, error, &object);
    if (status == JITDIS_BAD_INPUT && !file->is_damaged) {
        /* It may have swallowed sound ones. */
        extent = jd_scan_json_object(&reading->input, 0, true);
        file->is_damaged = true;
    }
    jd_input_skip(&reading->input, extent.size);
    file->line += extent.line_ends;

    const char *kind = object ? other_kind(object) : NULL;
    if (kind && (!file->other_kind || !*file->other_kind))
        file->other_kind = kind;
    if (object && !kind)
        status = read_method(object, reading, error, out);
    else if (object && !*kind && file->object_count && !json_object_get(object, "summary"))
        status = jd_fail(error, JITDIS_BAD_INPUT, "an object without \"code\" was passed over");
    file->object_count += !kind;
    json_decref(object);
    return status;
}

static enum jitdis_status next_method(void *state, struct jd_reading *reading,
                                      struct jitdis_error *error, struct jitdis_method **out)
{
    struct json_file *file = state;
    while (find_object(file, reading)) {
        struct jitdis_error fault;
        uint64_t line = file->line + 1;
        enum jitdis_status status = read_object(file, reading, &line, &fault, out);
        if (*out)
            return JITDIS_OK;
        if (status == JITDIS_NO_MEMORY || reading->input.failure.status == JITDIS_NO_MEMORY)
            return jd_no_memory(error);
        if (status == JITDIS_TOO_LARGE ||
            (status != JITDIS_OK && file->object_count == 1 && !find_object(file, reading)))
            return jd_fail(error, status, "%s: line %" PRIu64 ": %s", reading->input.name, line,
                           fault.message);
        if (status != JITDIS_OK)
            jd_reading_warn(reading, "line %" PRIu64 ": %s", line, fault.message);
    }
    if (file->object_count || !file->other_kind)
        return JITDIS_OK;
    return jd_fail(error, JITDIS_NO_CODE, "%s: %s", reading->input.name,
                   *file->other_kind
                       ? file->other_kind
                       : "no object of this JSON has \"code\", a string of hex digits");
}

const struct jd_format jd_json_format = {
    .name = "json",
    .recognise = recognise,
    .state_size = sizeof(struct json_file),
    .next = next_method,
};
