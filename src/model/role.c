#include "model/role.h"

static const struct {
    const char *name, *words;
} roles[JD_PURPOSE_ROLE + 1] = {
    [JD_ROLE_NONE] = {NULL, ""},
    [JD_ROLE_RANGE_CHECK] = {"range-check", "range check"},
    [JD_ROLE_NULL_CHECK] = {"null-check", "null check"},
    [JD_ROLE_TYPE_CHECK] = {"type-check", "type check"},
    [JD_ROLE_OVERFLOW_CHECK] = {"overflow-check", "overflow check"},
    [JD_ROLE_ZERO_CHECK] = {"zero-check", "zero check"},
    [JD_ROLE_STACK_CHECK] = {"stack-check", "stack check"},
    [JD_ROLE_SAFEPOINT] = {"safepoint", "safepoint poll"},
    [JD_ROLE_BARRIER] = {"barrier", "GC barrier"},
    [JD_ROLE_ALLOCATION] = {"allocation", "allocation"},
    [JD_ROLE_LOCK] = {"lock", "lock"},
    [JD_ROLE_SPILL] = {"spill", "spill"},
    [JD_ROLE_FRAME] = {"frame", "frame"},
    [JD_ROLE_DEOPT] = {"deopt", "deopt"},
};

const char *jd_role_name(enum jd_role role)
{
    return roles[role].name;
}

const char *jd_role_words(enum jd_role role)
{
    return roles[role].words;
}
