#include "parallel.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "os.h"

enum {
    /* How much a thread may buffer until earlier batches are written. Unused pages cost nothing. */
    BUFFER_SIZE = 4 << 20,
    /* From this size on, a write is worth a system call of its own. */
    LARGE_WRITE = 16 << 10,
    EXTRA_TEXTS = 8,
};

/* The output of one batch. */
struct text {
    struct text *next; /* in one of the pool's lists */
    size_t ticket, used;
    char bytes[BUFFER_SIZE];
};

struct pool {
    const struct cli_work *work;
    struct cli_output *output;

    pthread_mutex_t taking; /* guards the fields down to the next lock */
    size_t next_ticket;
    bool is_exhausted;
    unsigned thread_count, most_threads;
    pthread_t *threads;

    pthread_mutex_t writing; /* likewise */
    pthread_cond_t turn_changed;
    struct text *early; /* finished before their turn */
    struct text *spare;
    size_t extra_count; /* of texts, beyond one for each thread */
    atomic_size_t turn; /* the ticket whose output is next */
    atomic_bool is_stopped;
};

struct lane {
    struct pool *pool;
    struct text *text;
};

/* Only in its turn. */
static bool write_text(struct pool *pool, struct text *text)
{
    size_t size = text->used;
    text->used = 0;
    return cli_output_write(pool->output, text->bytes, size);
}

static void await_turn(struct pool *pool, size_t ticket)
{
    pthread_mutex_lock(&pool->writing);
    while (atomic_load(&pool->turn) != ticket)
        pthread_cond_wait(&pool->turn_changed, &pool->writing);
    pthread_mutex_unlock(&pool->writing);
}

static bool write_in_turn(void *user, const char *bytes, size_t size)
{
    const struct lane *lane = user;
    struct text *text = lane->text;
    bool is_due = atomic_load(&lane->pool->turn) == text->ticket;
    if (size <= BUFFER_SIZE - text->used && (!is_due || text->used + size < LARGE_WRITE)) {
        memcpy(text->bytes + text->used, bytes, size);
        text->used += size;
        return true;
    }
    if (!is_due)
        await_turn(lane->pool, text->ticket);
    return write_text(lane->pool, text) && cli_output_write(lane->pool->output, bytes, size);
}

static void push(struct text **list, struct text *text)
{
    text->next = *list;
    *list = text;
}

/* Takes the text that `place` points to off its list, if there is one. */
static struct text *unlink_text(struct text **place)
{
    struct text *text = *place;
    *place = text ? text->next : NULL;
    return text;
}

/* Batches differ in length, so a thread that is early leaves its text and goes on with another.
 * False if it is its turn, or enough are waiting. */
static bool leave_text(struct lane *lane)
{
    struct pool *pool = lane->pool;
    struct text *fresh = NULL;
    pthread_mutex_lock(&pool->writing);
    if (atomic_load(&pool->turn) != lane->text->ticket && !(fresh = unlink_text(&pool->spare)) &&
        pool->extra_count < EXTRA_TEXTS && (fresh = malloc(sizeof *fresh)))
        pool->extra_count++;
    if (fresh) {
        push(&pool->early, lane->text);
        lane->text = fresh;
    }
    pthread_mutex_unlock(&pool->writing);
    return fresh;
}

/* Writes this thread's output, and then that of the following batches that are finished. */
static void write_texts(const struct lane *lane)
{
    struct pool *pool = lane->pool;
    await_turn(pool, lane->text->ticket);
    for (struct text *text = lane->text; text;) {
        if (!write_text(pool, text))
            atomic_store(&pool->is_stopped, true);
        pthread_mutex_lock(&pool->writing);
        if (text != lane->text)
            push(&pool->spare, text);
        size_t turn = atomic_fetch_add(&pool->turn, 1) + 1;
        struct text **place = &pool->early;
        while (*place && (*place)->ticket != turn)
            place = &(*place)->next;
        text = unlink_text(place);
        pthread_cond_broadcast(&pool->turn_changed);
        pthread_mutex_unlock(&pool->writing);
    }
}

static void *run_lane(void *user);

static bool take_batch(struct lane *lane, void *worker)
{
    struct pool *pool = lane->pool;
    if (pool->work->prepare)
        pool->work->prepare(pool->work->shared);
    pthread_mutex_lock(&pool->taking);
    bool is_last = false;
    bool has_batch = !pool->is_exhausted && !atomic_load(&pool->is_stopped) &&
                     pool->work->take(pool->work->shared, worker, &is_last);
    pool->is_exhausted = !has_batch || is_last;
    lane->text->ticket = pool->next_ticket;
    lane->text->used = 0;
    pool->next_ticket += has_batch;
    /* One more thread for each batch, so that a small input starts none. */
    if (!pool->is_exhausted && pool->thread_count < pool->most_threads &&
        cli_start_thread(&pool->threads[pool->thread_count], run_lane, pool))
        pool->thread_count++;
    pthread_mutex_unlock(&pool->taking);
    return has_batch;
}

static void *run_lane(void *user)
{
    struct pool *pool = user;
    struct lane lane = {pool, malloc(sizeof *lane.text)};
    void *worker = NULL;
    if (lane.text)
        worker = pool->work->start(pool->work->shared, (struct jitdis_sink){write_in_turn, &lane});
    else
        cli_complain("out of memory");
    if (!worker)
        atomic_store(&pool->is_stopped, true);

    while (worker && take_batch(&lane, worker)) {
        if (!pool->work->process(worker))
            atomic_store(&pool->is_stopped, true);
        if (!leave_text(&lane))
            write_texts(&lane);
    }
    if (worker)
        pool->work->finish(worker);
    free(lane.text);
    return NULL;
}

bool cli_run_parallel(const struct cli_work *work, unsigned jobs, struct cli_output *output)
{
    struct pool pool = {.work = work,
                        .output = output,
                        .taking = PTHREAD_MUTEX_INITIALIZER,
                        .threads = calloc(jobs, sizeof *pool.threads),
                        .writing = PTHREAD_MUTEX_INITIALIZER,
                        .turn_changed = PTHREAD_COND_INITIALIZER};
    pool.most_threads = pool.threads ? jobs - 1 : 0;
    run_lane(&pool);

    pthread_mutex_lock(&pool.taking);
    pool.is_exhausted = true;
    pthread_mutex_unlock(&pool.taking);
    for (unsigned i = 0; i < pool.thread_count; i++)
        pthread_join(pool.threads[i], NULL);
    free(pool.threads);
    while (pool.spare)
        free(unlink_text(&pool.spare));
    return !atomic_load(&pool.is_stopped) || output->error_number;
}
