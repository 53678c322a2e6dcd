/* The costly part of a handle. .NET's JIT makes a handle for each method, so a finished handle's
 * engine waits, with its caches warm, for the next one of any thread. */
#ifndef COREDISTOOLS_ENGINE_H
#define COREDISTOOLS_ENGINE_H

#include "base/arena.h"
#include "isa/decoder.h"

struct cdt_engine {
    enum jitdis_arch arch;
    struct jd_decoders verbatim; /* has the decoder for `arch` from the start */
    /* Off x86 a verbatim decoder caches whole words, so it misses at each new address. Where no
     * text is needed, these do better. */
    struct jd_decoders shapes;
    struct jd_arena arena; /* lasts for one call */
    uint8_t it_state;      /* between single instructions */
};

enum jitdis_status cdt_engine_take(enum jitdis_arch arch, struct jitdis_error *error,
                                   struct cdt_engine **out);
void cdt_engine_give_back(struct cdt_engine *engine);

static inline struct jd_decoder *cdt_text_decoder(const struct cdt_engine *engine)
{
    return engine->verbatim.by_arch[engine->arch];
}

static inline struct jd_decoders *cdt_quickest_decoders(struct cdt_engine *engine)
{
    return jd_arch_is_x86(engine->arch) ? &engine->verbatim : &engine->shapes;
}

#endif
