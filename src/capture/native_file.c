/* The file is presented as a process that has loaded it, so that its symbols are found and its
 * references resolved as in any other. */
#include "capture/native_file.h"

#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/arch.h"
#include "base/clock.h"
#include "base/limits.h"
#include "capture/references/resolver.h"

enum {
    MOST_SEGMENTS = 16,
    PAGE_SIZE = 4096,
};

struct jd_native_file {
    int fd;
    enum jitdis_arch arch;
    struct jd_mapping segments[MOST_SEGMENTS];
    size_t segment_count;
    uint64_t unwind_index; /* the address of .eh_frame_hdr, or 0 */
    struct jd_process *process;
    struct jd_resolver *resolver;
};

/* What is writable was relocated or changed when the file ran. */
static size_t read_memory(void *user, uint64_t address, void *out, size_t size)
{
    const struct jd_native_file *file = user;
    const struct jd_mapping *segment = jd_process_mapping_at(file->process, address);
    ssize_t got = segment && !segment->is_writable
                      ? pread(file->fd, out, JD_MIN(size, segment->end - address),
                              (off_t)(address - segment->start + segment->offset))
                      : 0;
    return got > 0 ? (size_t)got : 0;
}

static void read_segments(struct jd_native_file *file, const char *path, uint64_t inode)
{
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(file->fd, ELF_C_READ, NULL);
    GElf_Ehdr header;
    GElf_Phdr segment;
    if (gelf_getehdr(elf, &header))
        file->arch = jd_arch_from_elf(header.e_machine, header.e_ident[EI_DATA] == ELFDATA2MSB);
    uint64_t end = 0;
    for (int i = 0; file->segment_count < MOST_SEGMENTS && gelf_getphdr(elf, i, &segment); i++) {
        uint64_t start = segment.p_vaddr;
        if (segment.p_type == PT_GNU_EH_FRAME)
            file->unwind_index = start;
        if (segment.p_type != PT_LOAD || start < end || start + segment.p_memsz <= start)
            continue;
        /* The headers are read as a whole page, which may reach into the next segment's. */
        end = start + segment.p_memsz;
        if (file->segment_count)
            file->segments[0].end = JD_MIN(file->segments[0].end, start);
        file->segments[file->segment_count] =
            (struct jd_mapping){start,
                                file->segment_count ? end : JD_MAX(end, start + PAGE_SIZE),
                                segment.p_offset,
                                inode,
                                path,
                                .is_readable = true,
                                .is_writable = segment.p_flags & PF_W,
                                .is_executable = segment.p_flags & PF_X};
        file->segment_count++;
    }
    elf_end(elf);
}

static bool is_unchanged(const struct stat *status, uint64_t inode, uint64_t date)
{
    return S_ISREG(status->st_mode) && status->st_ino == inode &&
           (uint64_t)status->st_ctim.tv_sec * JD_SECOND + (uint64_t)status->st_ctim.tv_nsec <= date;
}

struct jd_native_file *jd_native_file_open(const char *path, uint64_t inode, uint64_t date)
{
    /* Opening a device can have effects, so the path is looked at first. */
    struct stat status;
    struct jd_native_file *file =
        *path == '/' && stat(path, &status) == 0 && is_unchanged(&status, inode, date)
            ? calloc(1, sizeof *file)
            : NULL;
    if (!file)
        return NULL;
    file->fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file->fd >= 0 && fstat(file->fd, &status) == 0 && is_unchanged(&status, inode, date))
        read_segments(file, path, inode);
    if (file->segment_count && file->arch &&
        jd_process_create((struct jd_memory){read_memory, file}, file->segments,
                          file->segment_count, NULL, &file->process) == JITDIS_OK &&
        jd_resolver_create(file->process, (struct jd_resolver_options){0}, NULL, &file->resolver) ==
            JITDIS_OK &&
        jd_resolver_begin_round(file->resolver))
        return file;
    jd_native_file_close(file);
    return NULL;
}

void jd_native_file_close(struct jd_native_file *file)
{
    if (!file)
        return;
    jd_resolver_destroy(file->resolver);
    jd_process_close(file->process);
    if (file->fd >= 0)
        close(file->fd);
    free(file);
}

uint64_t jd_native_file_address(const struct jd_native_file *file, uint64_t offset)
{
    for (size_t i = 0; i < file->segment_count; i++) {
        const struct jd_mapping *segment = &file->segments[i];
        if (segment->is_executable && offset - segment->offset < segment->end - segment->start)
            return segment->start + (offset - segment->offset);
    }
    return 0;
}

/* A signed word, added to `base`. */
static uint64_t read_relative(struct jd_native_file *file, uint64_t address, uint64_t base)
{
    int32_t word = 0;
    read_memory(file, address, &word, sizeof word);
    return base + (uint64_t)(int64_t)word;
}

/* A stripped file still has an unwind record for each function, and a sorted index of them. Only
 * the encodings that linkers write are read: four bytes for every number. */
static bool find_unwind_record(struct jd_native_file *file, uint64_t address,
                               struct jd_native_symbol *out)
{
    enum {
        COUNT_AT = 8,
        ROWS_AT = 12,
        ROW_SIZE = 8,
        START_IN_RECORD = 8,
    };
    static const uint8_t usual_encodings[] = {1, 0x1b, 0x03, 0x3b};
    uint8_t encodings[sizeof usual_encodings];
    uint64_t index = file->unwind_index, low = 0;
    if (read_memory(file, index, encodings, sizeof encodings) != sizeof encodings ||
        memcmp(encodings, usual_encodings, sizeof encodings) != 0)
        return false;
    for (uint64_t high = (uint32_t)read_relative(file, index + COUNT_AT, 0); low < high;) {
        uint64_t middle = low + (high - low) / 2;
        if (read_relative(file, index + ROWS_AT + middle * ROW_SIZE, index) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    if (!low)
        return false;
    uint64_t row = index + ROWS_AT + (low - 1) * ROW_SIZE;
    uint64_t field = read_relative(file, row + 4, index) + START_IN_RECORD;
    out->address = read_relative(file, row, index);
    out->size = read_relative(file, field + 4, 0);
    return read_relative(file, field, field) == out->address && address - out->address < out->size;
}

bool jd_native_file_function(struct jd_native_file *file, uint64_t address,
                             struct jd_native_symbol *out)
{
    *out = (struct jd_native_symbol){0};
    jd_process_symbol_at(file->process, address, out);
    return (out->size || find_unwind_record(file, address, out)) && out->size <= JD_MAX_METHOD_SIZE;
}

struct jitdis_method *jd_native_file_method(struct jd_native_file *file,
                                            const struct jd_native_symbol *function,
                                            const char *name)
{
    struct jitdis_method *method = jd_method_create(name, strlen(name), file->arch);
    uint8_t *code = method ? jd_arena_alloc(&method->arena, function->size) : NULL;
    if (code && read_memory(file, function->address, code, function->size) == function->size &&
        JD_PUSH(&method->arena, method->segments,
                (struct jd_segment){function->address, code, function->size, JD_SEGMENT_CODE}) &&
        jd_method_finish(method, NULL) == JITDIS_OK &&
        jd_resolve_given(file->resolver, method, NULL) == JITDIS_OK)
        return method;
    jitdis_method_destroy(method);
    return NULL;
}
