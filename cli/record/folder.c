#include "record/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <jansson.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "record/runtimes.h"
#include "recording.h"

#define DEFAULT_NAME "jitdis-record"

enum {
    FORMAT_VERSION = 1
};

struct path record_folder_file(const struct record_folder *folder, const char *name)
{
    return path_format("%s/%s", folder->path.text, name);
}

typedef void visit_fn(const struct record_folder *folder, const char *path);

/* Returns how many names in `place` match. `visit` may be NULL. */
static size_t visit_files(const struct record_folder *folder, const char *place,
                          const char *pattern, visit_fn *visit)
{
    size_t count = 0;
    DIR *entries = opendir(place);
    for (const struct dirent *entry; entries && (entry = readdir(entries));) {
        const char *name = entry->d_name;
        if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0 || fnmatch(pattern, name, 0) != 0)
            continue;
        count++;
        if (visit)
            visit(folder, path_format("%s/%s", place, name).text);
    }
    if (entries)
        closedir(entries);
    return count;
}

static bool make_folder(struct record_folder *folder, const char *name)
{
    folder->name = path_format("%s", name ? name : DEFAULT_NAME);
    for (unsigned number = 2; mkdir(folder->name.text, ACCESSPERMS) != 0; number++) {
        if (errno != EEXIST || name)
            return errno == EEXIST;
        folder->name = path_format(DEFAULT_NAME "-%u", number);
    }
    folder->is_new = true;
    return true;
}

/* The marker settles it between two that start at once. */
static bool mark_empty_folder(const struct record_folder *folder)
{
    errno = EEXIST;
    if (visit_files(folder, folder->path.text, "*", NULL))
        return false;
    int fd = open(record_folder_file(folder, RECORDING_MARKER).text,
                  O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
    return fd >= 0 && close(fd) == 0;
}

bool record_folder_claim(struct record_folder *folder, const char *name)
{
    *folder = (struct record_folder){.start = time(NULL)};
    if (make_folder(folder, name))
        folder->path = path_resolve(folder->name.text);
    if (*folder->path.text && mark_empty_folder(folder))
        return true;
    cli_complain("cannot record into %s: %s; give -o a new or empty folder", folder->name.text,
                 errno == EEXIST ? "it is not empty" : strerror(errno));
    return false;
}

void record_folder_abandon(const struct record_folder *folder)
{
    unlink(record_folder_file(folder, RECORDING_MARKER).text);
    if (folder->is_new)
        rmdir(folder->path.text);
}

/* .NET lets only its owner read a dump, and a copy must not be more open. */
static bool copy_as_private(const char *from, const struct stat *status, const char *to)
{
    mode_t mask = umask(0);
    umask(mask | (~status->st_mode & ACCESSPERMS));
    bool is_copied = file_copy(from, to);
    umask(mask);
    return is_copied;
}

static void replace_link(const struct record_folder *folder, const char *path)
{
    (void)folder;
    struct stat status;
    if (lstat(path, &status) != 0 || !S_ISLNK(status.st_mode))
        return;
    struct path original = path_resolve(path);
    if (unlink(path) == 0 && stat(original.text, &status) == 0 && status.st_size > 0)
        copy_as_private(original.text, &status, path);
}

void record_folder_copy_links(const struct record_folder *folder)
{
    visit_files(folder, folder->path.text, "*", replace_link);
}

static bool is_of_this_run(const struct record_folder *folder, const char *path,
                           struct stat *status)
{
    return lstat(path, status) == 0 && S_ISREG(status->st_mode) &&
           status->st_mtime >= folder->start;
}

/* Every log that a user can ask for names the code that it is about. */
static void remove_needless_v8_log(const struct record_folder *folder, const char *path)
{
    static const char sign[] = "code-creation,";
    struct stat status;
    if (is_of_this_run(folder, path, &status) && !file_contains(path, sign, strlen(sign)))
        unlink(path);
}

static void fetch(const struct record_folder *folder, const char *path)
{
    struct path target = record_folder_file(folder, basename(path));
    struct stat status;
    if (path_is_taken(target.text) || !is_of_this_run(folder, path, &status))
        return;
    if (record_is_users_dump(path))
        copy_as_private(path, &status, target.text);
    else if (rename(path, target.text) != 0 &&
             (!status.st_size || copy_as_private(path, &status, target.text)))
        unlink(path);
}

void record_folder_fetch_dump(const struct record_folder *folder, const char *path, long pid)
{
    if (strcmp(basename(path), path_format("jit-%ld.dump", pid).text) != 0 ||
        path_is_taken(record_folder_file(folder, basename(path)).text))
        return;
    fetch(folder, path);
    struct path place = path_parent(path);
    visit_files(folder, place.text, path_format("jit-%ld-[0-9]*.cmts", pid).text, fetch);
    visit_files(folder, place.text, path_format(RECORDING_V8_LOGS, pid).text,
                remove_needless_v8_log);
}

static json_t *describe(const struct record_folder *folder, char *const *command, int exit_status)
{
    json_t *words = json_array();
    for (; *command; command++) {
        json_t *word = json_string(*command);
        json_array_append_new(words, word ? word : json_null());
    }
    struct utsname system;
    uname(&system);
    char start[32];
    strftime(start, sizeof start, "%FT%TZ", gmtime(&folder->start));
    return json_pack("{s:s, s:i, s:s, s:o, s:s, s:s, s:i}", "format", "jitdis-record", "version",
                     FORMAT_VERSION, "jitdis", jitdis_version(), "command", words, "started", start,
                     "machine", system.machine, "exit_status", exit_status);
}

size_t record_folder_finish(const struct record_folder *folder, char *const *command,
                            int exit_status)
{
    struct path path = record_folder_file(folder, "record.json");
    json_t *description = describe(folder, command, exit_status);
    if (json_dump_file(description, path.text, JSON_INDENT(2)) != 0)
        cli_complain("cannot write %s: %s", path.text, strerror(errno));
    json_decref(description);
    unlink(record_folder_file(folder, RECORDING_MARKER).text);
    return visit_files(folder, folder->path.text, RECORDING_DUMPS, NULL);
}
