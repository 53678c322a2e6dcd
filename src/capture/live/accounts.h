/* Finding the files in which a process's runtime tells of its code: jitdumps and a perf map. */
#ifndef JD_CAPTURE_LIVE_ACCOUNTS_H
#define JD_CAPTURE_LIVE_ACCOUNTS_H

#include "capture/live/capture.h"

/* Looks among the process's mappings, and where a perf map would be. */
void jd_find_accounts(struct jitdis_capture *capture, struct jd_watched *watched);

/* Takes in what has been added to its dumps. */
void jd_follow_accounts(struct jitdis_capture *capture, struct jd_watched *watched);

/* Creates a file in the folder for the process, in place of one called `name` elsewhere. Returns a
 * descriptor for the process to write to, or -1. */
int jd_create_account(struct jitdis_capture *capture, struct jd_watched *watched, const char *name,
                      int flags);

/* For a file that the process has just created where the user wanted it. */
void jd_follow_users_file(struct jitdis_capture *capture, struct jd_watched *watched,
                          const char *path);

/* For a file that process `pid` mapped, in case it is a dump that no look has found. */
void jd_take_mapped_dump(struct jitdis_capture *capture, uint32_t pid, const char *path);

/* For a dump that is open already, and has no name. Takes over `fd`. */
void jd_adopt_dump(struct jitdis_capture *capture, struct jd_watched *watched, int fd);

/* Makes the name jit-PID.dump free in the folder, by renaming the dump that has it. */
void jd_set_dump_aside(const struct jitdis_capture *capture, uint32_t pid);

void jd_account_deinit(struct jd_account *account);

#endif
