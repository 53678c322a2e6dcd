/* Names as they can be compared between runs. */
#ifndef JD_DIFF_PAIR_IDENTITY_H
#define JD_DIFF_PAIR_IDENTITY_H

#include "jitdis/diff.h"
#include "model/method.h"

/* Both leave out the addresses in a name, such as .NET's "MT: 0x7fe4a234ca80". */
uint64_t jd_hash_name(const char *name, size_t size, uint64_t seed);
bool jd_same_name(const char *one, size_t one_size, const char *other, size_t other_size);

/* What methods must share to be paired: name, signature and tier, as far as the options ask. */
uint64_t jd_hash_identity(const struct jitdis_method *method,
                          const struct jitdis_pairing_options *options);
bool jd_same_identity(const struct jitdis_method *one, const struct jitdis_method *other,
                      const struct jitdis_pairing_options *options);

#endif
