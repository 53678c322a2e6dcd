/* The samples that go with a command's inputs. */
#ifndef CLI_PROFILE_H
#define CLI_PROFILE_H

#include "cli.h"
#include "jitdis/profile.h"

/* Reads `path` or, if that is NULL, the samples of those inputs that are recordings, and matches
 * them with the inputs' code. `*out` stays NULL if there are neither. Complains if it fails.
 * The inputs will be read again, so one that is a pipe is replaced by a copy. */
bool cli_read_profile(const char *path, char *const *inputs, size_t input_count,
                      const struct jitdis_open_options *options, struct jitdis_profile **out);

#endif
