/* Open files, by means that only Linux has. */
#ifndef JD_BASE_OS_FILES_H
#define JD_BASE_OS_FILES_H

#include <limits.h>

#include "base/util.h"

struct jd_path {
    char text[PATH_MAX];
};

/* Empty, which names no file, if it would be too long. */
struct jd_path jd_format_path(const char *format, ...) JD_PRINTF(1, 2);

/* What a symbolic link holds; empty if it is none. */
struct jd_path jd_read_link(const char *path);

/* Where an open file is now. It ends in " (deleted)" if that is nowhere. */
struct jd_path jd_path_of_descriptor(int fd);

/* A short path for the file `name` in an open folder, for calls that take no folder. */
struct jd_path jd_path_through(int folder, const char *name);

/* Opens for reading a path below `folder` that has no links and no "..", and cuts `path` up. If a
 * part has become a link meanwhile, this fails with -1. */
int jd_open_without_links(const char *folder, char *path);

/* Sets room aside without changing the file's size, where the file system can. */
void jd_reserve_disk_space(int fd, size_t size);

/* Whether a regular file has `text` anywhere in it. */
bool jd_file_holds(int fd, const char *text);

#endif
