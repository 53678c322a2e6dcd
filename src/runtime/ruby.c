/* Ruby's YJIT and ZJIT, which name their code in a perf map. */
#include "runtime/runtime.h"

/* Any option of a JIT turns that JIT on, so one is only added where it is on already. */
static const char *const yjit_is_on[] = {
    "--yjit*", "--jit", "--enable[-=]yjit", "RUBYOPT=*--yjit*", "RUBY_YJIT_ENABLE=1", NULL};
static const char *const zjit_is_on[] = {"--zjit*", "RUBYOPT=*--zjit*", "RUBY_ZJIT_ENABLE=1", NULL};
static const char *const user_has_chosen[] = {"*jit-perf*", "*jit-disable*", "*--disable*jit*",
                                              "*--disable[-=]all*", NULL};

static const struct jd_setting settings[] = {
    {"RUBYOPT", "--yjit-perf", " ", .writes_map = true, .banner = "YJIT perf map: ",
     .when = {"ruby*", "*ruby*", "--yjit-perf", yjit_is_on, user_has_chosen}},
    {"RUBYOPT", "--zjit-perf", " ", .writes_map = true, .banner = "ZJIT perf map: ",
     .when = {"ruby*", "*ruby*", "--zjit-perf", zjit_is_on, user_has_chosen}},
    {NULL},
};

const struct jd_runtime jd_ruby_runtime = {
    .name = "ruby",
    .settings = settings,
    .files = (const char *const[]){"ruby", "ruby[0-9]*", "libruby*.so*", NULL},
};
