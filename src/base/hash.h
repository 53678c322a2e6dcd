/* Hashes that find candidates. Nothing is called the same because its hash is. */
#ifndef JD_BASE_HASH_H
#define JD_BASE_HASH_H

#include "base/util.h"

/* Folds one more number into `hash`. For the per-instruction path. */
JD_HOT uint64_t jd_hash_step(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 29;
}

#endif
