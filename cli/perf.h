/* The perf program. */
#ifndef CLI_PERF_H
#define CLI_PERF_H

#include "tool.h"

enum {
    PERF_MESSAGE_SIZE = 1200
};

/* Starts perf with its output on a pipe, and without the user's settings. */
struct tool perf_start(const char *const *arguments, bool is_sheltered);

bool is_perf_data(const char *path);

/* Has "perf script" read it. Complains if it fails. */
bool perf_add_samples(struct jitdis_profile *profile, const char *path,
                      const struct cli_arguments *arguments);

#endif
