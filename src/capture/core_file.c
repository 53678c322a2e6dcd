#include "capture/core_file.h"

#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/arch.h"

/* Offsets in the notes of a 64-bit process, which are the same on both CPUs. */
enum {
    STATUS_SIGNAL = 12,
    STATUS_REGISTERS = 112,
    SIGNAL_CODE = 8,
    SIGNAL_ADDRESS = 16,
    SIGNAL_INFO_SIZE = 24,
    FIRST_PAGE = 4096,
};

struct jd_core_load {
    uint64_t start, end;
    uint64_t offset, stored_size; /* the kernel leaves out what a file holds unchanged */
    uint32_t flags;
};

struct jd_core_origin {
    uint64_t start, end, offset;
    const char *path;
    uint64_t header; /* the address of the file's first page; 0 if that is not mapped */
};

static const char *const x86_64_registers[] = {
    "r15", "r14", "r13", "r12", "rbp", "rbx",      "r11", "r10", "r9",     "r8",
    "rax", "rcx", "rdx", "rsi", "rdi", "orig_rax", "rip", "cs",  "eflags", "rsp",
};

static const char *const aarch64_last_registers[] = {"sp", "pc", "pstate"};

static const char *signal_name(struct jd_arena *arena, uint64_t number, uint64_t code)
{
    static const struct {
        const char *name, *codes[3];
    } signals[] = {
        [3] = {"SIGQUIT"},
        [4] = {"SIGILL", {NULL, "ILL_ILLOPC", "ILL_ILLOPN"}},
        [5] = {"SIGTRAP"},
        [6] = {"SIGABRT"},
        [7] = {"SIGBUS", {NULL, "BUS_ADRALN", "BUS_ADRERR"}},
        [8] = {"SIGFPE", {NULL, "FPE_INTDIV", "FPE_INTOVF"}},
        [11] = {"SIGSEGV", {NULL, "SEGV_MAPERR", "SEGV_ACCERR"}},
        [19] = {"stopped"}, /* by the debugger that wrote the file */
        [0] = {"stopped"},
    };
    if (number >= JD_COUNT(signals) || !signals[number].name)
        return jd_arena_printf(arena, "signal %u", (unsigned)number);
    const char *detail = code < JD_COUNT(signals->codes) ? signals[number].codes[code] : NULL;
    return detail ? jd_arena_printf(arena, "%s (%s)", signals[number].name, detail)
                  : signals[number].name;
}

static void read_thread(struct jd_core_file *core, const uint8_t *note, size_t size)
{
    enum {
        NUMBERED = 31
    };
    bool is_x86 = core->arch == JITDIS_ARCH_X86_64;
    size_t count =
        is_x86 ? JD_COUNT(x86_64_registers) : NUMBERED + JD_COUNT(aarch64_last_registers);
    if (size < STATUS_REGISTERS + 8 * count)
        return;
    core->has_thread = true;
    core->crash.signal = signal_name(&core->arena, jd_load(note + STATUS_SIGNAL, 2, false), 0);
    for (size_t i = 0; i < count; i++) {
        const char *name = is_x86         ? x86_64_registers[i]
                           : i < NUMBERED ? jd_arena_printf(&core->arena, "x%zu", i)
                                          : aarch64_last_registers[i - NUMBERED];
        uint64_t value = jd_load(note + STATUS_REGISTERS + 8 * i, 8, false);
        if (!name)
            return;
        JD_APPEND(&core->arena, core->crash.registers, (struct jd_register_value){name, value});
        if (strcmp(name, is_x86 ? "rip" : "pc") == 0)
            core->crash.pc = value;
    }
}

static void read_signal(struct jd_core_file *core, const uint8_t *note)
{
    enum {
        SENT_BY_KERNEL = 0x80 /* with no address, as for a general protection fault */
    };
    uint64_t number = jd_load(note, 4, false), code = jd_load(note + SIGNAL_CODE, 4, false);
    core->crash.signal = signal_name(&core->arena, number, code);
    core->crash.has_fault_address = (number == 7 || number == 11) && code && code < SENT_BY_KERNEL;
    core->crash.fault_address = jd_load(note + SIGNAL_ADDRESS, 8, false);
}

/* A count, the size of a page, three numbers for each mapping, and then the paths. */
static void read_origins(struct jd_core_file *core, const uint8_t *note, size_t size)
{
    enum {
        HEAD = 16,
        ROW = 24
    };
    uint64_t count = size < HEAD ? 0 : jd_load(note, 8, false);
    if (!count || count > (size - HEAD) / ROW)
        return;
    size_t at = HEAD + count * ROW;
    const char *paths = jd_arena_copy(&core->arena, note + at, size - at), *path = paths;
    struct jd_core_origin last = {.path = ""};
    for (const uint8_t *row = note + HEAD; paths && count-- && path < paths + (size - at);
         row += ROW) {
        struct jd_core_origin origin = {jd_load(row, 8, false), jd_load(row + 8, 8, false),
                                        jd_load(row + 16, 8, false) * jd_load(note + 8, 8, false),
                                        path};
        path += strlen(path) + 1;
        origin.header = strcmp(last.path, origin.path) == 0 && last.header ? last.header
                        : origin.offset                                    ? 0
                                                                           : origin.start;
        if (origin.start >= last.end && origin.start < origin.end)
            JD_APPEND(&core->arena, core->origins, last = origin);
    }
}

/* The thread that took the signal comes first. */
static void read_notes(struct jd_core_file *core, Elf *elf, const GElf_Phdr *header)
{
    Elf_Data *data =
        elf_getdata_rawchunk(elf, (int64_t)header->p_offset, header->p_filesz, ELF_T_NHDR);
    GElf_Nhdr note;
    size_t name, start, threads = 0;
    for (size_t at = 0; data && (at = gelf_getnote(data, at, &note, &name, &start));) {
        const uint8_t *content = (const uint8_t *)data->d_buf + start;
        threads += note.n_type == NT_PRSTATUS;
        if (note.n_type == NT_PRSTATUS && !core->has_thread)
            read_thread(core, content, note.n_descsz);
        else if (note.n_type == NT_SIGINFO && threads == 1 && note.n_descsz >= SIGNAL_INFO_SIZE)
            read_signal(core, content);
        else if (note.n_type == NT_FILE && !core->origins.count)
            read_origins(core, content, note.n_descsz);
    }
}

static size_t read_at(int fd, uint64_t offset, void *out, size_t size)
{
    ssize_t count = offset <= INT64_MAX ? pread(fd, out, size, (off_t)offset) : 0;
    return count > 0 ? (size_t)count : 0;
}

/* For bsearch over anything that starts with a start and an end. */
static int compare_with_range(const void *address, const void *item)
{
    const uint64_t *range = item, *key = address;
    return *key < range[0] ? -1 : *key >= range[1];
}

static const struct jd_core_load *load_at(const struct jd_core_file *core, uint64_t address)
{
    return core->loads.count ? bsearch(&address, core->loads.at, core->loads.count,
                                       sizeof *core->loads.at, compare_with_range)
                             : NULL;
}

static size_t read_stored(const struct jd_core_file *core, uint64_t address, void *out, size_t size)
{
    const struct jd_core_load *load = load_at(core, address);
    uint64_t offset = load ? address - load->start : 0;
    if (!load || offset >= load->stored_size)
        return 0;
    return read_at(core->fd, load->offset + offset, out, JD_MIN(size, load->stored_size - offset));
}

/* A file on this machine stands in only if it starts as the process's did. That page, which a core
 * file keeps for each ELF file, has the build id. Returns a descriptor, or -1. */
static int open_origin(const struct jd_core_file *core, const struct jd_core_origin *origin)
{
    char kept[FIRST_PAGE], found[FIRST_PAGE];
    struct stat status;
    if (!origin->header || read_stored(core, origin->header, kept, sizeof kept) != sizeof kept ||
        memcmp(kept, ELFMAG, SELFMAG) != 0 || stat(origin->path, &status) != 0 ||
        !S_ISREG(status.st_mode))
        return -1;
    int fd = open(origin->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    size_t size = fd < 0 ? 0 : read_at(fd, 0, found, sizeof found);
    if (size >= sizeof(Elf64_Ehdr) && memcmp(kept, found, size) == 0)
        return fd;
    if (fd >= 0)
        close(fd);
    return -1;
}

static size_t read_origin(const struct jd_core_file *core, uint64_t address, void *out, size_t size)
{
    const struct jd_core_origin *origin =
        core->origins.count ? bsearch(&address, core->origins.at, core->origins.count,
                                      sizeof *origin, compare_with_range)
                            : NULL;
    const struct jd_core_load *load = load_at(core, address);
    /* What the core file should hold, but lacks because it is cut off, may have been changed. */
    bool was_stored = load && address - load->start < load->stored_size;
    int fd = origin && !was_stored ? open_origin(core, origin) : -1;
    if (fd < 0)
        return 0;
    size = read_at(fd, origin->offset + (address - origin->start), out,
                   JD_MIN(size, origin->end - address));
    close(fd);
    return size;
}

static size_t read_memory(void *user, uint64_t address, void *out, size_t size)
{
    size_t done = 0;
    for (size_t step = 1; step && done < size; done += step) {
        step = read_stored(user, address + done, (char *)out + done, size - done);
        step = step ? step : read_origin(user, address + done, (char *)out + done, size - done);
    }
    return done;
}

/* Joins the two lists. gdb writes no segment at all for code that a file holds. */
static enum jitdis_status make_process(struct jd_core_file *core, struct jitdis_error *error)
{
    JD_VEC(struct jd_mapping) mappings = {0};
    uint64_t end = 0;
    for (size_t l = 0, o = 0; l < core->loads.count || o < core->origins.count;) {
        uint64_t load_start = l < core->loads.count ? core->loads.at[l].start : UINT64_MAX;
        uint64_t origin_start = o < core->origins.count ? core->origins.at[o].start : UINT64_MAX;
        struct jd_mapping mapping = {.path = "", .is_readable = true, .is_executable = true};
        if (origin_start <= load_start) {
            const struct jd_core_origin *origin = &core->origins.at[o++];
            mapping.start = origin->start;
            mapping.end = origin->end;
            mapping.offset = origin->offset;
            mapping.path = origin->path;
            mapping.inode = origin->header; /* it only has to tell the files apart */
        }
        if (load_start <= origin_start) {
            const struct jd_core_load *load = &core->loads.at[l++];
            mapping.start = load->start;
            mapping.end = load->end;
            mapping.is_writable = load->flags & PF_W;
            mapping.is_executable = load->flags & PF_X;
        }
        if (mapping.start >= end && JD_PUSH(&core->arena, mappings, mapping))
            end = mapping.end;
    }
    return core->arena.failed
               ? jd_no_memory(error)
               : jd_process_create((struct jd_memory){read_memory, core}, mappings.at,
                                   mappings.count, error, &core->process);
}

static void read_segments(struct jd_core_file *core, Elf *elf)
{
    size_t count = 0;
    GElf_Phdr header;
    uint64_t end = 0;
    elf_getphdrnum(elf, &count);
    for (int i = 0; (size_t)i < count && i < INT32_MAX && gelf_getphdr(elf, i, &header); i++) {
        if (header.p_type == PT_NOTE && !core->has_thread)
            read_notes(core, elf, &header);
        if (header.p_type != PT_LOAD || header.p_vaddr < end ||
            header.p_vaddr + header.p_memsz <= header.p_vaddr)
            continue;
        end = header.p_vaddr + header.p_memsz;
        JD_APPEND(&core->arena, core->loads,
                  (struct jd_core_load){header.p_vaddr, end, header.p_offset,
                                        JD_MIN(header.p_filesz, header.p_memsz), header.p_flags});
    }
}

enum jitdis_status jd_core_file_read(struct jd_core_file *core, int fd, const char *name,
                                     struct jitdis_error *error)
{
    core->fd = fd;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    GElf_Ehdr header;
    bool has_header = elf && gelf_getehdr(elf, &header);
    if (has_header && header.e_ident[EI_CLASS] == ELFCLASS64)
        core->arch = jd_arch_from_elf(header.e_machine, false);
    bool is_known = core->arch == JITDIS_ARCH_X86_64 || core->arch == JITDIS_ARCH_AARCH64;
    if (is_known)
        read_segments(core, elf);
    elf_end(elf);
    if (has_header && !is_known)
        return jd_fail(error, JITDIS_UNSUPPORTED,
                       "%s: of core files, jitdis reads only those of x86-64 and AArch64", name);
    if (!core->has_thread)
        return jd_fail(
            error, JITDIS_BAD_INPUT,
            "%s: this core file has no thread's registers; it is cut off, or not Linux's", name);
    return make_process(core, error);
}

void jd_core_file_deinit(struct jd_core_file *core)
{
    jd_process_close(core->process);
    jd_arena_deinit(&core->arena);
}
