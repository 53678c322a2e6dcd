/* A builder's way to the resolver. It is a file of its own so that a program which only writes a
 * jitdump links no decoder. */
#include <stdlib.h>
#include <unistd.h>

#include "api/builder.h"
#include "capture/references/resolver.h"

struct jitdis_resolver {
    pid_t pid; /* a child of a fork would otherwise read its parent's memory */
    struct jd_process *process;
    struct jd_resolver *resolver;
};

struct jitdis_resolver *jitdis_resolver_create(void)
{
    return calloc(1, sizeof(struct jitdis_resolver));
}

static void release(struct jitdis_resolver *own)
{
    jd_resolver_destroy(own->resolver);
    jd_process_close(own->process);
    *own = (struct jitdis_resolver){0};
}

void jitdis_resolver_destroy(struct jitdis_resolver *resolver)
{
    if (resolver)
        release(resolver);
    free(resolver);
}

static enum jitdis_status resolve_with(struct jitdis_resolver *own, struct jitdis_method *method,
                                       struct jitdis_error *error)
{
    enum jitdis_status status = JITDIS_OK;
    if (!own->resolver || own->pid != getpid()) {
        release(own);
        own->pid = getpid();
        struct jd_resolver_options options = {.keeps_strings = true, .shows_variables = true};
        status = jd_process_open(0, error, &own->process);
        if (status == JITDIS_OK)
            status = jd_resolver_create(own->process, options, error, &own->resolver);
    }
    if (status != JITDIS_OK)
        return status;
    if (!jd_resolver_begin_round(own->resolver))
        return jd_no_memory(error);
    return jd_resolve_given(own->resolver, method, error);
}

static enum jitdis_status resolve(struct jitdis_resolver *kept, struct jitdis_method *method,
                                  struct jitdis_error *error)
{
    struct jitdis_resolver temporary = {0};
    enum jitdis_status status = resolve_with(kept ? kept : &temporary, method, error);
    release(&temporary);
    return status;
}

void jitdis_resolve_references(struct jitdis_builder *builder, struct jitdis_resolver *resolver)
{
    if (builder) {
        builder->resolve = resolve;
        builder->resolver = resolver;
    }
}
