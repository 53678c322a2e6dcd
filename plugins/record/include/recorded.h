/* The recorder, as a process of the recorded command sees it. Nothing here allocates or changes
 * errno. If the recorder cannot be reached, the program just goes on. */
#ifndef RECORDED_H
#define RECORDED_H

#include <stdbool.h>

#include "capture/recording_format.h"
#include "capture/request_format.h"

/* Returns when the recorder has dealt with it. */
void recorder_tell(enum jd_request_kind kind, uint64_t address, uint64_t size, const char *text);

/* Returns a descriptor for a file in the recording, or -1. */
int recorder_create_file(const char *name, int flags);

/* False if there is no setting for this process. */
bool recorder_ask_setting(const char *variable, struct jd_setting_reply *reply);

/* From now on the recorder is not reached. For a process that may be killed for making a socket. */
void recorder_fall_silent(void);

/* Whether the recording has ended. The children of a daemon inherit its settings even then. */
bool recording_is_over(const char *folder);

#endif
