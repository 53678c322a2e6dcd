#include "capture/memory_files.h"

#include <fnmatch.h>
#include <gelf.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/sort.h"
#include "runtime/live.h"

enum {
    PAGE_SIZE = 4096
};

struct file_symbol {
    uint64_t address; /* in the process */
    const char *name;
    uint32_t size;
    uint8_t binding, type;
    bool has_namesakes;
};

struct jd_mapped_file {
    uint64_t start, end; /* in the process. `end` equals `start` if it is no ELF file. */
    uint64_t base, inode;
    const char *path, *name;
    size_t header_size; /* of the read-only bytes at `start`, which hold the build's ID */
    bool has_read_symbols, has_marked_namesakes;
    JD_VEC(struct file_symbol) symbols; /* sorted */
};

/* The program headers in memory say where the file ends, with its zero-filled data. */
static void read_extent(const struct jd_process *process, const struct jd_mapping *mapping,
                        struct jd_mapped_file *file)
{
    uint8_t page[PAGE_SIZE];
    Elf64_Ehdr header;
    if (jd_process_read(process, mapping->start, page, sizeof page) != sizeof page)
        return;
    memcpy(&header, page, sizeof header);
    if (memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64 ||
        header.e_phoff > sizeof page ||
        header.e_phnum > (sizeof page - header.e_phoff) / sizeof(Elf64_Phdr))
        return;
    for (size_t i = 0; i < header.e_phnum; i++) {
        Elf64_Phdr segment;
        memcpy(&segment, page + header.e_phoff + i * sizeof segment, sizeof segment);
        if (segment.p_type != PT_LOAD)
            continue;
        if (!file->header_size) {
            file->base = mapping->start - (segment.p_vaddr - segment.p_offset);
            file->header_size = segment.p_flags & PF_W
                                    ? sizeof header
                                    : JD_MAX(JD_MIN(segment.p_filesz, sizeof page), sizeof header);
        }
        /* A file that is only mapped as data lacks the other segments, or has them elsewhere. */
        uint64_t address = file->base + segment.p_vaddr;
        const struct jd_mapping *holder = jd_process_mapping_at(process, address);
        if (!holder ||
            (holder->inode == mapping->inode &&
             address - holder->start + holder->offset != segment.p_offset && segment.p_filesz)) {
            file->end = file->start;
            return;
        }
        file->end = JD_MAX(file->end, address + segment.p_memsz);
    }
}

static struct jd_mapped_file *file_of(struct jd_process *process, const struct jd_mapping *mapping)
{
    struct jd_mapped_files *files = jd_process_files(process);
    struct jd_mapped_file *file = NULL;
    for (size_t i = 0; !file && i < files->known.count; i++)
        if (files->known.at[i]->start == mapping->start &&
            files->known.at[i]->inode == mapping->inode)
            file = files->known.at[i];
    if (!file) {
        file = jd_arena_alloc(&files->arena, sizeof *file);
        const char *path = jd_arena_string(&files->arena, mapping->path);
        if (!file || !path || !JD_PUSH(&files->arena, files->known, file))
            return NULL;
        *file = (struct jd_mapped_file){.start = mapping->start,
                                        .end = mapping->start,
                                        .inode = mapping->inode,
                                        .path = path,
                                        .name = strrchr(path, '/') + 1};
    }
    /* The loader may have been halfway through the file when it was last looked at. */
    if (file->end == file->start) {
        file->header_size = 0;
        read_extent(process, mapping, file);
    }
    return file;
}

static struct jd_mapped_files *current_files(struct jd_process *process)
{
    struct jd_mapped_files *files = jd_process_files(process);
    if (files->is_current)
        return files;
    size_t count;
    const struct jd_mapping *mappings = jd_process_mappings(process, &count);
    files->mapped.count = 0;
    for (const struct jd_mapping *mapping = mappings; mapping < mappings + count; mapping++) {
        if (mapping->offset || !mapping->is_readable || mapping->is_shared ||
            *mapping->path != '/' || strncmp(mapping->path, "/dev/", 5) == 0 ||
            (files->mapped.count &&
             mapping->start < files->mapped.at[files->mapped.count - 1]->end))
            continue;
        struct jd_mapped_file *file = file_of(process, mapping);
        if (file && file->end > file->start)
            JD_APPEND(&files->arena, files->mapped, file);
    }
    files->is_current = true;
    return files;
}

static bool is_what_is_mapped(const struct jd_process *process, const struct jd_mapped_file *file,
                              int fd)
{
    uint8_t on_disk[PAGE_SIZE], in_memory[PAGE_SIZE];
    return pread(fd, on_disk, file->header_size, 0) == (ssize_t)file->header_size &&
           jd_process_read(process, file->start, in_memory, file->header_size) ==
               file->header_size &&
           memcmp(on_disk, in_memory, file->header_size) == 0;
}

static void read_table(struct jd_arena *arena, struct jd_mapped_file *file, Elf *elf,
                       Elf_Scn *section, const GElf_Shdr *header)
{
    Elf_Data *table = elf_getdata(section, NULL);
    Elf_Data *strings = elf_getdata(elf_getscn(elf, header->sh_link), NULL);
    const char *names =
        strings && strings->d_buf ? jd_arena_copy(arena, strings->d_buf, strings->d_size) : NULL;
    if (!table || !names || !JD_RESERVE(arena, file->symbols, table->d_size / sizeof(Elf64_Sym)))
        return;
    GElf_Sym symbol;
    for (int i = 1; gelf_getsym(table, i, &symbol); i++) {
        uint8_t type = GELF_ST_TYPE(symbol.st_info);
        bool is_named = symbol.st_name < strings->d_size && names[symbol.st_name] &&
                        names[symbol.st_name] != '$';
        if (is_named && symbol.st_shndx != SHN_UNDEF && symbol.st_shndx != SHN_ABS &&
            (type <= STT_FUNC || type == STT_GNU_IFUNC))
            JD_APPEND(arena, file->symbols,
                      (struct file_symbol){file->base + symbol.st_value, names + symbol.st_name,
                                           (uint32_t)JD_MIN(symbol.st_size, UINT32_MAX),
                                           GELF_ST_BIND(symbol.st_info), type});
    }
}

static void read_symbols(struct jd_process *process, struct jd_mapped_file *file)
{
    if (file->has_read_symbols)
        return;
    file->has_read_symbols = true;
    int fd = jd_process_open_file(process, file->path);
    if (fd < 0)
        return;
    elf_version(EV_CURRENT);
    /* Not mapped, since someone may cut the file short while we read it. */
    Elf *elf = is_what_is_mapped(process, file, fd) ? elf_begin(fd, ELF_C_READ, NULL) : NULL;
    Elf_Scn *best = NULL;
    GElf_Shdr header, best_header;
    /* .symtab has all that .dynsym has. */
    for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));) {
        if (gelf_getshdr(section, &header) &&
            (header.sh_type == SHT_SYMTAB || (header.sh_type == SHT_DYNSYM && !best))) {
            best = section;
            best_header = header;
        }
    }
    if (best)
        read_table(&jd_process_files(process)->arena, file, elf, best, &best_header);
    elf_end(elf);
    close(fd);

    struct jd_arena scratch = {0};
    JD_SORT(&scratch, file->symbols);
    if (scratch.failed)
        file->symbols.count = 0;
    jd_arena_deinit(&scratch);
}

static void mark_namesakes(struct jd_mapped_file *file)
{
    size_t room = 2 * file->symbols.count + 1;
    uint32_t *seen = file->has_marked_namesakes ? NULL : calloc(room, sizeof *seen);
    for (size_t i = 0; seen && i < file->symbols.count; i++) {
        struct file_symbol *symbol = &file->symbols.at[i];
        size_t at = jd_hash_text(symbol->name, 0) % room;
        while (seen[at] && strcmp(file->symbols.at[seen[at] - 1].name, symbol->name) != 0)
            at = (at + 1) % room;
        if (!seen[at])
            seen[at] = (uint32_t)i + 1;
        else if (file->symbols.at[seen[at] - 1].address != symbol->address)
            file->symbols.at[seen[at] - 1].has_namesakes = symbol->has_namesakes = true;
    }
    file->has_marked_namesakes |= seen != NULL;
    free(seen);
}

static struct jd_native_symbol describe(const struct jd_mapped_file *file,
                                        const struct file_symbol *symbol)
{
    struct jd_native_symbol native = {.library = file->name, .library_base = file->base};
    if (symbol) {
        native.name = symbol->name;
        native.address = symbol->address;
        native.size = symbol->size;
        native.is_local = symbol->binding == STB_LOCAL;
        native.has_namesakes = symbol->has_namesakes;
        native.is_picker = symbol->type == STT_GNU_IFUNC;
    }
    return native;
}

/* Of several names for one address, the one that people know: "malloc", not "__libc_malloc". */
static bool is_better_name(const struct file_symbol *one, const struct file_symbol *other)
{
    /* The others may be labels, or stand for a whole table that starts with this. */
    if ((one->type == STT_FUNC) != (other->type == STT_FUNC) && one->type != STT_GNU_IFUNC &&
        other->type != STT_GNU_IFUNC)
        return one->type == STT_FUNC;
    if ((one->binding == STB_LOCAL) != (other->binding == STB_LOCAL))
        return other->binding == STB_LOCAL;
    size_t size = strlen(one->name), other_size = strlen(other->name);
    return size != other_size ? size < other_size : strcmp(one->name, other->name) < 0;
}

bool jd_process_symbol_at(struct jd_process *process, uint64_t address,
                          struct jd_native_symbol *out)
{
    struct jd_mapped_files *files = current_files(process);
    struct jd_mapped_file *file = NULL;
    for (size_t i = 0; i < files->mapped.count && files->mapped.at[i]->start <= address; i++)
        file = files->mapped.at[i];
    if (!file || address >= file->end)
        return false;
    read_symbols(process, file);

    const struct file_symbol *best = NULL, *all = file->symbols.at;
    size_t after = JD_LOWER_BOUND(file->symbols, address + 1);
    for (size_t i = after; i > 0 && all[i - 1].address == all[after - 1].address; i--) {
        const struct file_symbol *symbol = &all[i - 1];
        if (address - symbol->address < JD_MAX(symbol->size, 1) &&
            (!best || is_better_name(symbol, best)))
            best = symbol;
    }
    if (best && best->binding == STB_LOCAL)
        mark_namesakes(file);
    *out = describe(file, best);
    return true;
}

void jd_process_each_symbol(struct jd_process *process, const char *library, const char *prefix,
                            bool (*visit)(void *user, const struct jd_native_symbol *symbol),
                            void *user)
{
    struct jd_mapped_files *files = current_files(process);
    size_t prefix_size = strlen(prefix);
    for (size_t i = 0; i < files->mapped.count; i++) {
        struct jd_mapped_file *file = files->mapped.at[i];
        if (fnmatch(library, file->name, 0) != 0)
            continue;
        read_symbols(process, file);
        for (size_t k = 0; k < file->symbols.count; k++) {
            if (strncmp(file->symbols.at[k].name, prefix, prefix_size) != 0)
                continue;
            struct jd_native_symbol symbol = describe(file, &file->symbols.at[k]);
            if (!visit(user, &symbol))
                return;
        }
    }
}

struct search {
    const char *name;
    uint64_t address;
};

static bool take_if_same(void *user, const struct jd_native_symbol *symbol)
{
    struct search *search = user;
    if (strcmp(symbol->name, search->name) == 0)
        search->address = symbol->address;
    return !search->address;
}

uint64_t jd_process_find_symbol(struct jd_process *process, const char *library, const char *name)
{
    struct search search = {name, 0};
    jd_process_each_symbol(process, library, name, take_if_same, &search);
    return search.address;
}
