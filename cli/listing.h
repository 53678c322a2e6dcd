#ifndef CLI_LISTING_H
#define CLI_LISTING_H

#include "cli.h"

/* Prints every method of the operands, then the totals. Returns the exit status. */
int cli_print_methods(const struct cli_arguments *arguments);

#endif
