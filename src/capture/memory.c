#include "capture/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/sort.h"
#include "capture/memory_files.h"

struct mapping_list {
    struct jd_arena arena;
    JD_VEC(struct jd_mapping) all;
};

struct jd_process {
    struct jd_memory memory;
    int folder, mem, root; /* /proc/PID and two of its entries, or -1 */
    struct mapping_list mappings;
    struct jd_mapped_files files;
};

static size_t read_running(void *user, uint64_t address, void *out, size_t size)
{
    const struct jd_process *process = user;
    ssize_t got = address <= INT64_MAX ? pread(process->mem, out, size, (off_t)address) : 0;
    return got > 0 ? (size_t)got : 0;
}

static struct jd_process *new_process(void)
{
    struct jd_process *process = calloc(1, sizeof *process);
    if (process)
        process->folder = process->mem = process->root = -1;
    return process;
}

static enum jitdis_status refuse(uint32_t pid, int cause, struct jitdis_error *error)
{
    if (cause == ENOENT || cause == ESRCH)
        return jd_fail(error, JITDIS_IO_ERROR, "there is no process %u", pid);
    bool is_denied = cause == EACCES || cause == EPERM;
    return jd_fail(error, JITDIS_IO_ERROR, "cannot read the memory of process %u: %s%s", pid,
                   strerror(cause),
                   is_denied ? ". That takes CAP_SYS_PTRACE, as with sudo, or the same user and "
                               "`sysctl kernel.yama.ptrace_scope=0`"
                             : "");
}

enum jitdis_status jd_process_open(uint32_t pid, struct jitdis_error *error,
                                   struct jd_process **out)
{
    *out = NULL;
    struct jd_process *process = new_process();
    if (!process)
        return jd_no_memory(error);
    process->memory = (struct jd_memory){read_running, process};

    char path[32] = "/proc/self";
    if (pid)
        (void)snprintf(path, sizeof path, "/proc/%u", pid);
    process->folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (process->folder >= 0)
        process->mem = openat(process->folder, "mem", O_RDONLY | O_CLOEXEC);
    int cause = process->mem < 0 ? errno : ESRCH;
    if (process->mem < 0 || !jd_process_refresh(process)) {
        jd_process_close(process);
        return refuse(pid ? pid : (uint32_t)getpid(), cause, error);
    }
    process->root = openat(process->folder, "root", O_PATH | O_DIRECTORY | O_CLOEXEC);
    *out = process;
    return JITDIS_OK;
}

static void add_mapping(struct mapping_list *list, struct jd_mapping mapping)
{
    mapping.path = jd_arena_string(&list->arena, mapping.path);
    JD_APPEND(&list->arena, list->all, mapping);
}

enum jitdis_status jd_process_create(struct jd_memory memory, const struct jd_mapping *mappings,
                                     size_t count, struct jitdis_error *error,
                                     struct jd_process **out)
{
    *out = NULL;
    struct jd_process *process = new_process();
    for (size_t i = 0; process && i < count; i++)
        add_mapping(&process->mappings, mappings[i]);
    if (!process || process->mappings.arena.failed) {
        jd_process_close(process);
        return jd_no_memory(error);
    }
    process->memory = memory;
    *out = process;
    return JITDIS_OK;
}

void jd_process_close(struct jd_process *process)
{
    if (!process)
        return;
    const int descriptors[] = {process->folder, process->mem, process->root};
    for (size_t i = 0; i < JD_COUNT(descriptors); i++)
        if (descriptors[i] >= 0)
            close(descriptors[i]);
    jd_arena_deinit(&process->mappings.arena);
    jd_arena_deinit(&process->files.arena);
    free(process);
}

size_t jd_process_read(const struct jd_process *process, uint64_t address, void *out, size_t size)
{
    return process->memory.read(process->memory.user, address, out, size);
}

/* A line is "START-END rwxp OFFSET MAJOR:MINOR INODE   PATH". */
static void parse_mapping(char *line, struct mapping_list *list)
{
    struct jd_mapping mapping = {.start = strtoull(line, &line, 16)};
    if (*line != '-')
        return;
    mapping.end = strtoull(line + 1, &line, 16);
    if (strnlen(line, 6) < 6)
        return;
    mapping.is_readable = line[1] == 'r';
    mapping.is_writable = line[2] == 'w';
    mapping.is_executable = line[3] == 'x';
    mapping.is_shared = line[4] == 's';
    mapping.offset = strtoull(line + 5, &line, 16);
    line = *line ? strchr(line + 1, ' ') : NULL;
    if (!line)
        return;
    mapping.inode = strtoull(line, &line, 10);
    line[strcspn(line, "\n")] = '\0';
    mapping.path = line + strspn(line, " ");
    /* The list is read in pieces, between which the process may change it. */
    if (!list->all.count || list->all.at[list->all.count - 1].end <= mapping.start)
        add_mapping(list, mapping);
}

/* After exec, /proc lists the new program's mappings, but our descriptor reads nothing: it gives 0
 * for any address then, where a living process gives a byte or an error. */
static bool is_same_program(const struct jd_process *process)
{
    char byte;
    return pread(process->mem, &byte, 1, 0) != 0;
}

bool jd_process_refresh(struct jd_process *process)
{
    if (process->folder < 0)
        return true;
    int fd = openat(process->folder, "maps", O_RDONLY | O_CLOEXEC);
    FILE *file = fd >= 0 ? fdopen(fd, "r") : NULL;
    if (!file) {
        if (fd >= 0)
            close(fd);
        return false;
    }
    struct mapping_list list = {0};
    char *line = NULL;
    size_t room = 0;
    while (getline(&line, &room, file) > 0)
        parse_mapping(line, &list);
    bool is_whole = feof(file) && list.all.count && !list.arena.failed && is_same_program(process);
    free(line);
    (void)fclose(file);

    jd_arena_deinit(is_whole ? &process->mappings.arena : &list.arena);
    if (is_whole) {
        process->mappings = list;
        process->files.is_current = false;
    }
    return is_whole;
}

const struct jd_mapping *jd_process_mappings(const struct jd_process *process, size_t *count)
{
    *count = process->mappings.all.count;
    return process->mappings.all.at;
}

const struct jd_mapping *jd_process_mapping_at(const struct jd_process *process, uint64_t address)
{
    size_t after = JD_LOWER_BOUND(process->mappings.all, address + 1);
    const struct jd_mapping *mapping = after ? &process->mappings.all.at[after - 1] : NULL;
    return mapping && address < mapping->end ? mapping : NULL;
}

int jd_process_open_file(const struct jd_process *process, const char *path)
{
    if (*path != '/')
        return -1;
    int root = process->root >= 0 ? process->root : AT_FDCWD;
    path += process->root >= 0 ? strspn(path, "/") : 0;
    /* Merely opening a device can have effects. */
    struct stat status;
    if (fstatat(root, path, &status, 0) != 0 || !S_ISREG(status.st_mode))
        return -1;
    return openat(root, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

struct jd_mapped_files *jd_process_files(struct jd_process *process)
{
    return &process->files;
}
