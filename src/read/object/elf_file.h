/* What the parts of the ELF reader share. */
#ifndef JD_READ_OBJECT_ELF_FILE_H
#define JD_READ_OBJECT_ELF_FILE_H

#include <gelf.h>

#include "read/object/loaded.h"
#include "read/object/section.h"

struct jd_elf_section {
    Elf_Scn *handle; /* NULL for a segment that stands in for lost section headers */
    GElf_Shdr header;
    const char *name;
    struct jd_section listed; /* its name and place are filled in once it is cut */
};

struct jd_elf_lines;

struct jd_elf_file {
    struct jd_arena arena;
    int fd;
    uint64_t start, size; /* in `fd`, which may be an archive */
    Elf *elf;
    GElf_Ehdr header;
    struct jd_elf_section *sections; /* by ELF's index */
    size_t section_count;
    Elf_Data *extended_indexes; /* of the symbols' sections, where there are very many */
    struct jd_elf_lines *lines;
    const struct jd_loaded_object *loaded; /* NULL unless the code is read from a process */
};

static inline bool jd_elf_is_code(const struct jd_elf_section *section)
{
    return section->header.sh_flags & SHF_EXECINSTR && section->header.sh_type != SHT_NOBITS;
}

/* Each gives NULL if there is none. Only a linked file can be searched by address. */
struct jd_elf_section *jd_elf_section_at(const struct jd_elf_file *file, uint64_t address);
struct jd_elf_section *jd_elf_section_named(const struct jd_elf_file *file, const char *name);

/* A symbol table's entry, with the section that it lies in (NULL if none). */
struct jd_elf_entry {
    GElf_Sym symbol;  /* its value is an address, also in an object whose sections have one */
    const char *name; /* as stored; a section symbol has its section's */
    struct jd_elf_section *section;
};

struct jd_elf_table {
    Elf_Data *symbols;
    size_t strings;
};

/* The symbol table in section `index`; empty if that is no such thing. */
struct jd_elf_table jd_elf_table(const struct jd_elf_file *file, size_t index);
bool jd_elf_entry(const struct jd_elf_file *file, const struct jd_elf_table *table, size_t index,
                  struct jd_elf_entry *entry);

/* The full symbol table, or else the loader's, or 0. */
size_t jd_elf_best_table(struct jd_elf_file *file);
/* Local symbols follow one that names their source file. `unit` is a hash of the last such name. */
uint64_t jd_elf_unit_after(const struct jd_elf_entry *entry, uint64_t unit);

/* NULL unless the section has all of these bytes. */
const uint8_t *jd_elf_section_bytes(const struct jd_elf_section *section, uint64_t offset,
                                    uint64_t size);
/* An entry of a section of relocations, whose `data` is given. False past its end. */
bool jd_elf_relocation(const struct jd_elf_section *list, Elf_Data *data, size_t index,
                       GElf_Rela *relocation);
/* Of an object's relocation in `section`: from the entry, or else from the field. */
int64_t jd_elf_addend(const struct jd_elf_file *file, const struct jd_elf_section *section,
                      const GElf_Rela *relocation, bool has_addend);
/* What a type of relocation means: a distance from the end of an x86 instruction, or a word of data
 * that is a distance. */
bool jd_elf_counts_from_end(unsigned machine, uint64_t type);
bool jd_elf_is_distance(unsigned machine, uint64_t type);

struct jd_elf_plt {
    struct jd_elf_section *section; /* NULL if its layout is not known */
    uint64_t first, entry_size;
};

bool jd_elf_is_for_plt(const struct jd_elf_section *list);
struct jd_elf_plt jd_elf_find_plt(const struct jd_elf_file *file, size_t slot_count);

/* These fill in the sections, in this order. Memory failures show in the file's arena. */
void jd_elf_read_symbols(struct jd_elf_file *file);
void jd_elf_read_relocations(struct jd_elf_file *file);

/* NULL if the file has no usable line table. */
struct jd_elf_lines *jd_elf_lines_open(struct jd_elf_file *file);
void jd_elf_lines_close(struct jd_elf_lines *lines);
void jd_elf_add_lines(struct jd_elf_file *file, const struct jd_elf_section *section,
                      struct jitdis_method *method);

#endif
