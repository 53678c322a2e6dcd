/* What Linux tells of other processes. */
#ifndef JD_BASE_OS_PROCESSES_H
#define JD_BASE_OS_PROCESSES_H

#include "base/arena.h"
#include "base/os/files.h"

struct jd_process_status {
    uint32_t process;   /* differs from the number that was asked about if that is a thread's */
    uint32_t parent;    /* 0 if it has none that we can see */
    uint32_t inner_pid; /* what it calls itself, which differs in a container */
    uint32_t user, group;
    uint64_t caught_signals; /* bit 0 is signal 1 */
    bool has_ended;
};

/* False if there is no such process. */
bool jd_read_process_status(uint32_t pid, struct jd_process_status *status);

/* Whether `pid` is `ancestor` or descends from it. */
bool jd_descends_from(uint32_t pid, uint32_t ancestor);

struct jd_pid_list {
    JD_VEC(uint64_t) all; /* in rising order */
};

struct jd_pid_list jd_list_processes(struct jd_arena *arena);

/* Strings that each end in a NUL, one after another. */
struct jd_word_list {
    const char *at, *end;
};

/* `entry` is "cmdline" or "environ". Empty if it cannot be read. */
struct jd_word_list jd_read_process_words(uint32_t pid, const char *entry, struct jd_arena *arena);

struct jd_path jd_executable_of(uint32_t pid);

/* A file as the process sees it, also in a container. A relative path starts at its working
 * directory. */
struct jd_path jd_path_in_process(uint32_t pid, const char *path);

/* In nanoseconds, over all its threads; 0 if it is gone. */
uint64_t jd_cpu_time_of(uint32_t pid);

/* When it started, in seconds of the calendar's clock; 0 if it is gone. */
int64_t jd_start_time_of(uint32_t pid);

/* The size past which it cannot write a file. */
uint64_t jd_file_size_limit_of(uint32_t pid);

/* Makes this process the parent of its descendants when theirs ends, so they stay descendants. */
void jd_adopt_orphans(void);

/* Returns a descriptor for jd_find_used_pages, or -1. */
int jd_open_page_table(uint32_t pid);

enum {
    JD_MOST_PAGES_AT_ONCE = 4096
};

/* Says for `count` pages of the system's size whether they have ever been touched. */
bool jd_find_used_pages(int page_table, uint64_t first_page, size_t count, bool *is_used);

uint32_t jd_own_thread_id(void);

/* Changes the effective ids of the calling thread alone. False if that is not permitted. */
bool jd_act_as(uint32_t user, uint32_t group);

#endif
