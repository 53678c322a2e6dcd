/* A runtime's rules for what its code refers to. Every member may be left zero. */
#ifndef JD_RUNTIME_REFERENCES_H
#define JD_RUNTIME_REFERENCES_H

#include "runtime/runtime.h"

struct jd_reference_rules {
    /* Tells `symbols` if a sample of the generated `code` shows that the prebuilt code runs from a
     * copy. False if memory ran out. */
    bool (*find_prebuilt_copy)(const struct jd_segment *code, size_t count,
                               struct jd_decoder *decoder, struct jd_symbols *symbols);
};

static inline const struct jd_reference_rules *jd_references_of(const struct jd_runtime *runtime)
{
    static const struct jd_reference_rules none;
    return runtime && runtime->references ? runtime->references : &none;
}

#endif
