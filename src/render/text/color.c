#include "render/text/color.h"

#include "base/output.h"

static bool is_word_character(char c)
{
    return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '.';
}

char *jd_put_colored(char *out, const char *text, size_t size, enum jd_flow flow)
{
    if (flow == JD_FLOW_INVALID)
        return jd_put(mempcpy(jd_put(out, JD_COLOR_BAD), text, size), JD_COLOR_OFF);
    for (size_t at = 0, end; at < size; at = end) {
        bool is_word = is_word_character(text[at]);
        for (end = at + 1; end < size && is_word_character(text[end]) == is_word;)
            end++;
        bool is_hex = end - at > 2 && text[at] == '0' && text[at + 1] == 'x';
        const char *color = at == 0           ? (flow ? JD_COLOR_FLOW : JD_COLOR_TITLE)
                            : text[at] == 'L' ? JD_COLOR_LABEL
                            : is_hex          ? JD_COLOR_NUMBER
                                              : "";
        out = jd_put(mempcpy(jd_put(out, color), text + at, end - at), *color ? JD_COLOR_OFF : "");
    }
    return out;
}
