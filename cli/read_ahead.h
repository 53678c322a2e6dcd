/* Reading on a thread of its own, a little ahead of the one who takes the methods. */
#ifndef CLI_READ_AHEAD_H
#define CLI_READ_AHEAD_H

#include "cli.h"

struct cli_read_ahead;

/* Calls `read` until it returns NULL. NULL if there is no thread to be had. */
struct cli_read_ahead *cli_read_ahead_start(struct jitdis_method *(*read)(void *user), void *user);

/* What `read` gave, in order. One thread at a time may call this. */
struct jitdis_method *cli_read_ahead_next(struct cli_read_ahead *ahead);

/* Waits for a `read` that is under way, and destroys what was not taken. Accepts NULL. */
void cli_read_ahead_stop(struct cli_read_ahead *ahead);

#endif
