#include "read/reader.h"

#include <fnmatch.h>

bool jd_reading_wants(struct jd_reading *reading, const char *name)
{
    const struct jitdis_open_options *options = reading->options;
    bool is_wanted = options->pattern_count == 0;
    for (size_t i = 0; i < options->pattern_count && !is_wanted; i++)
        is_wanted =
            strstr(name, options->patterns[i]) || fnmatch(options->patterns[i], name, 0) == 0;
    is_wanted = is_wanted && (!options->selects || options->selects(options->selector, name));
    reading->passed_over += !is_wanted;
    return is_wanted;
}

void jd_reading_warn(struct jd_reading *reading, const char *format, ...)
{
    const struct jitdis_open_options *options = reading->options;
    if (++reading->warning_count > JD_MOST_WARNINGS + 1 || !options->warn)
        return;

    struct jitdis_error cause, warning;
    va_list arguments;
    va_start(arguments, format);
    jd_vset_error(&cause, JITDIS_BAD_INPUT, format, arguments);
    va_end(arguments);
    jd_set_error(&warning, JITDIS_BAD_INPUT, "%s: %s", reading->input.name,
                 reading->warning_count > JD_MOST_WARNINGS ? "more damage follows, not listed here"
                                                           : cause.message);
    options->warn(options->user, warning.message);
}
