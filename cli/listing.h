#ifndef CLI_LISTING_H
#define CLI_LISTING_H

#include "output.h"

/* Opens the output that the arguments name, unless that is an operand or the profile. */
bool cli_open_output(struct cli_output *output, const struct cli_arguments *arguments);

/* A terminal, or a pipe that may lead to a pager. */
bool cli_is_watched(int fd);

/* Prints every method of the operands, then the totals. Returns the exit status. */
int cli_print_methods(const struct cli_arguments *arguments);

#endif
