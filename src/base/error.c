#include "base/error.h"

#include <stdio.h>

#include "base/utf8.h"

void jitdis_sanitize(char *text)
{
    char *end = text + strlen(text);
    for (char *at = text; at < end;) {
        uint32_t code;
        size_t size = jd_utf8_decode(at, (size_t)(end - at), &code);
        if (code != '\n' && !jd_is_printable(code))
            memset(at, code == '\t' ? ' ' : '?', size);
        at += size;
    }
}

void jd_vset_error(struct jitdis_error *error, enum jitdis_status status, const char *format,
                   va_list arguments)
{
    if (!error)
        return;
    error->status = status;
    vsnprintf(error->message, sizeof error->message, format, arguments);
    jitdis_sanitize(error->message);
}

void jd_set_error(struct jitdis_error *error, enum jitdis_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    jd_vset_error(error, status, format, arguments);
    va_end(arguments);
}
