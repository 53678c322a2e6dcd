#ifndef CLI_LISTING_H
#define CLI_LISTING_H

#include "output.h"

/* A terminal, or a pipe that may lead to a pager. */
bool cli_is_watched(int fd);

/* Prints every method of the operands, then the totals. Returns the exit status. */
int cli_print_methods(const struct cli_arguments *arguments);

#endif
