#include "diff/read_ahead.h"

enum {
    MOST_LEAD = 8 /* times what is asked for */
};

/* NULL says that the reader has ended. */
static void push(struct cli_read_ahead *ahead, struct jitdis_method *method)
{
    pthread_mutex_lock(&ahead->lock);
    ahead->has_ended = !method;
    if (method) {
        ahead->ring[(ahead->first + ahead->count++) % CLI_MOST_READ_AHEAD] = method;
        ahead->code_size += jitdis_method_size(method);
    }
    pthread_mutex_unlock(&ahead->lock);
}

static bool lacks(struct cli_read_ahead *ahead, size_t code_size)
{
    pthread_mutex_lock(&ahead->lock);
    bool is_short =
        ahead->code_size < code_size && ahead->count < CLI_MOST_READ_AHEAD && !ahead->has_ended;
    pthread_mutex_unlock(&ahead->lock);
    return is_short;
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

/* Reads a method, unless so much code waits, or `lock` fails. */
static bool read_one(struct cli_read_ahead *ahead, size_t code_size, int (*lock)(pthread_mutex_t *))
{
    if (!lacks(ahead, code_size) || lock(&ahead->reading) != 0)
        return false;
    if (lacks(ahead, code_size))
        push(ahead, ahead->read(ahead->user));
    pthread_mutex_unlock(&ahead->reading);
    return true;
}

void cli_read_ahead(struct cli_read_ahead *ahead, size_t code_size)
{
    while (read_one(ahead, code_size, pthread_mutex_lock))
        continue;
}

void cli_read_both_ahead(struct cli_read_ahead *one, struct cli_read_ahead *other, size_t code_size)
{
    while (lacks(one, code_size) || lacks(other, code_size)) {
        if (read_one(one, code_size, pthread_mutex_trylock))
            continue;
        struct cli_read_ahead *last = one;
        one = other;
        other = last;
        /* Another thread is reading the method that we need. Read on in the other input
         * meanwhile. */
        if (!read_one(one, code_size, pthread_mutex_trylock) &&
            !read_one(one, MOST_LEAD * code_size, pthread_mutex_trylock) &&
            !read_one(other, MOST_LEAD * code_size, pthread_mutex_trylock))
            read_one(one, code_size, pthread_mutex_lock);
    }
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
