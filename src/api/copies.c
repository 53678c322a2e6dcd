/* Whether two inputs are the same bytes. */
#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/util.h"
#include "jitdis/diff.h"

/* Each name counts from its open folder. Pipes are never opened, since that would use them up. */
static bool are_equal_files(const int folders[2], const char *const names[2])
{
    struct stat statuses[2];
    for (size_t side = 0; side < 2; side++)
        if (fstatat(folders[side], names[side], &statuses[side], 0) != 0)
            return false;
    /* Nothing but the files in a folder is read. */
    if (!S_ISREG(statuses[0].st_mode) || !S_ISREG(statuses[1].st_mode))
        return folders[0] != AT_FDCWD && !S_ISREG(statuses[0].st_mode) &&
               !S_ISREG(statuses[1].st_mode);
    if (statuses[0].st_size != statuses[1].st_size)
        return false;

    int files[2] = {openat(folders[0], names[0], O_RDONLY | O_CLOEXEC),
                    openat(folders[1], names[1], O_RDONLY | O_CLOEXEC)};
    char buffers[2][16 << 10];
    ssize_t size;
    off_t at = 0;
    while ((size = pread(files[0], buffers[0], sizeof *buffers, at)) > 0 &&
           pread(files[1], buffers[1], (size_t)size, at) == size &&
           memcmp(buffers[0], buffers[1], (size_t)size) == 0)
        at += size;
    for (size_t side = 0; side < 2; side++)
        if (files[side] >= 0)
            close(files[side]);
    return size == 0;
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static bool are_equal_folders(const int folders[2], const char *const paths[2])
{
    struct dirent **entries[2] = {NULL, NULL};
    int counts[2] = {scandir(paths[0], &entries[0], is_visible, alphasort),
                     scandir(paths[1], &entries[1], is_visible, alphasort)};
    bool are_equal = counts[0] >= 0 && counts[0] == counts[1];
    for (int i = 0; are_equal && i < counts[0]; i++) {
        const char *names[2] = {entries[0][i]->d_name, entries[1][i]->d_name};
        are_equal = strcmp(names[0], names[1]) == 0 && are_equal_files(folders, names);
    }
    for (size_t side = 0; side < 2; side++) {
        for (int i = 0; i < counts[side]; i++)
            free(entries[side][i]);
        free((void *)entries[side]);
    }
    return are_equal;
}

bool jitdis_are_copies(const char *old_path, const char *new_path)
{
    const char *paths[2] = {old_path, new_path};
    if (strcmp(old_path, "-") == 0 || strcmp(new_path, "-") == 0)
        return false;
    int folders[2] = {open(old_path, O_RDONLY | O_DIRECTORY | O_CLOEXEC),
                      open(new_path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
    bool are_equal = folders[0] >= 0 && folders[1] >= 0
                         ? are_equal_folders(folders, paths)
                         : are_equal_files((const int[]){AT_FDCWD, AT_FDCWD}, paths);
    for (size_t side = 0; side < 2; side++)
        if (folders[side] >= 0)
            close(folders[side]);
    return are_equal;
}
