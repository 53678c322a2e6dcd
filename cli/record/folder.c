#include "record/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "record/runtimes.h"
#include "recording.h"

#define DEFAULT_NAME "jitdis-record"
#define REMEDY "; give -o a new or empty folder"

struct path record_folder_file(const struct record_folder *folder, const char *name)
{
    return path_format("%s/%s", folder->path.text, name);
}

typedef void visit_fn(const struct record_folder *folder, const char *path);

static void visit_files(const struct record_folder *folder, const char *place, const char *pattern,
                        visit_fn *visit)
{
    DIR *entries = opendir(place);
    for (const struct dirent *entry; entries && (entry = readdir(entries));) {
        const char *name = entry->d_name;
        if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0 || fnmatch(pattern, name, 0) != 0)
            continue;
        visit(folder, path_format("%s/%s", place, name).text);
    }
    if (entries)
        closedir(entries);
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

bool record_folder_claim(struct record_folder *folder, const char *name)
{
    *folder = (struct record_folder){.start = time(NULL)};
    if (make_folder(folder, name))
        folder->path = path_resolve(folder->name.text);
    struct jitdis_error error;
    if (!*folder->path.text)
        cli_complain("cannot record into %s: %s" REMEDY, folder->name.text, strerror(errno));
    else if (jitdis_recording_create(folder->name.text, &error, &folder->recording) != JITDIS_OK)
        cli_complain("%s" REMEDY, error.message);
    return folder->recording;
}

void record_folder_abandon(const struct record_folder *folder)
{
    jitdis_recording_destroy(folder->recording);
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

/* A V8 log that the user asked for has "code-creation" lines; one that we caused has none. */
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

size_t record_folder_finish(const struct record_folder *folder, char *const *command,
                            int exit_status)
{
    struct jitdis_error error;
    if (jitdis_recording_finish(folder->recording, (const char *const *)command, exit_status,
                                &error) != JITDIS_OK)
        cli_complain("%s", error.message);
    size_t dump_count = jitdis_recording_process_count(folder->recording);
    jitdis_recording_destroy(folder->recording);
    return dump_count;
}
