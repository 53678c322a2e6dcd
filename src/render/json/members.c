#include "render/json/members.h"

#include "base/utf8.h"

void jd_json_signed(struct jd_output *output, const char *key, int64_t value)
{
    char *out = jd_put_key(output, key);
    output->at = value < 0 ? jd_put_decimal(jd_put(out, "-"), -(uint64_t)value)
                           : jd_put_decimal(out, (uint64_t)value);
}

void jd_json_word(struct jd_output *output, const char *key, const char *const *words,
                  unsigned value)
{
    if (value)
        output->at = jd_put(jd_put(jd_put(jd_put_key(output, key), "\""), words[value]), "\"");
}

static bool is_utf8(const char *text, size_t size)
{
    uint8_t all_bits = 0;
    for (size_t i = 0; i < size; i++)
        all_bits |= (uint8_t)text[i];
    uint32_t code = 0;
    for (size_t i = 0; all_bits >= 0x80 && i < size && code != JD_NOT_UTF8;)
        i += jd_utf8_decode(text + i, size - i, &code);
    return code != JD_NOT_UTF8;
}

void jd_json_text(struct jd_output *output, const char *key, const char *text)
{
    if (!text)
        return;
    size_t size = strlen(text);
    output->at = jd_put(jd_put_key(output, key), "\"");
    jd_write_escaped(output, JD_FOR_JSON, text, size);
    if (!is_utf8(text, size)) {
        jd_printf(output, "\",\"%s_bytes\":\"", key);
        jd_write_hex_bytes(output, (const uint8_t *)text, size);
    }
    jd_puts(output, "\"");
}

void jd_json_bytes(struct jd_output *output, const char *key, const uint8_t *bytes, size_t size)
{
    if (!bytes)
        return;
    output->at = jd_put(jd_put_key(output, key), "\"");
    jd_write_hex_bytes(output, bytes, size);
    jd_puts(output, "\"");
}

void jd_json_next(struct jd_json_list *list)
{
    if (list->has_any)
        jd_puts(list->output, ",");
    else
        list->output->at = jd_put(jd_put_key(list->output, list->key), "[");
    list->has_any = true;
}

void jd_json_next_at(struct jd_json_list *list, uint64_t address)
{
    jd_json_next(list);
    list->output->at =
        jd_put_quoted_hex(jd_put(jd_output_room(list->output), "{\"address\":"), address);
}

void jd_json_end(const struct jd_json_list *list)
{
    if (list->has_any)
        jd_puts(list->output, "]");
}

void jd_json_weight(struct jd_output *output, struct jd_heat heat)
{
    if (heat.weight != heat.count)
        jd_json_count(output, "weight", heat.weight);
}

void jd_json_heat(struct jd_output *output, struct jd_heat heat)
{
    jd_json_count(output, "samples", heat.count);
    jd_json_weight(output, heat);
}
