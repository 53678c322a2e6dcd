/* The compilers' logs among a command's inputs. */
#ifndef CLI_HISTORY_H
#define CLI_HISTORY_H

#include "cli.h"

/* If there are logs, reads them into the open option `history`, and takes those that hold no code
 * out of the operands. Complains if it fails. */
bool cli_read_compiler_logs(struct cli_arguments *arguments);

/* "list --history". Returns the exit status. */
int cli_print_history(struct cli_arguments *arguments);

#endif
