#include "base/os/processes.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/sort.h"

enum {
    MOST_GENERATIONS = 1000,
    START_TIME_FIELD = 22, /* of /proc/PID/stat, counted from 1 */
};

static int open_entry(uint32_t pid, const char *entry)
{
    char path[64];
    (void)snprintf(path, sizeof path, "/proc/%u/%s", pid, entry);
    return open(path, O_RDONLY | O_CLOEXEC);
}

static bool read_entry(uint32_t pid, const char *entry, char *text, size_t room)
{
    int fd = open_entry(pid, entry);
    ssize_t size = fd < 0 ? 0 : read(fd, text, room - 1);
    if (fd >= 0)
        close(fd);
    text[size > 0 ? size : 0] = '\0';
    return size > 0;
}

/* Number `index` after `label`, or the last on that line if it has fewer. */
static uint64_t number_after(const char *text, const char *label, size_t index, int base)
{
    const char *at = strstr(text, label);
    char *end = NULL;
    uint64_t number = at ? strtoull(at + strlen(label), &end, base) : 0;
    for (; end && index && *end == '\t'; index--)
        number = strtoull(end, &end, base);
    return number;
}

bool jd_read_process_status(uint32_t pid, struct jd_process_status *status)
{
    char text[16 << 10];
    if (!read_entry(pid, "status", text, sizeof text))
        return false;
    uint32_t inner_pid = (uint32_t)number_after(text, "\nNStgid:", SIZE_MAX, 10);
    *status = (struct jd_process_status){
        .process = (uint32_t)number_after(text, "\nTgid:", 0, 10),
        .parent = (uint32_t)number_after(text, "\nPPid:", 0, 10),
        .inner_pid = inner_pid ? inner_pid : pid,
        .user = (uint32_t)number_after(text, "\nUid:", 1, 10),
        .group = (uint32_t)number_after(text, "\nGid:", 1, 10),
        .caught_signals = number_after(text, "\nSigCgt:", 0, 16),
        .has_ended = strstr(text, "\nState:\tZ") && number_after(text, "\nThreads:", 0, 10) <= 1,
    };
    return true;
}

bool jd_descends_from(uint32_t pid, uint32_t ancestor)
{
    struct jd_process_status status;
    for (int i = 0; i < MOST_GENERATIONS && pid != ancestor && jd_read_process_status(pid, &status);
         i++)
        pid = status.parent;
    return pid == ancestor;
}

struct jd_pid_list jd_list_processes(struct jd_arena *arena)
{
    struct jd_pid_list list = {0};
    DIR *entries = opendir("/proc");
    for (const struct dirent *entry; entries && (entry = readdir(entries));)
        if (jd_is_digit(entry->d_name[0]))
            JD_APPEND(arena, list.all, strtoull(entry->d_name, NULL, 10));
    if (entries)
        closedir(entries);
    JD_SORT(arena, list.all);
    return list;
}

struct jd_word_list jd_read_process_words(uint32_t pid, const char *entry, struct jd_arena *arena)
{
    JD_VEC(char) text = {0};
    int fd = open_entry(pid, entry);
    for (ssize_t size = fd >= 0; size > 0 && JD_RESERVE(arena, text, text.count + 4096);) {
        size = read(fd, text.at + text.count, text.capacity - text.count);
        text.count += size > 0 ? (size_t)size : 0;
    }
    if (fd >= 0)
        close(fd);
    return JD_PUSH(arena, text, '\0') ? (struct jd_word_list){text.at, text.at + text.count - 1}
                                      : (struct jd_word_list){0};
}

struct jd_path jd_executable_of(uint32_t pid)
{
    return jd_read_link(jd_format_path("/proc/%u/exe", pid).text);
}

struct jd_path jd_path_in_process(uint32_t pid, const char *path)
{
    return jd_format_path("/proc/%u/%s%s", pid, *path == '/' ? "root" : "cwd/", path);
}

uint64_t jd_cpu_time_of(uint32_t pid)
{
    clockid_t clock;
    return clock_getcpuclockid((pid_t)pid, &clock) == 0 ? jd_read_clock(clock) : 0;
}

int64_t jd_start_time_of(uint32_t pid)
{
    char text[1024];
    /* The second field is the name in brackets, which may hold anything. */
    const char *at = read_entry(pid, "stat", text, sizeof text) ? strrchr(text, ')') : NULL;
    for (int field = 2; at && field < START_TIME_FIELD; field++)
        at = strchr(at + 1, ' ');
    if (!at)
        return 0;
    uint64_t tick = JD_SECOND / (uint64_t)sysconf(_SC_CLK_TCK);
    uint64_t boot = jd_read_clock(CLOCK_REALTIME) - jd_read_clock(CLOCK_BOOTTIME);
    return (int64_t)((boot + strtoull(at, NULL, 10) * tick - tick) / JD_SECOND);
}

uint64_t jd_file_size_limit_of(uint32_t pid)
{
    char text[4096];
    read_entry(pid, "limits", text, sizeof text);
    const char *line = strstr(text, "Max file size");
    const char *value = line ? line + strcspn(line, "0123456789u") : "";
    return jd_is_digit(*value) ? strtoull(value, NULL, 10) : UINT64_MAX;
}

void jd_adopt_orphans(void)
{
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

int jd_open_page_table(uint32_t pid)
{
    return open_entry(pid, "pagemap");
}

bool jd_find_used_pages(int page_table, uint64_t first_page, size_t count, bool *is_used)
{
    uint64_t entries[JD_MOST_PAGES_AT_ONCE];
    size_t size = count * sizeof *entries;
    if (pread(page_table, entries, size, (off_t)(first_page * sizeof *entries)) != (ssize_t)size)
        return false;
    for (size_t i = 0; i < count; i++)
        is_used[i] = entries[i] >> 62; /* present, or swapped out */
    return true;
}

/* The C library's calls would change every thread. Only root may change the group. */
bool jd_act_as(uint32_t user, uint32_t group)
{
    bool is_root = geteuid() == 0;
    if (!is_root && syscall(SYS_setresuid, -1, user, -1) != 0)
        return false;
    bool has_group = syscall(SYS_setresgid, -1, group, -1) == 0;
    return has_group && (!is_root || syscall(SYS_setresuid, -1, user, -1) == 0);
}

/* glibc has gettid only since 2.30. */
uint32_t jd_own_thread_id(void)
{
    return (uint32_t)syscall(SYS_gettid);
}
