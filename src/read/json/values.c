#include "read/json/values.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "base/os/pages.h"
#include "read/io/hex_digits.h"

bool jd_json_is_sound(const struct jd_json_reader *reader)
{
    return reader->fault.status == JITDIS_OK && !reader->method->arena.failed;
}

void jd_json_fault(struct jd_json_reader *reader, const char *key, const char *wanted)
{
    if (!jd_json_is_sound(reader))
        return;
    if (reader->list)
        jd_set_error(&reader->fault, JITDIS_BAD_INPUT, "in %s[%zu], \"%s\" must be %s",
                     reader->list, reader->index, key, wanted);
    else
        jd_set_error(&reader->fault, JITDIS_BAD_INPUT, "\"%s\" must be %s", key, wanted);
}

const json_t *jd_json_member(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_null(value) ? NULL : value;
}

/* Languages that have only doubles write 16.0. */
static bool to_number(const json_t *value, uint64_t *number, bool *is_negative)
{
    const char *text = json_string_value(value);
    if (!text) {
        double real = json_real_value(value);
        bool is_exact = real > -0x1p53 && real < 0x1p53 && real == (double)(int64_t)real;
        int64_t integer =
            json_is_real(value) && is_exact ? (int64_t)real : json_integer_value(value);
        *number = (uint64_t)integer;
        *is_negative = integer < 0;
        return json_is_number(value) && is_exact;
    }
    *is_negative = *text == '-';
    text += *is_negative;
    char *end;
    errno = 0;
    *number = strtoull(text, &end, text[0] == '0' && jd_lower(text[1]) == 'x' ? 16 : 10);
    *number = *is_negative ? -*number : *number;
    return jd_is_digit(*text) && !*end && !errno;
}

uint64_t jd_json_get_number(struct jd_json_reader *reader, const json_t *object, const char *key,
                            uint64_t most)
{
    const json_t *value = jd_json_member(object, key);
    uint64_t number = 0;
    bool is_negative;
    if (!value || (to_number(value, &number, &is_negative) && !is_negative && number <= most))
        return number;
    jd_json_fault(reader, key,
                  most == UINT64_MAX ? "a whole number from 0 up, or a string such as \"0x1000\""
                                     : jd_arena_printf(&reader->method->arena,
                                                       "a whole number from 0 to %" PRIu64, most));
    return 0;
}

int64_t jd_json_get_signed(struct jd_json_reader *reader, const json_t *object, const char *key,
                           int64_t usual)
{
    const json_t *value = jd_json_member(object, key);
    uint64_t number = (uint64_t)usual;
    bool is_negative;
    if (value && !to_number(value, &number, &is_negative))
        jd_json_fault(reader, key, "a whole number");
    return (int64_t)number;
}

uint64_t jd_json_get_address(struct jd_json_reader *reader, const json_t *object)
{
    if (jd_json_member(object, "address"))
        return jd_json_get_number(reader, object, "address", UINT64_MAX);
    if (!jd_json_member(object, "offset"))
        jd_json_fault(reader, "address", "given, or else \"offset\"");
    return reader->start + (uint64_t)jd_json_get_signed(reader, object, "offset", 0);
}

bool jd_json_get_flag(struct jd_json_reader *reader, const json_t *object, const char *key)
{
    const json_t *value = jd_json_member(object, key);
    if (value && !json_is_boolean(value))
        jd_json_fault(reader, key, "true or false");
    return json_is_true(value);
}

unsigned jd_json_get_word(struct jd_json_reader *reader, const json_t *object, const char *key,
                          const char *const *words)
{
    const json_t *value = jd_json_member(object, key);
    unsigned count = 0;
    for (; value && words[count]; count++)
        if (json_is_string(value) && strcmp(json_string_value(value), words[count]) == 0)
            return count;
    if (value && !reader->is_newer) {
        const char *wanted = "one of";
        for (unsigned i = 0; wanted && i < count; i++)
            wanted = jd_arena_printf(&reader->method->arena, "%s%s \"%s\"", wanted, i ? "," : "",
                                     words[i]);
        jd_json_fault(reader, key, wanted);
    }
    return 0;
}

enum jitdis_arch jd_json_get_arch(struct jd_json_reader *reader, const json_t *object)
{
    const json_t *value = jd_json_member(object, "arch");
    enum jitdis_arch arch = json_is_string(value) ? jitdis_arch_from_name(json_string_value(value))
                                                  : JITDIS_ARCH_UNKNOWN;
    if (value && !arch)
        jd_json_fault(reader, "arch",
                      "the name of an instruction set, such as \"x86-64\" or \"aarch64\"");
    return arch;
}

const uint8_t *jd_json_get_bytes(struct jd_json_reader *reader, const json_t *object,
                                 const char *key, size_t *size)
{
    const json_t *value = jd_json_member(object, key);
    *size = 0;
    if (!value)
        return NULL;
    const char *text = json_string_value(value);
    struct jd_slice digits =
        text ? (struct jd_slice){text, text + json_string_length(value)} : jd_slice_of("?");
    if (object == reader->object->tree && strcmp(key, "code") == 0)
        jd_json_find_code(reader->object, &digits);
    const uint8_t *bytes = jd_take_hex_bytes(&reader->method->arena, &digits, size);
    if (jd_size(digits))
        jd_json_fault(reader, key, "a string of hex digits, two for each byte");
    return bytes;
}

const char *jd_json_get_text(struct jd_json_reader *reader, const json_t *object, const char *key)
{
    const json_t *value = jd_json_member(object, key);
    const char *text = json_string_value(value);
    if (value && !text)
        jd_json_fault(reader, key, "a string");
    if (!text)
        return NULL;
    /* Only where a byte was replaced can the exact ones be there. */
    const char *exact_key = strstr(text, "\xef\xbf\xbd")
                                ? jd_arena_printf(&reader->method->arena, "%s_bytes", key)
                                : NULL;
    size_t size;
    const uint8_t *exact = exact_key ? jd_json_get_bytes(reader, object, exact_key, &size) : NULL;
    return exact ? (const char *)exact
                 : jd_copy_shared(&reader->method->arena, &reader->strings, jd_slice_of(text));
}

static const struct jd_json_span *find_list(const struct jd_json_reader *reader,
                                            const json_t *object, const char *key)
{
    return object == reader->object->tree ? jd_json_find_list(reader->object, key) : NULL;
}

size_t jd_json_length(const struct jd_json_reader *reader, const json_t *object, const char *key)
{
    const struct jd_json_span *list = find_list(reader, object, key);
    return list ? list->count : json_array_size(json_object_get(object, key));
}

/* Each of these two returns false at an element that is no object. */
static bool each_in_tree(struct jd_json_reader *reader, const json_t *array,
                         jd_json_element_reader *read, void *user)
{
    for (; reader->index < json_array_size(array) && jd_json_is_sound(reader); reader->index++) {
        const json_t *element = json_array_get(array, reader->index);
        if (!json_is_object(element))
            return false;
        read(reader, element, user);
    }
    /* Lua cannot tell an empty array from an empty object. */
    return !array || json_is_array(array) || (json_is_object(array) && !json_object_size(array));
}

static bool each_in_text(struct jd_json_reader *reader, const struct jd_json_span *list,
                         jd_json_element_reader *read, void *user)
{
    const struct jd_json_object *outer = reader->object;
    struct jd_json_object element = {outer->text + list->start + 1,
                                     outer->line + list->line_ends_before, outer->may_release};
    const uint8_t *end = outer->text + list->end - 1;
    const void *held = element.text;
    reader->object = &element;
    for (; jd_json_is_sound(reader); reader->index++) {
        for (; element.text < end && *element.text && strchr(", \t\r\n", *element.text);
             element.text++)
            element.line += *element.text == '\n';
        if (element.text == end || *element.text != '{')
            break;
        jd_scan_json_bytes(element.text, (size_t)(end - element.text), &element.extent);
        if (jd_json_parse(&element, &reader->fault) == JITDIS_OK)
            read(reader, element.tree, user);
        else
            reader->syntax_line = element.line;
        json_decref(element.tree);
        element.text += element.extent.size;
        element.line += element.extent.line_ends;
        if (element.may_release)
            jd_release_pages(&held, element.text);
    }
    reader->object = outer;
    reader->method->arena.failed |= reader->fault.status == JITDIS_NO_MEMORY;
    return element.text == end;
}

void jd_json_each(struct jd_json_reader *reader, const json_t *object, const char *key,
                  jd_json_element_reader *read, void *user)
{
    const struct jd_json_span *list = find_list(reader, object, key);
    const char *outer = reader->list;
    size_t outer_index = reader->index;
    reader->list = key;
    reader->index = 0;
    bool has_only_objects = list ? each_in_text(reader, list, read, user)
                                 : each_in_tree(reader, jd_json_member(object, key), read, user);
    reader->list = outer;
    reader->index = outer_index;
    if (!has_only_objects)
        jd_json_fault(reader, key, "an array of objects");
}
