#include "read/io/mail.h"

enum {
    LONGEST_ESCAPE = 3,
    LEAST_WRAPPED_LINE = 70, /* encoders break lines at 76 characters, or just before */
    LONGEST_WRAPPED_LINE = 80,
};

static bool is_capital_digit(char c)
{
    return jd_is_digit(c) || (c >= 'A' && c <= 'F');
}

/* How many characters the escape has that `text` starts with; 0 if it is a plain "=". `*byte` is
 * negative for one that only joins two lines. */
static size_t read_escape(struct jd_slice text, int *byte)
{
    *byte = -1;
    if (jd_size(text) >= 2 && text.at[1] == '\n')
        return 2;
    if (jd_size(text) < LONGEST_ESCAPE)
        return 0;
    if (is_capital_digit(text.at[1]) && is_capital_digit(text.at[2]))
        *byte = jd_hex_pair(text.at + 1);
    return *byte >= 0 || memcmp(text.at, "=\r\n", 3) == 0 ? LONGEST_ESCAPE : 0;
}

/* Without the mail's header, every "=" must be an escape, and one of them such as only an encoder
 * writes. */
bool jd_is_quoted_printable(struct jd_slice sample)
{
    bool has_sign = false, has_plain_equals = false;
    if (memchr(sample.at, 0, jd_size(sample)))
        return false;
    for (const char *at = sample.at;
         !has_plain_equals && (at = memchr(at, '=', (size_t)(sample.end - at))) &&
         sample.end - at >= LONGEST_ESCAPE;
         at++) {
        int byte;
        has_plain_equals = !read_escape((struct jd_slice){at, sample.end}, &byte);
        const char *line = byte < 0 ? memrchr(sample.at, '\n', (size_t)(at - sample.at)) : at;
        size_t column = (size_t)(at - (line ? line : sample.at));
        bool is_word = sample.end - at > LONGEST_ESCAPE && jd_is_alphanumeric(at[LONGEST_ESCAPE]);
        has_sign |= byte == '=' || (!is_word && (byte == ' ' || byte == '\t' || byte == 0xa0)) ||
                    (column >= LEAST_WRAPPED_LINE && column <= LONGEST_WRAPPED_LINE);
    }
    return (has_sign && !has_plain_equals) ||
           (memmem(sample.at, jd_size(sample), "ncoding: quoted-printable", 25) &&
            jd_contains(sample, "Content-Transfer-Encoding: quoted-printable"));
}

void jd_decode_quoted_printable(struct jd_input *input, FILE *copy)
{
    const uint8_t *bytes;
    for (size_t size; (size = jd_input_peek(input, LONGEST_ESCAPE, &bytes));) {
        const char *start = (const char *)bytes, *escape = memchr(start, '=', size);
        int byte = -1;
        size_t used =
            escape == start ? read_escape((struct jd_slice){start, start + size}, &byte) : 0;
        if (!used) {
            used = escape ? JD_MAX((size_t)(escape - start), 1) : size;
            fwrite(start, 1, used, copy);
        } else if (byte >= 0) {
            fputc(byte, copy);
        }
        jd_input_pass(input, used);
    }
}
