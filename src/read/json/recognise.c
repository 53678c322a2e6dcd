#include "read/json/recognise.h"

#include "read/json/scan.h"
#include "read/paste/wrappers.h"

enum {
    FURTHEST_START = 4096
};

enum finding {
    NOT_OURS,
    IN_DOUBT,
    OURS,
};

/* Scans the object that the text starts with; false if it starts with something else. */
static bool scan_first(struct jd_json_text *text, struct jd_json_extent *extent)
{
    const uint8_t *bytes;
    for (size_t at = 0; at < FURTHEST_START && jd_json_text_peek(text, at + 1, &bytes) > at; at++) {
        if (jd_is_between_json_objects(bytes[at]))
            continue;
        if (bytes[at] != '{')
            return false;
        jd_scan_json_object(text, at, false, extent);
        return true;
    }
    return false;
}

/* Any one of our keys is also found in other programs' JSON. */
static bool has_our_keys(const struct jd_json_extent *extent, bool follows_prose)
{
    return extent->our_key_count >= 2 || (extent->has_hex_code && !follows_prose);
}

static bool starts_our_object(struct jd_slice lines, bool follows_prose)
{
    struct jd_json_text text = {.lines.unread = lines};
    struct jd_json_extent extent;
    jd_json_text_start_paste(&text, 1);
    bool is_ours = scan_first(&text, &extent) && has_our_keys(&extent, follows_prose);
    jd_json_text_deinit(&text);
    return is_ours;
}

static enum finding search(struct jd_slice sample, uint64_t *line)
{
    struct jd_text text = {.unread = sample};
    enum finding finding = IN_DOUBT;
    for (size_t prose = 0; finding == IN_DOUBT && jd_text_next(&text);) {
        if (jd_json_start_in(text.whole) &&
            starts_our_object((struct jd_slice){text.raw.at, sample.end}, prose)) {
            finding = OURS;
            *line = text.number;
        }
        prose += !jd_paste_is_remark(jd_paste_content(text.whole));
        if (finding != OURS && (prose > JD_MOST_LEADING_LINES || jd_belongs_to_log(text.whole)))
            finding = NOT_OURS;
    }
    jd_text_deinit(&text);
    return finding;
}

bool jd_recognise_json(struct jd_input *input, uint64_t *pasted_line)
{
    struct jd_json_text text = {.lines.input = input};
    struct jd_json_extent extent;
    *pasted_line = 0;
    if (scan_first(&text, &extent) && has_our_keys(&extent, false) && !extent.is_disguised)
        return true;
    enum finding finding = IN_DOUBT;
    for (struct jd_slice sample = {0}; finding == IN_DOUBT && jd_paste_sample_more(input, &sample);)
        finding = memchr(sample.at, 0, jd_size(sample)) ? NOT_OURS : search(sample, pasted_line);
    return finding == OURS;
}
