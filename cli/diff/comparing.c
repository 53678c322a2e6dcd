#include "diff/comparing.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "parallel.h"
#include "progress.h"

enum {
    BATCH_CODE_SIZE = 32 << 10,
    /* Aligning and printing a pair costs far more than finding it equal. */
    CHANGED_BATCH_CODE_SIZE = 4 << 10,
    BATCH_PAIRS = 256,
};

struct worker {
    struct shared *shared;
    struct worker *next_idle;
    struct jitdis_differ *differ;
    struct jitdis_tally *tally;
    struct jitdis_sink sink;
    struct jitdis_pair batch[BATCH_PAIRS];
    size_t count;
};

struct shared {
    const struct cli_comparing *comparing;
    bool is_guessing;
    atomic_size_t readers; /* the threads that are about to take a batch */
    pthread_mutex_t lock;  /* for the pairing, and for the fields below */
    struct worker *idle;   /* reused in the second round, since their decoders' caches are full */
    bool has_failed;
    uint64_t second_round_count;
};

static void destroy_worker(struct worker *worker)
{
    jitdis_differ_destroy(worker->differ);
    jitdis_tally_destroy(worker->tally);
    free(worker);
}

static struct worker *create_worker(struct shared *shared)
{
    const struct jitdis_diff_options *options = shared->comparing->options;
    struct worker *worker = calloc(1, sizeof *worker);
    struct jitdis_error error;
    if (worker && jitdis_differ_create(options, &error, &worker->differ) == JITDIS_OK &&
        jitdis_tally_create(options, &error, &worker->tally) == JITDIS_OK) {
        worker->shared = shared;
        return worker;
    }
    cli_complain("%s", worker ? error.message : "out of memory");
    if (worker)
        destroy_worker(worker);
    return NULL;
}

static void *start_worker(void *user, struct jitdis_sink sink)
{
    struct shared *shared = user;
    pthread_mutex_lock(&shared->lock);
    struct worker *worker = shared->idle;
    shared->idle = worker ? worker->next_idle : NULL;
    pthread_mutex_unlock(&shared->lock);
    worker = worker ? worker : create_worker(shared);
    if (worker)
        worker->sink = sink;
    return worker;
}

static void finish_worker(void *state)
{
    struct worker *worker = state;
    struct shared *shared = worker->shared;
    pthread_mutex_lock(&shared->lock);
    worker->next_idle = shared->idle;
    shared->idle = worker;
    pthread_mutex_unlock(&shared->lock);
}

/* Each thread reads roughly the methods that it will compare, so they stay in its CPU's cache. */
static void read_ahead(void *user)
{
    struct shared *shared = user;
    size_t readers = atomic_fetch_add(&shared->readers, 1) + 1;
    struct cli_read_ahead *const *sides = shared->comparing->sides;
    if (shared->is_guessing)
        cli_read_both_ahead(sides[0], sides[sides[1] != NULL], readers * BATCH_CODE_SIZE / 2);
}

static bool take_batch(void *user, void *state, bool *is_last)
{
    struct shared *shared = user;
    struct worker *worker = state;
    struct jitdis_pairing *pairing = shared->comparing->pairing;
    size_t size = 0, most = shared->is_guessing ? BATCH_CODE_SIZE : CHANGED_BATCH_CODE_SIZE;
    pthread_mutex_lock(&shared->lock);
    for (worker->count = 0; worker->count < BATCH_PAIRS && size < most; worker->count++) {
        struct jitdis_pair *pair = &worker->batch[worker->count];
        struct jitdis_error error;
        if ((shared->is_guessing ? jitdis_pairing_guess(pairing, &error, pair)
                                 : jitdis_pairing_next(pairing, &error, pair)) != JITDIS_OK) {
            cli_complain("%s", error.message);
            shared->has_failed = true;
        }
        if ((*is_last = !pair->methods[JITDIS_OLD] && !pair->methods[JITDIS_NEW]))
            break;
        for (size_t side = 0; side < 2; side++)
            size += pair->methods[side] ? jitdis_method_size(pair->methods[side]) : 0;
    }
    atomic_fetch_sub(&shared->readers, 1);
    if (!shared->is_guessing) /* in the first round, the inputs count */
        cli_progress_count(shared->second_round_count += worker->count);
    pthread_mutex_unlock(&shared->lock);
    return worker->count > 0;
}

/* Complains, unless it is the output that fails. */
static bool compare_pair(struct worker *worker, const struct jitdis_pair *pair)
{
    struct shared *shared = worker->shared;
    struct jitdis_error error;
    const struct jitdis_comparison *result;
    enum jitdis_status status = jitdis_compare(worker->differ, pair->methods[JITDIS_OLD],
                                               pair->methods[JITDIS_NEW], &error, &result);
    if (status == JITDIS_OK && shared->is_guessing && result->verdict == JITDIS_DIFFERENT) {
        pthread_mutex_lock(&shared->lock);
        status = jitdis_pairing_reject(shared->comparing->pairing, pair, &error);
        pthread_mutex_unlock(&shared->lock);
    } else if (status == JITDIS_OK) {
        status = jitdis_differ_print(worker->differ, worker->sink, &error);
        if (status == JITDIS_IO_ERROR)
            /* The output records a failed write, and the totals still decide the status. */
            status = JITDIS_OK;
        if (status == JITDIS_OK)
            status = jitdis_tally_add(worker->tally, result, &error);
    }
    if (status != JITDIS_OK)
        cli_complain("%s", error.message);
    return status == JITDIS_OK;
}

static bool compare_batch(void *state)
{
    struct worker *worker = state;
    bool succeeded = true;
    for (const struct jitdis_pair *pair = worker->batch; pair < worker->batch + worker->count;
         pair++) {
        succeeded = succeeded && compare_pair(worker, pair);
        jitdis_method_destroy(pair->methods[JITDIS_OLD]);
        jitdis_method_destroy(pair->methods[JITDIS_NEW]);
    }
    return succeeded;
}

/* The exit status needs every verdict, so the round goes on when the output's reader has gone. */
static bool run_round(const struct cli_work *work, unsigned jobs, struct cli_output *output)
{
    bool finished = output->error_number || cli_run_parallel(work, jobs, output);
    if (finished && output->error_number == EPIPE) {
        struct cli_output nowhere = {.fd = open("/dev/null", O_WRONLY | O_CLOEXEC)};
        finished = nowhere.fd >= 0 && cli_run_parallel(work, jobs, &nowhere);
        close(nowhere.fd);
    }
    return finished && (!output->error_number || output->error_number == EPIPE);
}

bool cli_compare_all(const struct cli_comparing *comparing, struct cli_output *output)
{
    struct shared shared = {comparing, true, .lock = PTHREAD_MUTEX_INITIALIZER};
    struct cli_work work = {.shared = &shared,
                            .start = start_worker,
                            .prepare = read_ahead,
                            .take = take_batch,
                            .process = compare_batch,
                            .finish = finish_worker};
    if (comparing->shows_progress)
        cli_progress_step("comparing methods");
    else
        cli_progress_stop();
    bool finished = run_round(&work, comparing->jobs, output) && !shared.has_failed;
    shared.is_guessing = false;
    if (comparing->shows_progress)
        cli_progress_step("comparing the methods that changed");
    if (finished)
        finished = run_round(&work, comparing->jobs, output) && !shared.has_failed;
    for (struct worker *worker; (worker = shared.idle);) {
        shared.idle = worker->next_idle;
        jitdis_tally_merge(comparing->tally, worker->tally);
        destroy_worker(worker);
    }
    return finished;
}
