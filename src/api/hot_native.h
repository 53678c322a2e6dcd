/* The code of a profile's native functions, from the files that perf names. */
#ifndef JD_API_HOT_NATIVE_H
#define JD_API_HOT_NATIVE_H

#include "model/profile.h"

/* Starts as all zero but for `profile` and `arena`, in which a failure shows. */
struct jd_native_code {
    const struct jitdis_profile *profile;
    struct jd_arena *arena;
    struct jd_numbering file_keys;
    JD_VEC(struct jd_native_file *) files; /* NULL for one that is no longer as it ran */
};

/* The function of a site outside generated code, with its samples; the caller owns it. NULL if its
 * file is gone or has changed, or does not say where it ends. */
struct jitdis_method *jd_read_native_function(struct jd_native_code *code, uint32_t site);

void jd_native_code_deinit(struct jd_native_code *code);

#endif
