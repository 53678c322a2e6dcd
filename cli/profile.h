/* The samples that go with a command's inputs. */
#ifndef CLI_PROFILE_H
#define CLI_PROFILE_H

#include "cli.h"
#include "jitdis/profile.h"

/* Reads --profile or, without it, the samples of those operands that are recordings, and matches
 * them with the operands' code. `*out` stays NULL if there are neither. Complains if it fails.
 * The operands will be read again, so one that is a pipe is replaced by a copy. */
bool cli_read_profile(const struct cli_arguments *arguments, struct jitdis_profile **out);

#endif
