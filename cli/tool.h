/* Running another program, without a shell, and keeping what it says. */
#ifndef CLI_TOOL_H
#define CLI_TOOL_H

#include <stdio.h>
#include <sys/types.h>

#include "cli.h"

struct variable {
    const char *name;
    const char *value; /* NULL: it is removed */
};

struct tool {
    const char *const *arguments;     /* the first is the program's path */
    const struct variable *variables; /* changes to the environment, up to a NULL name */
    unsigned seconds;                 /* after which it is ended; 0 for no limit */
    bool is_sheltered;                /* from the terminal's signals */
    bool is_piped;                    /* its output is `output`, and its input an empty pipe */

    /* From tool_start to tool_finish. */
    FILE *output; /* NULL if it could not be started */
    pid_t pid;
    int input, messages, error_number;
};

/* A failure shows in tool_finish. */
void tool_start(struct tool *tool);

/* Ends its input, waits for it, and says whether it ran and succeeded. Gives the start of its
 * messages. */
bool tool_finish(struct tool *tool, char *messages, size_t size);

#endif
