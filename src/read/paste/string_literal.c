#include "read/paste/string_literal.h"

static bool is_quote(char c)
{
    return c == '"' || c == '\'';
}

/* Moves to the next string; false if there is none before a remark. */
static bool find_string(struct jd_slice *line)
{
    while (line->at < line->end && !is_quote(*line->at) && *line->at != '#' && *line->at != '/')
        line->at++;
    return is_quote(jd_peek(*line));
}

bool jd_has_string_literal(struct jd_slice line)
{
    struct jd_slice rest = line;
    if (!memchr(line.at, '\\', jd_size(line)) && !jd_starts_with(line, "b'") &&
        !jd_contains(line, "= b"))
        return false;
    if (!find_string(&rest))
        return false;
    bool is_of_bytes = rest.at > line.at && rest.at[-1] == 'b';
    struct jd_slice before = jd_trim((struct jd_slice){line.at, rest.at - is_of_bytes});
    if (jd_size(before) && !strchr("=([{,+:", before.end[-1]))
        return false;
    /* b'4889e5' is what a hex encoder returns. */
    struct jd_slice digits = {rest.at + 1, rest.end};
    while (jd_hex_digits[(uint8_t)jd_peek(digits)] || jd_peek(digits) == ' ')
        digits.at++;
    return jd_contains(rest, "\\x") || (is_of_bytes && !is_quote(jd_peek(digits)));
}

/* Takes what follows a backslash. Negative if it is no escape for a byte. */
static int take_escape(struct jd_slice *text)
{
    static const char letters[] = "abtnvfr";
    char c = jd_peek(*text);
    if (c == 'x') {
        int byte = jd_size(*text) >= 3 ? jd_hex_pair(text->at + 1) : -1;
        text->at += byte < 0 ? 0 : 3;
        return byte;
    }
    if (c >= '0' && c <= '7') {
        int value = 0;
        for (int n = 0; n < 3 && jd_peek(*text) >= '0' && jd_peek(*text) <= '7'; n++)
            value = value << 3 | (*text->at++ - '0');
        return value <= UINT8_MAX ? value : -1;
    }
    const char *letter = c ? strchr(letters, c) : NULL;
    if (!letter && c != '\\' && !is_quote(c))
        return -1;
    text->at++;
    return letter ? '\a' + (int)(letter - letters) : c;
}

const char *jd_read_string_literals(struct jd_slice line, struct jd_buffer *bytes)
{
    while (find_string(&line)) {
        char quote = *line.at++;
        while (line.at < line.end && *line.at != quote) {
            const char *start = line.at++;
            if (*start == '\\' && line.at == line.end)
                return NULL;
            int byte = *start == '\\' ? take_escape(&line) : *start & 0x80 ? -1 : *start;
            if (byte < 0)
                return start;
            jd_buffer_add(bytes, &(uint8_t){(uint8_t)byte}, 1);
        }
        line.at += line.at < line.end;
    }
    return NULL;
}
