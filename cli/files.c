#include "files.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os.h"
#include "output.h"

struct path path_format(const char *format, ...)
{
    struct path path;
    va_list arguments;
    va_start(arguments, format);
    if ((size_t)vsnprintf(path.text, sizeof path.text, format, arguments) >= sizeof path.text)
        path.text[0] = '\0';
    va_end(arguments);
    return path;
}

struct path path_parent(const char *path)
{
    const char *slash = strrchr(path, '/');
    return path_format("%.*s", slash ? (int)(slash - path) : 0, path);
}

struct path path_resolve(const char *path)
{
    struct path resolved;
    if (!realpath(path, resolved.text))
        resolved.text[0] = '\0';
    return resolved;
}

struct path path_match(const char *folder, const char *pattern)
{
    struct path literal = {""}, found = {""};
    for (size_t size = 0; *folder && size + 2 < sizeof literal.text; folder++) {
        if (strchr("*?[\\", *folder))
            literal.text[size++] = '\\';
        literal.text[size++] = *folder;
    }
    glob_t matches = {0};
    if (glob(path_format("%s/%s", literal.text, pattern).text, GLOB_BRACE, NULL, &matches) == 0)
        found = path_resolve(matches.gl_pathv[0]);
    globfree(&matches);
    return found;
}

struct path path_search(const char **list, const char *name)
{
    while (*list && **list) {
        int size = (int)strcspn(*list, ":");
        struct path path = path_format("%.*s/%s", size ? size : 1, size ? *list : ".", name);
        *list += size + ((*list)[size] != '\0');
        struct stat status;
        if (stat(path.text, &status) == 0 && S_ISREG(status.st_mode))
            return path;
    }
    return (struct path){""};
}

bool path_is_taken(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

bool path_is_folder(const char *path)
{
    struct stat status;
    return strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

struct path path_of_program(const char *name)
{
    const char *list = getenv("PATH");
    struct path program;
    do
        program = path_search(&list, name);
    while (*program.text && access(program.text, X_OK) != 0);
    return program;
}

struct path path_of_plugin(const char *name)
{
    struct path folder = path_parent(cli_own_executable().text);
    struct path plugin =
        path_match(folder.text, path_format("{.,../lib*/jitdis,../lib/*/jitdis}/%s", name).text);
    if (!*plugin.text)
        cli_complain("this jitdis lacks its %s, which belongs in %s or in %s/lib/jitdis; build or "
                     "install it again",
                     name, folder.text, path_parent(folder.text).text);
    return plugin;
}

struct contents contents_map(const char *path)
{
    struct contents contents = {0};
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return contents;
    struct stat status;
    if (fstat(fd, &status) == 0) {
        void *bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
        if (bytes != MAP_FAILED)
            contents = (struct contents){bytes, (size_t)status.st_size};
    }
    close(fd);
    return contents;
}

void contents_unmap(struct contents contents)
{
    if (contents.bytes)
        munmap((void *)contents.bytes, contents.size);
}

bool file_contains(const char *path, const char *bytes, size_t size)
{
    struct contents contents = contents_map(path);
    bool is_there = contents.bytes && memmem(contents.bytes, contents.size, bytes, size);
    contents_unmap(contents);
    return is_there;
}

bool files_are_equal(const char *one, const char *other)
{
    struct contents left = contents_map(one), right = contents_map(other);
    bool are_equal = left.bytes && right.bytes && left.size == right.size &&
                     memcmp(left.bytes, right.bytes, left.size) == 0;
    contents_unmap(left);
    contents_unmap(right);
    return are_equal;
}

bool file_copy(const char *from, const char *to)
{
    struct contents contents = contents_map(from);
    struct cli_output output;
    if (!contents.bytes)
        cli_complain("cannot read %s: %s", from, strerror(errno));
    bool is_copied = contents.bytes && cli_output_open(&output, to, NULL);
    if (is_copied) {
        cli_output_write(&output, contents.bytes, contents.size);
        is_copied = cli_output_close(&output, true, CLI_SUCCESS) == CLI_SUCCESS;
    }
    contents_unmap(contents);
    return is_copied;
}
