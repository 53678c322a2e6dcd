/* The caller's side of one call: its callbacks, or the streams that stand in for them. */
#ifndef HSDIS_HOST_H
#define HSDIS_HOST_H

#include <stdbool.h>

#include "hsdis.h"
#include "jitdis/core.h"

struct host {
    hsdis_event_fn *event;
    void *event_stream;
    hsdis_printf_fn *print;
    void *print_stream;
    bool wants_newlines;
    enum jitdis_arch arch; /* of the code that it asks about */
};

/* `event` is a printf format for `argument`, and must be a constant. Returns the host's answer. */
void *host_send(const struct host *host, const char *event, uintptr_t argument);
void host_print(const struct host *host, const char *text);
void host_print_newline(const struct host *host);

#endif
