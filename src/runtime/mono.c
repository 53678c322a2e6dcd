/* Mono, which names its code in a perf map. */
#include "runtime/runtime.h"

static const struct jd_setting settings[] = {
    {"MONO_ENV_OPTIONS", "--jitmap", " ", .writes_map = true,
     .when = {.program = "mono*", .not_words = (const char *const[]){"*--jitmap*", NULL}}},
    {NULL},
};

const struct jd_runtime jd_mono_runtime = {
    .name = "mono",
    .settings = settings,
    .files = (const char *const[]){"mono", "mono-sgen", "libmonosgen*.so*", NULL},
};
