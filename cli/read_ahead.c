#include "read_ahead.h"

#include <pthread.h>
#include <stdlib.h>

/* Methods change hands in batches, since waking a thread costs more than reading a small one. */
enum {
    BATCH_METHODS = 256,
    BATCH_CODE_SIZE = 16 << 10,
    BATCH_COUNT = 3,
    MOST_WAITING_CODE = 1 << 20,
};

struct batch {
    struct jitdis_method *methods[BATCH_METHODS];
    size_t count, code_size;
    bool is_last;
};

struct cli_read_ahead {
    struct jitdis_method *(*read)(void *user);
    void *user;
    pthread_t thread;
    struct batch ring[BATCH_COUNT];
    size_t next_method; /* in the oldest batch, once that is known to be filled */

    pthread_mutex_t lock; /* for the fields below */
    pthread_cond_t changed;
    size_t filled, emptied, waiting_code;
    bool is_stopped;
};

static void fill(const struct cli_read_ahead *ahead, struct batch *batch)
{
    batch->count = batch->code_size = 0;
    while (batch->count < BATCH_METHODS && batch->code_size < BATCH_CODE_SIZE) {
        struct jitdis_method *method = ahead->read(ahead->user);
        if ((batch->is_last = !method))
            return;
        batch->methods[batch->count++] = method;
        batch->code_size += jitdis_method_size(method);
    }
}

static void *read_all(void *user)
{
    struct cli_read_ahead *ahead = user;
    for (bool goes_on = true; goes_on;) {
        struct batch *batch = &ahead->ring[ahead->filled % BATCH_COUNT];
        fill(ahead, batch);
        pthread_mutex_lock(&ahead->lock);
        ahead->filled++;
        ahead->waiting_code += batch->code_size;
        pthread_cond_signal(&ahead->changed);
        while (!ahead->is_stopped && !batch->is_last &&
               (ahead->filled - ahead->emptied == BATCH_COUNT ||
                ahead->waiting_code > MOST_WAITING_CODE))
            pthread_cond_wait(&ahead->changed, &ahead->lock);
        goes_on = !ahead->is_stopped && !batch->is_last;
        pthread_mutex_unlock(&ahead->lock);
    }
    return NULL;
}

struct cli_read_ahead *cli_read_ahead_start(struct jitdis_method *(*read)(void *user), void *user)
{
    struct cli_read_ahead *ahead = calloc(1, sizeof *ahead);
    if (!ahead)
        return NULL;
    ahead->read = read;
    ahead->user = user;
    ahead->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    ahead->changed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    if (pthread_create(&ahead->thread, NULL, read_all, ahead) == 0)
        return ahead;
    free(ahead);
    return NULL;
}

struct jitdis_method *cli_read_ahead_next(struct cli_read_ahead *ahead)
{
    const struct batch *batch = &ahead->ring[ahead->emptied % BATCH_COUNT];
    if (!ahead->next_method || (ahead->next_method == batch->count && !batch->is_last)) {
        pthread_mutex_lock(&ahead->lock);
        if (ahead->next_method) {
            ahead->waiting_code -= batch->code_size;
            batch = &ahead->ring[++ahead->emptied % BATCH_COUNT];
            ahead->next_method = 0;
            pthread_cond_signal(&ahead->changed);
        }
        while (ahead->filled == ahead->emptied)
            pthread_cond_wait(&ahead->changed, &ahead->lock);
        pthread_mutex_unlock(&ahead->lock);
    }
    return ahead->next_method < batch->count ? batch->methods[ahead->next_method++] : NULL;
}

void cli_read_ahead_stop(struct cli_read_ahead *ahead)
{
    if (!ahead)
        return;
    pthread_mutex_lock(&ahead->lock);
    ahead->is_stopped = true;
    pthread_cond_signal(&ahead->changed);
    pthread_mutex_unlock(&ahead->lock);
    pthread_join(ahead->thread, NULL);
    for (; ahead->emptied < ahead->filled; ahead->emptied++, ahead->next_method = 0) {
        const struct batch *batch = &ahead->ring[ahead->emptied % BATCH_COUNT];
        for (size_t i = ahead->next_method; i < batch->count; i++)
            jitdis_method_destroy(batch->methods[i]);
    }
    free(ahead);
}
