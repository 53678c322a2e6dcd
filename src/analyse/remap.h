/* Node 20 on x86-64 runs a copy of V8's builtins near the generated code, while its jitdump gives
 * their addresses in the executable. */
#ifndef JD_ANALYSE_REMAP_H
#define JD_ANALYSE_REMAP_H

#include "isa/decoder.h"
#include "model/method.h"

/* If one shift turns every nameless call in `code` into a call to a builtin, tells `symbols`.
 * False if memory ran out. */
bool jd_find_remapped_builtins(const struct jd_segment *code, size_t count,
                               struct jd_decoder *decoder, struct jd_symbols *symbols);

#endif
