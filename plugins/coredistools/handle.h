#ifndef COREDISTOOLS_HANDLE_H
#define COREDISTOOLS_HANDLE_H

#include "coredistools.h"
#include "engine.h"

struct CorDisasm {
    struct cdt_engine *engine; /* NULL for WebAssembly */
    const PrintControl *print;
};

/* Every handle is one of these. */
struct CorAsmDiff {
    struct CorDisasm disasm;
    OffsetComparator comparator; /* may be NULL */
    OffsetMunger munger;         /* likewise */
};

#endif
