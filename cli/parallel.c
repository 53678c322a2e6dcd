#include "parallel.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* What a thread may write ahead of its turn. Pages that are never used cost nothing. */
    BUFFER_SIZE = 4 << 20,
    /* From this size on, a write is worth a system call of its own. */
    LARGE_WRITE = 16 << 10,
};

struct pool {
    const struct cli_work *work;
    struct cli_output *output;

    pthread_mutex_t taking; /* guards the fields down to the next lock */
    size_t next_ticket;
    bool is_exhausted;
    unsigned thread_count, most_threads;
    pthread_t *threads;

    pthread_mutex_t waiting;
    pthread_cond_t turn_changed;
    atomic_size_t turn; /* the ticket whose output is next */
    atomic_bool is_stopped;
};

struct lane {
    struct pool *pool;
    size_t ticket, used;
    char buffer[BUFFER_SIZE];
};

static bool write_buffer(struct lane *lane)
{
    struct pool *pool = lane->pool;
    if (atomic_load(&pool->turn) != lane->ticket) {
        pthread_mutex_lock(&pool->waiting);
        while (atomic_load(&pool->turn) != lane->ticket)
            pthread_cond_wait(&pool->turn_changed, &pool->waiting);
        pthread_mutex_unlock(&pool->waiting);
    }
    size_t size = lane->used;
    lane->used = 0;
    return cli_output_write(pool->output, lane->buffer, size);
}

static bool write_in_turn(void *user, const char *bytes, size_t size)
{
    struct lane *lane = user;
    bool is_due =
        lane->used + size >= LARGE_WRITE && atomic_load(&lane->pool->turn) == lane->ticket;
    if (is_due || size > BUFFER_SIZE - lane->used)
        return write_buffer(lane) && cli_output_write(lane->pool->output, bytes, size);
    memcpy(lane->buffer + lane->used, bytes, size);
    lane->used += size;
    return true;
}

static void *run_lane(void *user);

static bool take_batch(struct lane *lane, void *worker)
{
    struct pool *pool = lane->pool;
    pthread_mutex_lock(&pool->taking);
    bool is_last = false;
    bool has_batch = !pool->is_exhausted && !atomic_load(&pool->is_stopped) &&
                     pool->work->take(pool->work->shared, worker, &is_last);
    pool->is_exhausted = !has_batch || is_last;
    lane->ticket = pool->next_ticket;
    pool->next_ticket += has_batch;
    /* One more thread for each batch, so that a small input starts none. */
    if (!pool->is_exhausted && pool->thread_count < pool->most_threads &&
        pthread_create(&pool->threads[pool->thread_count], NULL, run_lane, pool) == 0)
        pool->thread_count++;
    pthread_mutex_unlock(&pool->taking);
    return has_batch;
}

static void *run_lane(void *user)
{
    struct pool *pool = user;
    struct lane *lane = malloc(sizeof *lane);
    void *worker = NULL;
    if (lane) {
        lane->pool = pool;
        lane->used = 0;
        worker = pool->work->start(pool->work->shared, (struct jitdis_sink){write_in_turn, lane});
    } else {
        cli_complain("out of memory");
    }
    if (!worker)
        atomic_store(&pool->is_stopped, true);

    while (worker && take_batch(lane, worker)) {
        bool succeeded = pool->work->process(worker);
        if (!write_buffer(lane) || !succeeded)
            atomic_store(&pool->is_stopped, true);
        pthread_mutex_lock(&pool->waiting);
        atomic_fetch_add(&pool->turn, 1);
        pthread_cond_broadcast(&pool->turn_changed);
        pthread_mutex_unlock(&pool->waiting);
    }
    if (worker)
        pool->work->finish(worker);
    free(lane);
    return NULL;
}

bool cli_run_parallel(const struct cli_work *work, unsigned jobs, struct cli_output *output)
{
    struct pool pool = {.work = work,
                        .output = output,
                        .taking = PTHREAD_MUTEX_INITIALIZER,
                        .threads = calloc(jobs, sizeof *pool.threads),
                        .waiting = PTHREAD_MUTEX_INITIALIZER,
                        .turn_changed = PTHREAD_COND_INITIALIZER};
    pool.most_threads = pool.threads ? jobs - 1 : 0;
    run_lane(&pool);

    pthread_mutex_lock(&pool.taking);
    pool.is_exhausted = true;
    pthread_mutex_unlock(&pool.taking);
    for (unsigned i = 0; i < pool.thread_count; i++)
        pthread_join(pool.threads[i], NULL);
    free(pool.threads);
    return !atomic_load(&pool.is_stopped) || output->error_number;
}
