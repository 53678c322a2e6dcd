/* Hashes that find candidates. Nothing is called the same because its hash is. */
#ifndef JD_DIFF_HASH_H
#define JD_DIFF_HASH_H

#include "base/hash.h"

uint64_t jd_hash_bytes(const void *bytes, size_t size, uint64_t seed);

#endif
