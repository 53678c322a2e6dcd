/* Names as they can be compared between runs. */
#ifndef JD_DIFF_PAIR_IDENTITY_H
#define JD_DIFF_PAIR_IDENTITY_H

#include "jitdis/diff.h"
#include "runtime/runtime.h"

/* Both leave out what changes between runs: addresses, and whatever else the runtime says does. */
uint64_t jd_hash_name(const struct jd_runtime *runtime, const char *name);
bool jd_same_name(const struct jd_runtime *runtime, const char *one, const char *other);

/* What methods must share to be paired: name, signature and tier, as far as the options ask. */
uint64_t jd_hash_identity(const struct jitdis_method *method,
                          const struct jitdis_pairing_options *options);
bool jd_same_identity(const struct jitdis_method *one, const struct jitdis_method *other,
                      const struct jitdis_pairing_options *options);

/* Of where the name says that the method is in its source; 0 if it does not say. */
uint64_t jd_hash_place(const struct jitdis_method *method,
                       const struct jitdis_pairing_options *options);

/* False for a runtime's own code: its interpreter, builtins and stubs. */
bool jd_is_of_program(const struct jitdis_method *method);

#endif
