/* The jitdump of this process. */
#include "api/jitdump.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "api/builder.h"
#include "base/clock.h"
#include "base/os/processes.h"
#include "model/jitdump_layout.h"
#include "render/export/jitdump.h"

struct jitdis_jitdump {
    pthread_mutex_t lock;
    int fd;
    void *mapping;
    uint32_t pid;
    uint64_t next_index;
    off_t size, whole_size; /* what has been written, and how much of it is whole methods */
    struct jd_arena scratch;
    struct jd_output output;
    char buffer[JD_OUTPUT_SIZE];
};

static bool write_all(void *user, const char *bytes, size_t size)
{
    struct jitdis_jitdump *dump = user;
    for (size_t done = 0; done < size;) {
        ssize_t part = TEMP_FAILURE_RETRY(pwrite(dump->fd, bytes + done, size - done, dump->size));
        if (part < 0)
            return false;
        done += (size_t)part;
        dump->size += part;
    }
    return true;
}

/* Half a record would cost perf all the later ones, so it is taken back. */
static enum jitdis_status flush(struct jitdis_jitdump *dump, struct jitdis_error *error)
{
    enum jitdis_status status = jd_output_flush(&dump->output, error);
    if (status != JITDIS_OK && ftruncate(dump->fd, dump->whole_size) == 0)
        dump->size = dump->whole_size;
    dump->whole_size = dump->size;
    return status;
}

enum jitdis_status jd_jitdump_start(int fd, struct jitdis_error *error, struct jitdis_jitdump **out)
{
    *out = NULL;
    struct jitdis_jitdump *dump = calloc(1, sizeof *dump);
    if (!dump) {
        close(fd);
        return jd_no_memory(error);
    }
    pthread_mutex_init(&dump->lock, NULL);
    dump->fd = fd;
    dump->mapping = mmap(NULL, JD_JITDUMP_HEADER_SIZE, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0);
    dump->pid = (uint32_t)getpid();
    jd_output_init(&dump->output, (struct jitdis_sink){write_all, dump}, dump->buffer,
                   sizeof dump->buffer);
    jd_write_jitdump_header(&dump->output, JD_HOST_ARCH, dump->pid, jd_monotonic_time());
    enum jitdis_status status = flush(dump, error);
    if (status != JITDIS_OK) {
        jitdis_jitdump_close(dump);
        return status;
    }
    *out = dump;
    return JITDIS_OK;
}

enum jitdis_status jitdis_jitdump_open(const char *folder, struct jitdis_error *error,
                                       struct jitdis_jitdump **out)
{
    *out = NULL;
    char *path;
    if (asprintf(&path, "%s/jit-%d.dump", folder && *folder ? folder : ".", getpid()) < 0)
        return jd_no_memory(error);
    /* The name can be foreseen, and the folder is often one that all may write to. */
    unlink(path);
    int fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    enum jitdis_status status =
        fd < 0 ? jd_fail(error, JITDIS_IO_ERROR, "cannot create %s: %s", path, strerror(errno))
               : jd_jitdump_start(fd, error, out);
    free(path);
    return status;
}

enum jitdis_status jitdis_jitdump_write(struct jitdis_jitdump *dump,
                                        const struct jitdis_method *method,
                                        struct jitdis_error *error)
{
    if (dump->pid != (uint32_t)getpid())
        return jd_fail(error, JITDIS_BAD_ARGUMENT,
                       "this jitdump is that of the parent process; open another after a fork");
    pthread_mutex_lock(&dump->lock);
    struct jd_load_stamp stamp = {dump->pid, jd_own_thread_id(),
                                  method->time ? method->time : jd_monotonic_time(),
                                  dump->next_index};
    dump->next_index += method->segments.count;
    jd_arena_reset(&dump->scratch);
    jd_write_jitdump_method(&dump->output, &dump->scratch, method, stamp);
    enum jitdis_status status = dump->scratch.failed ? jd_no_memory(error) : flush(dump, error);
    pthread_mutex_unlock(&dump->lock);
    return status;
}

bool jitdis_jitdump_is_mapped(const struct jitdis_jitdump *dump)
{
    return dump->mapping != MAP_FAILED;
}

void jitdis_jitdump_close(struct jitdis_jitdump *dump)
{
    if (!dump)
        return;
    if (jitdis_jitdump_is_mapped(dump))
        munmap(dump->mapping, JD_JITDUMP_HEADER_SIZE);
    if (dump->fd >= 0)
        close(dump->fd);
    pthread_mutex_destroy(&dump->lock);
    jd_arena_deinit(&dump->scratch);
    free(dump);
}
