/* Preloaded into a recorded command, for what no runtime has a setting for.
 *
 * A jitdump is created in the recording's folder, not in the working or temporary directory, where
 * it could replace another file, be left behind, or not be writable at all. And it is not buffered:
 * V8 and Dart hold back 2 MB, which is all of a small program's code, and lose it on Ctrl-C.
 * The log that V8 starts along with its dump is not created, unless the user asked for one. */
#undef _FORTIFY_SOURCE   /* which defines open in the header */
#undef _FILE_OFFSET_BITS /* which renames it */
#undef _TIME_BITS
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "recorded.h"

#define EXPORTED __attribute__((visibility("default")))
#define NEXT(function) (__extension__(__typeof__(function) *) dlsym(RTLD_NEXT, #function))

/* The paths live in functions of their own: others call open on small stacks. */
#define APART __attribute__((noinline))

static bool is_named(const char *path, const char *pattern)
{
    return fnmatch(pattern, basename(path), 0) == 0;
}

static bool is_runtime_file(const char *path)
{
    const char *name = path ? basename(path) : ""; /* the kernel answers NULL with an error */
    return (strncmp(name, "jit-", 4) == 0 || strncmp(name, "perf-", 5) == 0) &&
           (is_named(path, JD_RECORDING_DUMPS) || is_named(path, JD_RECORDING_COMMENTS) ||
            is_named(path, JD_RECORDING_MAPS));
}

/* A program that copies someone else's dump is not writing its own. */
static bool is_for_this_process(const char *path)
{
    return strtol(strchr(basename(path), '-') + 1, NULL, 10) == getpid();
}

static bool lies_in(const char *path, const char *folder)
{
    size_t size = (size_t)(basename(path) - path);
    return folder && size == strlen(folder) + 1 && strncmp(path, folder, size - 1) == 0;
}

/* Anywhere else, and any perf map, is the user's own choice. */
static bool is_in_default_place(const char *path, const char *folder)
{
    return !is_named(path, JD_RECORDING_MAPS) && (basename(path) == path || lies_in(path, ".") ||
                                                  lies_in(path, "/tmp") || lies_in(path, folder));
}

/* "record" replaces the link with a copy. */
static void leave_link(const char *path, const char *link)
{
    char absolute[PATH_MAX], *here = *path == '/' ? NULL : getcwd(NULL, 0);
    if (recording_path(absolute, "%s%s%s", here ? here : "", here ? "/" : "", path))
        (void)!symlink(absolute, link);
    free(here);
}

/* Where a file that is about to be created should go. */
static const char *place_for(const char *path, bool empties, char moved[PATH_MAX])
{
    const char *folder = getenv(RECORDING_VARIABLE);
    if (!folder || !is_for_this_process(path))
        return path;
    bool is_ours = is_in_default_place(path, folder);
    if (recording_is_over(folder))
        return is_ours ? "/dev/null" : path;
    if (access(folder, W_OK | X_OK) != 0 || !recording_path(moved, "%s/%s", folder, basename(path)))
        return path;
    if (empties && is_named(path, JD_RECORDING_DUMPS))
        recording_set_dump_aside(folder);
    if (!is_ours)
        leave_link(path, moved);
    return is_ours ? moved : path;
}

APART static int create_runtime_file(const char *path, int flags, mode_t mode)
{
    char moved[PATH_MAX];
    return openat(AT_FDCWD, place_for(path, flags & (O_TRUNC | O_EXCL), moved), flags, mode);
}

/* Not through dlsym, which may allocate: allocators open files as they start. */
static int open_file(const char *path, int flags, va_list arguments)
{
    bool has_mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE;
    mode_t mode = has_mode ? va_arg(arguments, mode_t) : 0;
    return flags & O_CREAT && is_runtime_file(path) ? create_runtime_file(path, flags, mode)
                                                    : openat(AT_FDCWD, path, flags, mode);
}

EXPORTED int open(const char *file, int oflag, ...)
{
    va_list arguments;
    va_start(arguments, oflag);
    int fd = open_file(file, oflag, arguments);
    va_end(arguments);
    return fd;
}

EXPORTED int open64(const char *file, int oflag, ...)
{
    va_list arguments;
    va_start(arguments, oflag);
    int fd = open_file(file, oflag | O_LARGEFILE, arguments);
    va_end(arguments);
    return fd;
}

typedef FILE *fopen_fn(const char *path, const char *mode);

APART static FILE *create_runtime_stream(fopen_fn *next, const char *path, const char *mode)
{
    char moved[PATH_MAX];
    return next(place_for(path, *mode == 'w', moved), mode);
}

static bool wants_v8_log;

/* Node overwrites its arguments with its title. */
__attribute__((constructor)) static void look_for_v8_log_options(int count, char **arguments)
{
    static const char options[] =
        "--@(prof|prof?cpp|ll?prof|log|"
        "log?@(all|code*|deopt|ic|maps*|source*|function*|*timer*|feed*))";
    for (int i = 1; i < count; i++)
        wants_v8_log |= strncmp(arguments[i], "--", 2) == 0 && strchr("pl", arguments[i][2]) &&
                        fnmatch(options, arguments[i], FNM_EXTMATCH) == 0;
}

static bool is_needless_v8_log(const char *path)
{
    char pattern[64];
    if (wants_v8_log || !path || strncmp(path, "isolate-", 8) != 0)
        return false;
    snprintf(pattern, sizeof pattern, RECORDING_V8_LOGS, (long)getpid());
    return fnmatch(pattern, path, 0) == 0;
}

static FILE *open_stream(fopen_fn *next, const char *path, const char *mode)
{
    /* Given anything but a regular file, V8 logs to standard output. */
    FILE *nameless = *mode == 'w' && is_needless_v8_log(path) ? tmpfile() : NULL;
    if (nameless)
        return nameless;
    return *mode != 'r' && is_runtime_file(path) ? create_runtime_stream(next, path, mode)
                                                 : next(path, mode);
}

EXPORTED FILE *fopen(const char *filename, const char *modes)
{
    return open_stream(NEXT(fopen), filename, modes);
}

EXPORTED FILE *fopen64(const char *filename, const char *modes)
{
    return open_stream(NEXT(fopen64), filename, modes);
}

APART static bool is_own_dump(FILE *stream)
{
    const char *folder = getenv(RECORDING_VARIABLE);
    char path[PATH_MAX];
    struct stat64 dump, file;
    return folder && recording_path(path, RECORDING_OWN_DUMP, folder, getpid()) &&
           stat64(path, &dump) == 0 && fstat64(fileno(stream), &file) == 0 &&
           dump.st_dev == file.st_dev && dump.st_ino == file.st_ino;
}

EXPORTED int setvbuf(FILE *stream, char *buf, int modes, size_t n)
{
    int error_number = errno;
    bool is_dump = modes == _IOFBF && is_own_dump(stream);
    errno = error_number;
    return NEXT(setvbuf)(stream, is_dump ? NULL : buf, is_dump ? _IONBF : modes, n);
}
