#include "model/role.h"

#define ROLE(name, words) {name, words, sizeof(words) - 1}

const struct jd_role_names jd_role_names[JD_PURPOSE_ROLE + 1] = {
    [JD_ROLE_NONE] = ROLE(NULL, ""),
    [JD_ROLE_RANGE_CHECK] = ROLE("range-check", "range check"),
    [JD_ROLE_NULL_CHECK] = ROLE("null-check", "null check"),
    [JD_ROLE_TYPE_CHECK] = ROLE("type-check", "type check"),
    [JD_ROLE_OVERFLOW_CHECK] = ROLE("overflow-check", "overflow check"),
    [JD_ROLE_ZERO_CHECK] = ROLE("zero-check", "zero check"),
    [JD_ROLE_STACK_CHECK] = ROLE("stack-check", "stack check"),
    [JD_ROLE_SAFEPOINT] = ROLE("safepoint", "safepoint poll"),
    [JD_ROLE_BARRIER] = ROLE("barrier", "GC barrier"),
    [JD_ROLE_ALLOCATION] = ROLE("allocation", "allocation"),
    [JD_ROLE_LOCK] = ROLE("lock", "lock"),
    [JD_ROLE_SPILL] = ROLE("spill", "spill"),
    [JD_ROLE_FRAME] = ROLE("frame", "frame"),
    [JD_ROLE_DEOPT] = ROLE("deopt", "deopt"),
};
