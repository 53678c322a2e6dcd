/* A line on standard error, if that is a terminal, for work that takes more than a second.
 * There is one for the whole program, and any thread may call these. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

/* A terminal, and not a dumb one. */
bool cli_takes_escapes(int fd);

/* Says what is being done, in a static text. The first call starts the clock. */
void cli_progress_step(const char *doing);

/* How many methods this step has got through. Cheap enough to call for each. */
void cli_progress_count(uint64_t methods);

/* Erases the line, so that a message can take its place. It comes back by itself. */
void cli_progress_clear(void);

/* Erases it for good, or until the next step. */
void cli_progress_stop(void);

#endif
