#include "model/profile.h"

#include "base/sort.h"

uint32_t jd_look_up(const jd_index *index, uint64_t key, uint32_t otherwise)
{
    size_t at = JD_LOWER_BOUND(*index, key);
    return at < index->count && index->at[at].key == key ? index->at[at].index : otherwise;
}

bool jd_has_code_of(const struct jitdis_profile *profile, uint32_t pid)
{
    size_t at = JD_LOWER_BOUND(profile->pids, pid);
    return at < profile->pids.count && profile->pids.at[at] == pid;
}
