/* Finding the functions and names of an ELF file. */
#include <dwarf.h>

#include "base/cursor.h"
#include "base/hash.h"
#include "base/sort.h"
#include "read/demangle.h"
#include "read/object/elf_file.h"

struct jd_elf_table jd_elf_table(const struct jd_elf_file *file, size_t index)
{
    struct jd_elf_table table = {0};
    const struct jd_elf_section *section =
        index < file->section_count ? &file->sections[index] : NULL;
    if (!section ||
        (section->header.sh_type != SHT_SYMTAB && section->header.sh_type != SHT_DYNSYM))
        return table;
    table.symbols = elf_getdata(section->handle, NULL);
    table.strings = section->header.sh_link;
    return table;
}

bool jd_elf_entry(const struct jd_elf_file *file, const struct jd_elf_table *table, size_t index,
                  struct jd_elf_entry *entry)
{
    Elf32_Word extended;
    if (index > INT32_MAX || !gelf_getsymshndx(table->symbols, file->extended_indexes, (int)index,
                                               &entry->symbol, &extended))
        return false;
    size_t section = entry->symbol.st_shndx;
    if (section >= SHN_LORESERVE)
        section = section == SHN_XINDEX ? extended : 0;
    entry->section = section && section < file->section_count ? &file->sections[section] : NULL;
    entry->name = GELF_ST_TYPE(entry->symbol.st_info) == STT_SECTION && entry->section
                      ? entry->section->name
                      : elf_strptr(file->elf, table->strings, entry->symbol.st_name);
    if (!entry->name)
        entry->name = "";
    /* An object's values count from their section, though some JITs write addresses there. */
    const GElf_Shdr *header = entry->section ? &entry->section->header : NULL;
    if (header && file->header.e_type == ET_REL &&
        (entry->symbol.st_value <= header->sh_size ||
         entry->symbol.st_value - header->sh_addr > header->sh_size))
        entry->symbol.st_value += header->sh_addr;
    return true;
}

static bool is_mapping_symbol(const struct jd_elf_file *file, const char *name)
{
    if (name[0] != '$' || !name[1] || !strchr("atxd", name[1]))
        return false;
    return !name[2] || name[2] == '.' || file->header.e_machine == EM_RISCV;
}

uint64_t jd_elf_unit_after(const struct jd_elf_entry *entry, uint64_t unit)
{
    if (GELF_ST_TYPE(entry->symbol.st_info) != STT_FILE)
        return unit;
    unit = 0;
    for (const char *at = entry->name; *at; at++)
        unit = *at == '/' ? 0 : jd_hash_step(unit, (uint8_t)*at);
    return unit;
}

static void add_symbol(struct jd_elf_file *file, const struct jd_elf_entry *entry, uint64_t unit)
{
    unsigned type = GELF_ST_TYPE(entry->symbol.st_info);
    struct jd_section_symbol symbol = {entry->symbol.st_value,
                                       entry->symbol.st_size,
                                       entry->name,
                                       JD_MARKS_LABEL,
                                       false,
                                       GELF_ST_BIND(entry->symbol.st_info) == STB_LOCAL ? unit : 0};
    if (type == STT_FUNC || type == STT_GNU_IFUNC) {
        bool is_global = GELF_ST_BIND(entry->symbol.st_info) == STB_GLOBAL;
        symbol.role = is_global ? JD_MARKS_GLOBAL_FUNCTION : JD_MARKS_FUNCTION;
        symbol.is_thumb = file->header.e_machine == EM_ARM && symbol.address & 1;
        symbol.address -= symbol.is_thumb;
    } else if (is_mapping_symbol(file, entry->name)) {
        symbol.role = JD_MARKS_MAPPING;
    } else if (type == STT_OBJECT) {
        symbol.role = JD_MARKS_OBJECT;
    } else if (type != STT_NOTYPE ||
               (jd_elf_is_code(entry->section) && strncmp(entry->name, ".L", 2) == 0)) {
        return;
    }
    symbol.name = jd_demangle(&file->arena, symbol.name);
    JD_APPEND(&file->arena, entry->section->listed.symbols, symbol);
}

static void add_symbols(struct jd_elf_file *file, struct jd_elf_table table)
{
    struct jd_elf_entry batch[JD_NAMES_AHEAD];
    uint64_t unit = 0;
    for (size_t next = 1, count = JD_COUNT(batch); count == JD_COUNT(batch); next += count) {
        for (count = 0;
             count < JD_COUNT(batch) && jd_elf_entry(file, &table, next + count, &batch[count]);
             count++)
            __builtin_prefetch(batch[count].name);
        for (const struct jd_elf_entry *entry = batch; entry < batch + count; entry++) {
            unit = jd_elf_unit_after(entry, unit);
            if (entry->section && entry->section->header.sh_flags & SHF_ALLOC && *entry->name)
                add_symbol(file, entry, unit);
        }
    }
}

/* The unwind index lists every function's start, even in a stripped file. */
static void add_unwind_starts(struct jd_elf_file *file, const struct jd_elf_section *index)
{
    static const uint8_t usual_encoding[] = {1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
                                             DW_EH_PE_datarel | DW_EH_PE_sdata4};
    const Elf_Data *data = elf_rawdata(index->handle, NULL);
    if (!data || !data->d_buf)
        return;
    struct jd_cursor table = {.bytes = data->d_buf,
                              .size = data->d_size,
                              .big_endian = file->header.e_ident[EI_DATA] == ELFDATA2MSB};
    const uint8_t *header = jd_cursor_bytes(&table, 12);
    if (!header || memcmp(header, usual_encoding, sizeof usual_encoding) != 0)
        return;

    struct jd_elf_section *section = file->sections, *end = section + file->section_count;
    while (jd_cursor_left(&table) >= 8) {
        uint64_t start = index->header.sh_addr + (uint64_t)(int32_t)jd_cursor_u32(&table);
        jd_cursor_u32(&table);
        /* Both are in address order. */
        while (section < end && (!jd_elf_is_code(section) ||
                                 start >= section->header.sh_addr + section->header.sh_size))
            section++;
        if (section < end && start >= section->header.sh_addr)
            JD_APPEND(&file->arena, section->listed.symbols,
                      (struct jd_section_symbol){.address = start, .role = JD_MARKS_UNNAMED});
    }
}

/* ARM has an index of its own, with 31-bit distances. Like neighbours share one entry. */
static void add_arm_unwind_starts(struct jd_elf_file *file, const struct jd_elf_section *index)
{
    const Elf_Data *data = elf_rawdata(index->handle, NULL);
    for (size_t at = 0; data && data->d_buf && at + 8 <= data->d_size; at += 8) {
        uint64_t distance = jd_load((const uint8_t *)data->d_buf + at, 4, false) & 0x7ffffffe;
        uint64_t start = index->header.sh_addr + at + (uint64_t)jd_sign_extend(distance, 31);
        struct jd_elf_section *section = jd_elf_section_at(file, start);
        if (section && jd_elf_is_code(section))
            JD_APPEND(&file->arena, section->listed.symbols,
                      (struct jd_section_symbol){.address = start, .role = JD_MARKS_UNNAMED});
    }
}

struct jd_elf_section *jd_elf_section_at(const struct jd_elf_file *file, uint64_t address)
{
    for (size_t i = 0; i < JD_MIN(file->section_count, (size_t)JD_MOST_LINKED_SECTIONS); i++) {
        const GElf_Shdr *header = &file->sections[i].header;
        if ((header->sh_flags & (SHF_ALLOC | SHF_TLS)) == SHF_ALLOC &&
            address - header->sh_addr < header->sh_size)
            return &file->sections[i];
    }
    return NULL;
}

struct jd_elf_section *jd_elf_section_named(const struct jd_elf_file *file, const char *name)
{
    for (size_t i = 0; i < file->section_count; i++)
        if (strcmp(file->sections[i].name, name) == 0)
            return &file->sections[i];
    return NULL;
}

size_t jd_elf_best_table(struct jd_elf_file *file)
{
    size_t best_table = 0;
    for (size_t i = 1; i < file->section_count; i++) {
        const struct jd_elf_section *section = &file->sections[i];
        if (section->header.sh_type == SHT_SYMTAB ||
            (section->header.sh_type == SHT_DYNSYM && !best_table))
            best_table = i;
        if (section->header.sh_type == SHT_SYMTAB_SHNDX && file->section_count >= SHN_LORESERVE)
            file->extended_indexes = elf_getdata(section->handle, NULL);
    }
    return best_table;
}

void jd_elf_read_symbols(struct jd_elf_file *file)
{
    add_symbols(file, jd_elf_table(file, jd_elf_best_table(file)));

    const struct jd_elf_section *index = jd_elf_section_named(file, ".eh_frame_hdr");
    if (index)
        add_unwind_starts(file, index);
    if (file->header.e_type != ET_REL && (index = jd_elf_section_named(file, ".ARM.exidx")))
        add_arm_unwind_starts(file, index);
    for (size_t i = 0; i < file->section_count; i++)
        jd_section_sort_symbols(&file->arena, &file->sections[i].listed);
}
