/* The members of JSON objects. Each starts with a comma, and those that take a key write nothing
 * for the value that a reader assumes: NULL, 0 or false. */
#ifndef JD_RENDER_JSON_MEMBERS_H
#define JD_RENDER_JSON_MEMBERS_H

#include "base/escape.h"
#include "model/samples.h"

JD_HOT char *jd_put_key(struct jd_output *output, const char *key)
{
    return jd_put(jd_put(jd_put(jd_output_room(output), ",\""), key), "\":");
}

JD_HOT char *jd_put_quoted_hex(char *out, uint64_t value)
{
    return jd_put(jd_put_hex(jd_put(out, "\""), value), "\"");
}

/* Even if it is 0. */
JD_HOT void jd_json_address(struct jd_output *output, const char *key, uint64_t value)
{
    output->at = jd_put_quoted_hex(jd_put_key(output, key), value);
}

JD_HOT void jd_json_count(struct jd_output *output, const char *key, uint64_t value)
{
    if (value > INT64_MAX)
        jd_json_address(output, key, value);
    else if (value)
        output->at = jd_put_decimal(jd_put_key(output, key), value);
}

/* "weight", unless it is the count, as in a profile without periods. */
void jd_json_weight(struct jd_output *output, struct jd_heat heat);
/* "samples" and "weight". */
void jd_json_heat(struct jd_output *output, struct jd_heat heat);

JD_HOT void jd_json_flag(struct jd_output *output, const char *key, bool value)
{
    if (value)
        output->at = jd_put(jd_put_key(output, key), "true");
}

/* Even if it is 0. */
void jd_json_signed(struct jd_output *output, const char *key, int64_t value);
void jd_json_word(struct jd_output *output, const char *key, const char *const *words,
                  unsigned value);
/* Text that is not UTF-8 is also written in hex, as KEY_bytes. */
void jd_json_text(struct jd_output *output, const char *key, const char *text);
void jd_json_bytes(struct jd_output *output, const char *key, const uint8_t *bytes, size_t size);

/* An array that is left out if it stays empty. */
struct jd_json_list {
    struct jd_output *output;
    const char *key;
    bool has_any;
};

/* Goes to where the next element starts. */
void jd_json_next(struct jd_json_list *list);
/* Opens the next element as an object with this address; the caller closes it. */
void jd_json_next_at(struct jd_json_list *list, uint64_t address);
void jd_json_end(const struct jd_json_list *list);

#endif
