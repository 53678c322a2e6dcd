#include "recorded.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

bool recording_path(char path[PATH_MAX], const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int size = vsnprintf(path, PATH_MAX, format, arguments);
    va_end(arguments);
    return size < PATH_MAX;
}

bool recording_is_over(const char *folder)
{
    char marker[PATH_MAX];
    return recording_path(marker, "%s/" JD_RECORDING_MARKER, folder) && access(marker, F_OK) != 0 &&
           errno == ENOENT;
}

void recording_set_dump_aside(const char *folder)
{
    char dump[PATH_MAX], aside[PATH_MAX];
    if (!recording_path(dump, RECORDING_OWN_DUMP, folder, getpid()) || access(dump, F_OK) != 0)
        return;
    for (unsigned i = 1;
         recording_path(aside, "%s/" JD_RECORDING_EARLIER_DUMP, folder, getpid(), i); i++) {
        if (access(aside, F_OK) != 0) {
            rename(dump, aside);
            return;
        }
    }
}
