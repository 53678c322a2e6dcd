#include "runtime/reruns.h"
#include "runtime/v8/v8.h"

const struct jd_rerun_rules jd_v8_reruns = {0};
