/* What one call works with. Calls that overlap each get their own, and none waits for another. */
#ifndef HSDIS_WORKSPACE_H
#define HSDIS_WORKSPACE_H

#include <stdatomic.h>

#include "base/arena.h"
#include "isa/decoder.h"

struct workspace {
    atomic_bool is_taken;
    struct jd_decoders decoders[2]; /* by enum jitdis_syntax */
    struct jd_arena scratch;
};

/* With a decoder for `arch` in `syntax`, and empty scratch memory. NULL if memory ran out, or
 * too many calls are under way. */
struct workspace *workspace_take(enum jitdis_arch arch, enum jitdis_syntax syntax);
void workspace_give_back(struct workspace *workspace);

#endif
