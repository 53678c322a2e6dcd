/* The folder, as a process of the recorded command sees it. */
#ifndef RECORDED_H
#define RECORDED_H

#include <limits.h>
#include <stdbool.h>

#include "capture/recording_format.h"
#include "recording.h"

/* Takes the folder and the process number. */
#define RECORDING_OWN_DUMP "%s/" JD_RECORDING_DUMP

/* Formats a path. False if it is too long. */
bool recording_path(char path[PATH_MAX], const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Whether the recording has ended. The children of a daemon inherit its settings even then. */
bool recording_is_over(const char *folder);

/* Renames an earlier dump that has this process's name. A process number comes again after an exec,
 * in a long run, and in a container. */
void recording_set_dump_aside(const char *folder);

#endif
