/* Long output on a terminal goes through a pager, as git's does. */
#ifndef CLI_PAGER_H
#define CLI_PAGER_H

#include <stdbool.h>

/* If standard output is a terminal and the user has not turned paging off, starts the pager and
 * returns the pipe to it. Otherwise returns standard output. Messages for the same terminal go
 * through the pager too, so that they do not scribble over it. */
int cli_pager_start(void);

/* After that pipe has been closed: waits until the user has left the pager, if there is one. */
void cli_pager_wait(void);

#endif
