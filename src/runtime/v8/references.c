/* What V8's code refers to. */
#include "runtime/references.h"
#include "runtime/v8/v8.h"

const struct jd_reference_rules jd_v8_references = {
    .find_prebuilt_copy = jd_v8_find_builtin_copy,
};
