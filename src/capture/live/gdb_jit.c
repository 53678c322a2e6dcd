#include "capture/live/gdb_jit.h"

#include <gelf.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/os/temporary.h"
#include "capture/live/symbols.h"
#include "capture/memory.h"
#include "model/symbols.h"
#include "read/reader.h"

#define DESCRIPTOR "__jit_debug_descriptor"

enum {
    LARGEST_OBJECT = 64 << 20,
    MOST_OBJECTS = 1 << 20, /* a list that changes while it is read may seem to have no end */
};

/* As GDB's manual declares them, for a process with 64-bit addresses. */
struct descriptor {
    uint32_t version, action;
    uint64_t relevant_entry, first_entry;
};

struct entry {
    uint64_t next, previous, object, object_size;
};

extern const struct jd_format jd_elf_format;

static bool add_descriptor(void *user, const struct jd_native_symbol *symbol)
{
    struct jd_watched *watched = user;
    for (size_t i = 0; i < watched->descriptors.count; i++)
        if (watched->descriptors.at[i] == symbol->address)
            return true;
    if (strcmp(symbol->name, DESCRIPTOR) == 0)
        JD_APPEND(&watched->arena, watched->descriptors, symbol->address);
    return true;
}

/* Reading symbols is dear, so it waits until the process has generated some code. Each library
 * that holds a copy of LLVM has a list of its own. */
static void find_descriptors(struct jd_watched *watched)
{
    size_t count, file_count = 0;
    const struct jd_mapping *mappings = jd_process_mappings(watched->process, &count);
    for (size_t i = 0; i < count; i++)
        file_count += mappings[i].is_executable && mappings[i].inode && !mappings[i].is_shared;
    if (!watched->pages.all.count || file_count == watched->searched_files)
        return;
    watched->searched_files = file_count;
    jd_process_each_symbol(watched->process, "*", DESCRIPTOR, add_descriptor, watched);
}

/* Keeps only the notes: the bytes, and what they refer to, come from the process. */
static struct jitdis_method *strip_to_notes(struct jitdis_method *method)
{
    method->relocations.count = method->regions.count = method->entries.count = 0;
    method->has_own_symbols = false;
    jd_symbols_release(method->symbols);
    method->symbols = NULL;
    return method;
}

/* Returns how many functions it has found. */
static size_t read_functions_with_lines(struct jd_watched *watched, const char *bytes, size_t size)
{
    FILE *file = jd_open_temporary();
    void *state = calloc(1, jd_elf_format.state_size);
    size_t count = 0;
    if (state && file && fwrite(bytes, 1, size, file) == size && fseek(file, 0, SEEK_SET) == 0) {
        struct jd_reading reading = {.input = {.name = "", .fd = dup(fileno(file))},
                                     .options = &(struct jitdis_open_options){0}};
        struct jitdis_error error;
        enum jitdis_status status = jd_elf_format.open(state, &reading, &error);
        while (status == JITDIS_OK) {
            struct jitdis_method *method = NULL;
            status = jd_elf_format.next(state, &reading, &error, &method);
            if (status != JITDIS_OK || !method || !method->segments.count) {
                jitdis_method_destroy(method);
                break;
            }
            count++;
            jd_add_waiting_symbol(watched, jitdis_method_address(method),
                                  jitdis_method_size(method), method->name, strlen(method->name),
                                  strip_to_notes(method));
        }
        jd_elf_format.close(state);
        jd_input_deinit(&reading.input);
    }
    if (file)
        (void)fclose(file);
    free(state);
    return count;
}

/* For an object whose sections hold no code, as PHP's and LuaJIT's. */
static void read_bare_symbols(struct jd_watched *watched, char *bytes, size_t size)
{
    elf_version(EV_CURRENT);
    Elf *elf = elf_memory(bytes, size);
    GElf_Ehdr file;
    GElf_Shdr header, home;
    for (Elf_Scn *section = NULL;
         gelf_getehdr(elf, &file) && (section = elf_nextscn(elf, section));) {
        Elf_Data *table = gelf_getshdr(section, &header) && header.sh_type == SHT_SYMTAB
                              ? elf_getdata(section, NULL)
                              : NULL;
        GElf_Sym symbol;
        for (int i = 1; table && gelf_getsym(table, i, &symbol); i++) {
            const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
            if (!name || GELF_ST_TYPE(symbol.st_info) != STT_FUNC ||
                !gelf_getshdr(elf_getscn(elf, symbol.st_shndx), &home))
                continue;
            uint64_t address = symbol.st_value + (file.e_type == ET_REL ? home.sh_addr : 0);
            jd_add_waiting_symbol(watched, address, symbol.st_size, name, strlen(name), NULL);
        }
    }
    elf_end(elf);
}

static void read_object(struct jd_watched *watched, const struct entry *entry)
{
    size_t size = entry->object_size;
    char *bytes = size <= LARGEST_OBJECT ? malloc(size) : NULL;
    if (bytes && jd_process_read(watched->process, entry->object, bytes, size) == size &&
        !read_functions_with_lines(watched, bytes, size))
        read_bare_symbols(watched, bytes, size);
    free(bytes);
}

void jd_read_gdb_objects(struct jd_watched *watched)
{
    find_descriptors(watched);
    for (size_t i = 0; i < watched->descriptors.count; i++) {
        struct descriptor list;
        if (jd_process_read(watched->process, watched->descriptors.at[i], &list, sizeof list) !=
                sizeof list ||
            list.version != 1)
            continue;
        struct entry entry = {.next = list.first_entry};
        for (size_t count = 0; entry.next && count < MOST_OBJECTS; count++) {
            if (jd_process_read(watched->process, entry.next, &entry, sizeof entry) != sizeof entry)
                break;
            /* Memory is reused, so an object that the last look did not find is a new one. */
            uint64_t key = jd_hash_step(entry.object, entry.object_size);
            uint64_t last_found = jd_number_map_get(&watched->objects, key);
            if (last_found == watched->look_count)
                break;
            jd_number_map_set(&watched->objects, &watched->arena, key, watched->look_count);
            if (!last_found || last_found + 1 < watched->look_count)
                read_object(watched, &entry);
        }
    }
}
