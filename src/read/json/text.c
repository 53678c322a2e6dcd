#include "read/json/text.h"

#include "read/paste/wrappers.h"

const char *jd_json_start_in(struct jd_slice line)
{
    struct jd_slice rest = line, before;
    if (!jd_take_through(&rest, "{", &before) ||
        (jd_size(jd_trim(rest)) && !jd_starts_with(rest, "\"")))
        return NULL;
    before = jd_trim(before);
    return jd_size(before) && before.end[-1] == '[' ? before.end - 1 : rest.at - 1;
}

static void add_line(struct jd_json_text *text)
{
    jd_buffer_add_slice(&text->cleaned, text->lines.body);
    jd_buffer_add(&text->cleaned, "\n", 1);
}

static bool has_member(struct jd_slice line)
{
    return !jd_paste_is_remark(line) && jd_take_through(&line, "\":", NULL) && jd_size(line);
}

uint64_t jd_json_text_start_paste(struct jd_json_text *text, uint64_t line)
{
    struct jd_text *lines = &text->lines;
    uint64_t remains = 0;
    text->is_pasted = true;
    while (jd_text_next(lines) && lines->number < line)
        if (!remains && has_member(jd_paste_content(lines->whole)))
            remains = lines->number;
    if (lines->number < line)
        return remains;
    const char *start = jd_json_start_in(lines->whole);
    if (start)
        jd_text_learn_prefix(lines, start);
    add_line(text);
    return remains;
}

void jd_json_text_deinit(struct jd_json_text *text)
{
    jd_text_deinit(&text->lines);
    jd_buffer_deinit(&text->cleaned);
}

size_t jd_json_text_peek(struct jd_json_text *text, size_t wanted, const uint8_t **bytes)
{
    if (!text->is_pasted)
        return jd_input_peek(text->lines.input, wanted, bytes);
    struct jd_buffer *cleaned = &text->cleaned;
    if (text->skipped == cleaned->size)
        text->skipped = cleaned->size = 0;
    while (cleaned->size - text->skipped < wanted && !cleaned->failed && jd_text_next(&text->lines))
        add_line(text);
    *bytes = (const uint8_t *)jd_buffer_slice(cleaned).at + text->skipped;
    return cleaned->size - text->skipped;
}

void jd_json_text_skip(struct jd_json_text *text, size_t size)
{
    if (text->is_pasted)
        text->skipped += size;
    else
        jd_input_skip(text->lines.input, size);
}
