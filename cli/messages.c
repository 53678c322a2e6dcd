/* Lines for people. They quote file names and other programs, which must not steer the terminal. */
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "cli.h"
#include "progress.h"

__attribute__((format(printf, 2, 0))) static void write_line(FILE *stream, const char *format,
                                                             va_list arguments)
{
    char line[3 * PATH_MAX];
    vsnprintf(line, sizeof line, format, arguments);
    jitdis_sanitize(line);
    for (char *at = line; stream == stdout && (at = strchr(at, '\n'));)
        *at = '?';
    cli_progress_clear();
    fprintf(stream, "%s%s\n", stream == stderr ? "jitdis: " : "", line);
    fflush(stream); /* in order with the other stream, and before a fork */
}

void cli_complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_line(stderr, format, arguments);
    va_end(arguments);
}

void cli_say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_line(stdout, format, arguments);
    va_end(arguments);
}
