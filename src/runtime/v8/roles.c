/* What instructions in V8's code are for. */
#include "runtime/roles.h"
#include "runtime/v8/v8.h"

const struct jd_role_rules jd_v8_roles = {
    /* r13 and x26 point at the roots. */
    .base_registers = (const struct jd_fixed_register[]){{JITDIS_ARCH_X86_64, 13},
                                                         {JITDIS_ARCH_AARCH64, 26},
                                                         {0}},
};
