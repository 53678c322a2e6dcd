#include "capture/live/afterlife.h"

#include <sys/stat.h>
#include <unistd.h>

#include "capture/live/linking.h"
#include "capture/references/resolver.h"
#include "model/symbols.h"

/* A private mapping that is read-only now may have been relocated before. That part of a file comes
 * just before its writable data. */
static bool is_as_in_file(const struct jd_process *process, const struct jd_mapping *mapping)
{
    const struct jd_mapping *next = jd_process_mapping_at(process, mapping->end);
    return mapping->inode && !mapping->is_writable && !mapping->is_shared &&
           (mapping->is_executable || !mapping->offset || !next || next->inode != mapping->inode ||
            !next->is_writable);
}

static size_t read_remains(void *user, uint64_t address, void *out, size_t size)
{
    const struct jd_afterlife *afterlife = user;
    if (jd_page_at(&afterlife->watched->pages, address))
        return jd_pages_read(&afterlife->watched->pages, address, afterlife->time, out, size);
    const struct jd_mapping *mapping = jd_process_mapping_at(afterlife->process, address);
    if (!mapping || !is_as_in_file(afterlife->process, mapping))
        return 0;
    int fd = jd_process_open_file(afterlife->process, mapping->path);
    struct stat status;
    ssize_t got = fd >= 0 && fstat(fd, &status) == 0 && status.st_ino == mapping->inode
                      ? pread(fd, out, JD_MIN(size, mapping->end - address),
                              (off_t)(address - mapping->start + mapping->offset))
                      : 0;
    if (fd >= 0)
        close(fd);
    return got > 0 ? (size_t)got : 0;
}

bool jd_afterlife_resolve(struct jd_afterlife *afterlife, struct jitdis_method *method,
                          uint64_t time)
{
    struct jd_watched *watched = afterlife->watched;
    afterlife->time = time;
    if (!afterlife->process &&
        jd_process_create((struct jd_memory){read_remains, afterlife}, watched->last_mappings.at,
                          watched->last_mappings.count, NULL, &afterlife->process) == JITDIS_OK)
        jd_resolver_create(afterlife->process, (struct jd_resolver_options){0}, NULL,
                           &afterlife->resolver);
    jd_method_settle_symbols(method, jd_names_of_loads(watched));
    bool is_there;
    bool is_done = afterlife->resolver &&
                   (!jd_resolver_begin_round(afterlife->resolver) ||
                    jd_resolve(afterlife->resolver, method, NULL, &is_there) == JITDIS_OK);
    watched->arena.failed |= !is_done;
    return is_done;
}

void jd_afterlife_deinit(struct jd_afterlife *afterlife)
{
    jd_resolver_destroy(afterlife->resolver);
    jd_process_close(afterlife->process);
}
