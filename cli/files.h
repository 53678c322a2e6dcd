/* Paths and whole files. */
#ifndef CLI_FILES_H
#define CLI_FILES_H

#include <limits.h>

#include "cli.h"

struct path {
    char text[PATH_MAX];
};

/* Empty, which names no file, if it would be too long. */
struct path path_format(const char *format, ...) __attribute__((format(printf, 1, 2)));
struct path path_parent(const char *path);
/* Without links. Empty if there is no such file. */
struct path path_resolve(const char *path);
/* The first file in `folder` that matches the glob `pattern`, resolved; or empty. */
struct path path_match(const char *folder, const char *pattern);
/* Steps through a list such as PATH, and gives the next file called `name`; empty at the end. */
struct path path_search(const char **list, const char *name);
/* A dangling link counts. */
bool path_is_taken(const char *path);
/* "-" is none. */
bool path_is_folder(const char *path);
/* On the PATH; or empty. */
struct path path_of_program(const char *name);
/* Beside the command, as in the build folder, or where it is installed. Complains if empty. */
struct path path_of_plugin(const char *name);

struct contents {
    const char *bytes; /* NULL, with errno set, unless it is a readable file that is not empty */
    size_t size;
};

struct contents contents_map(const char *path);
void contents_unmap(struct contents contents);
bool file_contains(const char *path, const char *bytes, size_t size);
bool files_are_equal(const char *one, const char *other);

/* `to` appears only once it is complete. Complains if it fails. */
bool file_copy(const char *from, const char *to);

#endif
