/* Choosing the folder of a recording, and bringing in the files that runtimes wrote elsewhere. */
#ifndef CLI_RECORD_FOLDER_H
#define CLI_RECORD_FOLDER_H

#include <time.h>

#include "files.h"

struct record_folder {
    struct path name, path; /* as the user knows it; absolute */
    bool is_new;
    time_t start;
    struct jitdis_recording *recording; /* until it is abandoned or finished */
};

/* Takes `name`, which must be new or empty, or for NULL the first free default name.
 * Complains if it fails. */
bool record_folder_claim(struct record_folder *folder, const char *name);

/* For a command that never started. */
void record_folder_abandon(const struct record_folder *folder);

struct path record_folder_file(const struct record_folder *folder, const char *name);

/* Copies in the files that the user's own settings put elsewhere. */
void record_folder_copy_links(const struct record_folder *folder);

/* Brings in a file that process `pid` mapped as code, if that is its dump and is not here yet. */
void record_folder_fetch_dump(const struct record_folder *folder, const char *path, long pid);

/* Ends the recording. Returns the number of dumps. */
size_t record_folder_finish(const struct record_folder *folder, char *const *command,
                            int exit_status);

#endif
