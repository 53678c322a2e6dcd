#include "base/os/files.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct jd_path jd_format_path(const char *format, ...)
{
    struct jd_path path;
    va_list arguments;
    va_start(arguments, format);
    if ((size_t)vsnprintf(path.text, sizeof path.text, format, arguments) >= sizeof path.text)
        path.text[0] = '\0';
    va_end(arguments);
    return path;
}

struct jd_path jd_read_link(const char *path)
{
    struct jd_path target;
    ssize_t size = readlink(path, target.text, sizeof target.text - 1);
    target.text[size > 0 ? size : 0] = '\0';
    return target;
}

struct jd_path jd_path_of_descriptor(int fd)
{
    return jd_read_link(jd_format_path("/proc/self/fd/%d", fd).text);
}

struct jd_path jd_path_through(int folder, const char *name)
{
    return jd_format_path("/proc/self/fd/%d/%s", folder, name);
}

void jd_reserve_disk_space(int fd, size_t size)
{
    (void)fallocate(fd, FALLOC_FL_KEEP_SIZE, 0, (off_t)size);
}

bool jd_file_holds(int fd, const char *text)
{
    char block[64 << 10];
    size_t size = strlen(text);
    for (off_t at = 0;; at += (off_t)(sizeof block - size)) {
        ssize_t got = pread(fd, block, sizeof block, at);
        if (got > 0 && memmem(block, (size_t)got, text, size))
            return true;
        if (got < (ssize_t)sizeof block)
            return false;
    }
}

int jd_open_without_links(const char *folder, char *path)
{
    int fd = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    while (fd >= 0 && path) {
        const char *name = strsep(&path, "/");
        int inner = openat(fd, name, (path ? O_PATH : O_NONBLOCK) | O_NOFOLLOW | O_CLOEXEC);
        close(fd);
        fd = inner;
    }
    return fd;
}
