/* When each process's compilation settled; struct jitdis_hot_process says what that means. */
#ifndef JD_ANALYSE_PROFILE_SETTLING_H
#define JD_ANALYSE_PROFILE_SETTLING_H

#include "model/profile.h"

/* All zero but for the first two members is ready for use. A failure shows in the arena. */
struct jd_settling {
    struct jitdis_profile *profile;
    struct jd_arena *arena;
    struct jd_numbering pids;
    JD_VEC(struct jd_watched_process) processes;
    struct jd_watched_code *codes;
};

/* Tells of a thread, before any sample is counted. Returns a number for its process. */
uint32_t jd_watch_process(struct jd_settling *settling, uint32_t pid, uint64_t first_time,
                          uint64_t last_time);

/* For a sample in JIT code. `loaded` is when that came, or 0. */
void jd_watch_sample(struct jd_settling *settling, uint32_t process, uint32_t code, uint64_t loaded,
                     const struct jd_sample *sample);

/* Fills in the profile's `processes`. */
void jd_find_settling(struct jd_settling *settling);

#endif
