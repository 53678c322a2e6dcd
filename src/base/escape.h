/* Writing text from an input so that it stays text. The result is always valid UTF-8. */
#ifndef JD_BASE_ESCAPE_H
#define JD_BASE_ESCAPE_H

#include "base/output.h"

enum jd_escape {
    JD_FOR_TERMINAL, /* controls and stray bytes become \xNN, a tab a space */
    JD_FOR_JSON,     /* the inside of a string; a stray byte becomes U+FFFD */
    JD_FOR_XML,      /* as for a terminal, with entities; serves HTML too */
};

void jd_write_escaped(struct jd_output *output, enum jd_escape escape, const char *text,
                      size_t size);

static inline void jd_write_text(struct jd_output *output, enum jd_escape escape, const char *text)
{
    jd_write_escaped(output, escape, text, strlen(text));
}

/* With its quotes. */
void jd_write_json_string(struct jd_output *output, const char *text);

#endif
