/* The settings that make each runtime write its code. */
#ifndef CLI_RECORD_RUNTIMES_H
#define CLI_RECORD_RUNTIMES_H

#include "files.h"

/* Our libraries, by paths that fit into a list of options; empty if missing. */
struct record_libraries {
    struct path preload, agent;
};

/* Complains of what is missing. The paths may last only as long as this process. */
void record_find_libraries(struct record_libraries *libraries);

/* Adds the settings to this process's own, and runs the command in its place. `folder` is absolute.
 * Returns only if that fails, with errno set. */
void record_execute(char *const *command, size_t word_count, const char *folder,
                    const struct record_libraries *libraries);

/* Adds the settings that call chains need to this process's own. */
void record_keep_frame_pointers(void);

/* Whether the user chose where this dump is. */
bool record_is_users_dump(const char *path);

#endif
