#ifndef CLI_HOT_H
#define CLI_HOT_H

#include "cli.h"

/* Prints what is hot in the operands, by `profile_path` or by their own samples, as "jitdis hot"
 * does by default. Does not look at `own`. Returns the exit status. */
int cli_print_hot(struct cli_arguments *arguments);

#endif
