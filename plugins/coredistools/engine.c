#include "engine.h"

#include <stdatomic.h>
#include <stdlib.h>

enum {
    MOST_IDLE = 8 /* for each instruction set */
};

static struct cdt_engine *_Atomic idle[JD_ARCH_COUNT][MOST_IDLE];

static void destroy(struct cdt_engine *engine)
{
    if (!engine)
        return;
    jd_decoders_deinit(&engine->verbatim);
    jd_decoders_deinit(&engine->shapes);
    jd_arena_deinit(&engine->arena);
    free(engine);
}

enum jitdis_status cdt_engine_take(enum jitdis_arch arch, struct jitdis_error *error,
                                   struct cdt_engine **out)
{
    for (size_t i = 0; i < MOST_IDLE; i++) {
        *out = atomic_exchange(&idle[arch][i], NULL);
        if (*out)
            return JITDIS_OK;
    }
    struct cdt_engine *engine = malloc(sizeof *engine);
    if (!engine)
        return jd_no_memory(error);
    *engine = (struct cdt_engine){.arch = arch, .verbatim.style.verbatim = true};
    struct jd_decoder *decoder;
    enum jitdis_status status = jd_decoders_get(&engine->verbatim, arch, error, &decoder);
    if (status == JITDIS_OK)
        *out = engine;
    else
        destroy(engine);
    return status;
}

void cdt_engine_give_back(struct cdt_engine *engine)
{
    engine->it_state = 0;
    for (size_t i = 0; i < MOST_IDLE; i++) {
        struct cdt_engine *none = NULL;
        if (atomic_compare_exchange_strong(&idle[engine->arch][i], &none, engine))
            return;
    }
    destroy(engine);
}

__attribute__((destructor)) static void destroy_idle(void)
{
    for (size_t arch = 0; arch < JD_ARCH_COUNT; arch++)
        for (size_t i = 0; i < MOST_IDLE; i++)
            destroy(atomic_exchange(&idle[arch][i], NULL));
}
