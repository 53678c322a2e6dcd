/* A queue of methods in front of a reader. One thread fills it for one side of a diff while another
 * fills the other side's, so that reading is not all done under the pairing's lock. */
#ifndef CLI_DIFF_READ_AHEAD_H
#define CLI_DIFF_READ_AHEAD_H

#include <pthread.h>

#include "cli.h"

enum {
    CLI_MOST_READ_AHEAD = 1024 /* methods */
};

/* Starts as CLI_READ_AHEAD(read, user). Any thread may use it. */
struct cli_read_ahead {
    struct jitdis_method *(*read)(void *user); /* NULL at the end, however often it is called */
    void *user;
    pthread_mutex_t reading;
    pthread_mutex_t lock; /* for the fields below */
    size_t first, count, code_size;
    bool has_ended;
    struct jitdis_method *ring[CLI_MOST_READ_AHEAD];
};

#define CLI_READ_AHEAD(read, user)                                                                 \
    (struct cli_read_ahead)                                                                        \
    {                                                                                              \
        read, user, PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER                           \
    }

/* Reads until the queued methods have that many bytes of code. */
void cli_read_ahead(struct cli_read_ahead *ahead, size_t code_size);
void cli_read_both_ahead(struct cli_read_ahead *one, struct cli_read_ahead *other,
                         size_t code_size);

/* The next method, which is read now if the queue is empty. */
struct jitdis_method *cli_take_method(struct cli_read_ahead *ahead);

/* Destroys what was not taken. */
void cli_read_ahead_deinit(struct cli_read_ahead *ahead);

#endif
