/* Finding the code that lay at a spot, at some time and in some thread's process. */
#ifndef JD_ANALYSE_PROFILE_LOCATE_H
#define JD_ANALYSE_PROFILE_LOCATE_H

#include "model/profile.h"

/* A thread's process. In a container, perf and the process's dump have different pids for it. */
struct jd_owner {
    uint32_t pid, code_pid; /* 0: it could be any */
};

struct jd_process_code {
    uint64_t pid;             /* 0 holds the code whose input names none */
    struct jd_symbols *stays; /* in place of a name, each symbol has the index of its stay */
};

struct jd_locator {
    const struct jitdis_profile *profile;
    struct jd_arena *arena;
    JD_VEC(struct jd_process_code) processes; /* sorted */
    jd_index numbered;                        /* codes, by process and load number */
    struct jd_numbering mapped_files;         /* by process and file */
    struct jd_symbols *mappings; /* by that number and an offset; the name is the mapping's index */
    JD_VEC(uint64_t) changes;    /* the times at which code or a mapping came or went, sorted */
};

struct jd_match {
    const struct jd_stay *stay; /* NULL if there is none */
    const struct jd_process_code *process;
    uint64_t address;
    bool depends_on_time, depends_on_process;
    bool depends_on_mapping; /* the file's offset was mapped more than once */
    bool is_unplaced;        /* it is an offset, and no mapping is known for it */
};

/* False if memory ran out. Call jd_locator_deinit even then. */
bool jd_locator_init(struct jd_locator *locator, const struct jitdis_profile *profile,
                     struct jd_arena *arena);
void jd_locator_deinit(struct jd_locator *locator);

/* The latest code that is not later than `time`, or else the first after it. Finds nothing for a
 * spot of the kind JD_ADDRESS_IN_LOAD. */
struct jd_match jd_locate(const struct jd_locator *locator, const struct jd_spot *spot,
                          struct jd_owner owner, uint64_t time);

/* The same for an absolute address, whichever process has code there. */
struct jd_match jd_locate_anywhere(const struct jd_locator *locator, const struct jd_spot *spot,
                                   uint64_t time);

/* For a spot of the kind JD_ADDRESS_IN_LOAD; else, or if there is none, JD_NO_CODE. */
uint32_t jd_locate_load(const struct jd_locator *locator, const struct jd_spot *spot,
                        struct jd_owner owner);

/* The first time after `time` at which a spot may have other code. */
uint64_t jd_next_change(const struct jd_locator *locator, uint64_t time);

static inline bool jd_is_outside_stay(const struct jd_stay *stay, uint64_t time)
{
    return time && (time < stay->from || (stay->until && time >= stay->until));
}

/* Whether the code cannot have run then: it was not loaded yet, or was written over in part. */
bool jd_is_misfit(const struct jd_locator *locator, struct jd_match match, uint64_t time);

#endif
