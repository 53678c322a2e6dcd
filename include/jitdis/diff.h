/* Comparing the code of two runs. Part of <jitdis.h>; docs/diff.md gives the rules. */
#ifndef JITDIS_DIFF_H
#define JITDIS_DIFF_H

#include "printer.h"

/* In order of gravity. */
enum jitdis_verdict {
    JITDIS_SAME,      /* equal, but for references that provably mean the same */
    JITDIS_UNPROVEN,  /* only addresses differ, and the input does not say of what */
    JITDIS_DIFFERENT, /* anything else */
    JITDIS_ADDED,     /* only the new side has it */
    JITDIS_REMOVED,   /* only the old side has it */
};

#endif
