#include "host.h"

#include <stdio.h>

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
static void write_xml(FILE *file, const char *event, uintptr_t argument)
{
    bool closes = *event == '/';
    fputs(closes ? "</dis:" : "<dis:", file);
    fprintf(file, event + closes, (void *)argument);
    fputc('>', file);
}
#pragma GCC diagnostic pop

void *host_send(const struct host *host, const char *event, uintptr_t argument)
{
    if (host->event)
        return host->event(host->event_stream, event, (void *)argument);
    if (host->event_stream)
        write_xml(host->event_stream, event, argument);
    return NULL;
}

void host_print(const struct host *host, const char *text)
{
    if (host->print)
        host->print(host->print_stream, "%s", text);
    else
        fputs(text, host->print_stream ? host->print_stream : stdout);
}

/* HotSpot gives this very format a meaning: go to the start of a line. */
void host_print_newline(const struct host *host)
{
    if (host->print)
        host->print(host->print_stream, "\n");
    else
        host_print(host, "\n");
}
