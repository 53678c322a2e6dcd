/* Finding each function's table of exception handlers (its LSDA), and the types that it catches. */
#include <dwarf.h>

#include "base/cursor.h"
#include "base/sort.h"
#include "read/object/elf_image.h"

enum {
    FORMAT_MASK = 0x0f, /* of a DW_EH_PE encoding */
    APPLICATION_MASK = 0x70,
};

static uint64_t read_leb(struct jd_cursor *cursor, bool is_signed)
{
    uint64_t value = 0, byte = 0x80;
    unsigned shift = 0;
    for (; byte & 0x80 && shift < 63; shift += 7)
        value |= ((byte = jd_cursor_uint(cursor, 1)) & 0x7f) << shift;
    return is_signed ? (uint64_t)jd_sign_extend(value, shift) : value;
}

/* A linker has filled in the types, which lie before `end`. They become pointers again. */
static void add_types(const struct jd_elf_file *file, struct jd_image *image, uint64_t end,
                      size_t count, size_t size, unsigned encoding)
{
    for (uint64_t address = end - count * size; address < end; address += size) {
        uint8_t *bytes = jd_elf_image_bytes(image, address, size);
        uint64_t value = bytes ? jd_load(bytes, size, jd_elf_is_big_endian(file)) : 0;
        if (!value)
            continue;
        if ((encoding & APPLICATION_MASK) == DW_EH_PE_pcrel)
            value = address + (size == 4 ? (uint64_t)jd_sign_extend(value, 32) : value);
        memset(bytes, 0, size);
        JD_APPEND(&image->arena, image->pointers, (struct jd_pointer){address, {value}});
    }
}

/* A table has a header, call sites, actions and types. Returns its size, or 0. */
static uint64_t measure_table(const struct jd_elf_file *file, struct jd_image *image,
                              uint64_t address)
{
    const struct jd_area *area = jd_image_area(image, address);
    if (!area || !area->bytes)
        return 0;
    struct jd_cursor table = {area->bytes + (address - area->address),
                              area->size - (address - area->address)};
    if (jd_cursor_uint(&table, 1) != DW_EH_PE_omit)
        return 0;
    unsigned encoding = (unsigned)jd_cursor_uint(&table, 1);
    uint64_t end = encoding == DW_EH_PE_omit ? 0 : read_leb(&table, false);
    end += table.offset;
    jd_cursor_uint(&table, 1);
    jd_cursor_bytes(&table, read_leb(&table, false));
    if (table.overrun || encoding == DW_EH_PE_omit)
        return table.overrun ? 0 : table.offset;
    if (end > table.size || end < table.offset)
        return 0;

    unsigned format = encoding & FORMAT_MASK & ~(unsigned)DW_EH_PE_signed;
    size_t size = format == DW_EH_PE_udata4   ? 4
                  : format == DW_EH_PE_udata8 ? 8
                                              : jd_elf_word_size(file);
    size_t count = 0;
    while (!table.overrun && table.offset + 2 + count * size <= end) {
        int64_t type = (int64_t)read_leb(&table, true);
        read_leb(&table, true);
        if (type > 0 && (uint64_t)type <= end / size)
            count = JD_MAX(count, (size_t)type);
    }
    if (image->kind != JD_IMAGE_OBJECT)
        add_types(file, image, address + end, count, size, encoding);
    return end;
}

static uint64_t address_of(struct jd_referee referee)
{
    return referee.address + (uint64_t)referee.offset;
}

/* In an object's unwind entry, a relocation for the function precedes one for its table. ARM's
 * tables start with other matter, and go on until the next one. */
static void add_from_relocations(struct jd_elf_file *file, struct jd_image *image,
                                 const struct jd_elf_section *section, bool is_arm)
{
    uint64_t start = section->header.sh_addr + jd_elf_image_shift(file, section), function = 0;
    size_t first = image->handlers.count;
    for (size_t i = JD_LOWER_BOUND(image->pointers, start);
         i < image->pointers.count &&
         image->pointers.at[i].address - start < section->header.sh_size;
         i++) {
        uint64_t target = address_of(image->pointers.at[i].to);
        const struct jd_area *area = jd_image_area(image, target);
        /* RISC-V gives lengths by pairs of relocations, which are no distances from their place. */
        if (area && area->kind == JD_AREA_CODE && image->pointers.at[i].is_relative)
            function = target;
        if (!area || area->kind != JD_AREA_READ_ONLY || !function)
            continue;
        if (is_arm && image->handlers.count > first) {
            struct jd_handlers *last = &image->handlers.at[image->handlers.count - 1];
            last->size = JD_MIN(last->size, target - last->address);
        }
        JD_APPEND(&image->arena, image->handlers,
                  (struct jd_handlers){function, target,
                                       is_arm ? area->address + area->size - target
                                              : measure_table(file, image, target)});
        function = 0;
    }
}

/* Every toolchain gives a function's start as a 32-bit distance. Its table is the only data of the
 * entry's own, as a distance or an address. */
static void add_from_frames(struct jd_elf_file *file, struct jd_image *image,
                            const struct jd_elf_section *frames)
{
    const struct jd_elf_section *tables = jd_elf_section_named(file, ".gcc_except_table");
    const uint8_t *bytes = tables ? jd_elf_section_bytes(frames, 0, frames->header.sh_size) : NULL;
    struct jd_cursor all = {bytes, bytes ? frames->header.sh_size : 0, 0,
                            jd_elf_is_big_endian(file)};
    while (jd_cursor_left(&all)) {
        size_t size = jd_cursor_u32(&all);
        uint64_t start = frames->header.sh_addr + all.offset;
        struct jd_cursor entry = {jd_cursor_bytes(&all, size), size, 0, all.big_endian};
        if (!entry.bytes || !jd_cursor_u32(&entry))
            continue;
        uint64_t function = start + 4 + (uint64_t)(int32_t)jd_cursor_u32(&entry);
        jd_cursor_u32(&entry);
        size = jd_cursor_uint(&entry, 1);
        uint64_t place = start + entry.offset;
        uint64_t table = size == 4 || size == 8 ? jd_cursor_uint(&entry, size) : 0;
        if (table && table - tables->header.sh_addr >= tables->header.sh_size)
            table = place + (size == 4 ? (uint64_t)jd_sign_extend(table, 32) : table);
        if (table)
            JD_APPEND(&image->arena, image->handlers,
                      (struct jd_handlers){function, table, measure_table(file, image, table)});
    }
}

/* The second word of an entry leads to a table unless it is 1 or has its top bit set. */
static void add_from_arm_index(struct jd_image *image, const struct jd_elf_section *index)
{
    const uint8_t *entry;
    for (uint64_t at = 0; (entry = jd_elf_section_bytes(index, at, 8)); at += 8) {
        uint64_t distance = (uint64_t)jd_sign_extend(jd_load(entry, 4, false) & 0x7ffffffe, 31);
        uint64_t word = jd_load(entry + 4, 4, false), address = index->header.sh_addr + at;
        const uint8_t *table =
            word == 1 || word >> 31
                ? NULL
                : jd_elf_image_bytes(image, address + 4 + (uint64_t)jd_sign_extend(word, 31), 4);
        /* With its own top bit set, a table only says how to unwind. */
        if (table && !(table[3] & 0x80))
            JD_APPEND(&image->arena, image->handlers, (struct jd_handlers){address + distance});
    }
}

void jd_elf_add_handlers(struct jd_elf_file *file, struct jd_image *image)
{
    for (size_t i = 0; i < file->section_count; i++) {
        const struct jd_elf_section *section = &file->sections[i];
        bool is_arm = file->header.e_machine == EM_ARM && section->header.sh_type == SHT_ARM_EXIDX;
        if (!is_arm && strcmp(section->name, ".eh_frame") != 0)
            continue;
        if (image->kind == JD_IMAGE_OBJECT)
            add_from_relocations(file, image, section, is_arm);
        else if (is_arm)
            add_from_arm_index(image, section);
        else
            add_from_frames(file, image, section);
    }
}
