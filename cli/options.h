/* Parsing a command's arguments, and the help that describes them. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "cli.h"

enum cli_parsed {
    CLI_RUN,
    CLI_WANTS_HELP,
    CLI_WANTS_VERSION,
    CLI_MISUSED, /* and has been told so */
};

/* argv[0] is not looked at. Call cli_free_arguments whatever the result. */
enum cli_parsed cli_parse(const struct cli_command *command, int argc, char **argv,
                          struct cli_arguments *arguments);
void cli_free_arguments(struct cli_arguments *arguments);

void cli_print_options(const struct cli_command *command);

#endif
