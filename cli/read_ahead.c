#include "read_ahead.h"

/* Adds `method`, unless it is NULL. Returns whether less than `code_size` waits, and more fits. */
static bool push(struct cli_read_ahead *ahead, struct jitdis_method *method, size_t code_size)
{
    pthread_mutex_lock(&ahead->lock);
    if (method) {
        ahead->ring[(ahead->first + ahead->count++) % CLI_MOST_READ_AHEAD] = method;
        ahead->code_size += jitdis_method_size(method);
    }
    bool wants_more = ahead->code_size < code_size && ahead->count < CLI_MOST_READ_AHEAD;
    pthread_mutex_unlock(&ahead->lock);
    return wants_more;
}

static struct jitdis_method *pop(struct cli_read_ahead *ahead)
{
    struct jitdis_method *method = NULL;
    pthread_mutex_lock(&ahead->lock);
    if (ahead->count) {
        method = ahead->ring[ahead->first++ % CLI_MOST_READ_AHEAD];
        ahead->count--;
        ahead->code_size -= jitdis_method_size(method);
    }
    pthread_mutex_unlock(&ahead->lock);
    return method;
}

void cli_read_ahead(struct cli_read_ahead *ahead, size_t code_size)
{
    struct jitdis_method *method = NULL;
    pthread_mutex_lock(&ahead->reading);
    while (push(ahead, method, code_size) && (method = ahead->read(ahead->user)))
        continue;
    pthread_mutex_unlock(&ahead->reading);
}

bool cli_is_being_read(struct cli_read_ahead *ahead)
{
    bool is_free = pthread_mutex_trylock(&ahead->reading) == 0;
    if (is_free)
        pthread_mutex_unlock(&ahead->reading);
    return !is_free;
}

struct jitdis_method *cli_take_method(struct cli_read_ahead *ahead)
{
    struct jitdis_method *method = pop(ahead);
    if (method)
        return method;
    pthread_mutex_lock(&ahead->reading);
    if (!(method = pop(ahead)))
        method = ahead->read(ahead->user);
    pthread_mutex_unlock(&ahead->reading);
    return method;
}

void cli_read_ahead_deinit(struct cli_read_ahead *ahead)
{
    while (ahead->count)
        jitdis_method_destroy(pop(ahead));
}
