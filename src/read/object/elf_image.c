/* The areas and the symbols of an ELF file's image. */
#include "read/object/elf_image.h"

#include <unistd.h>

#include "base/sort.h"

enum {
    TOC_BIAS = 0x8000,
};

uint64_t jd_elf_image_shift(const struct jd_elf_file *file, const struct jd_elf_section *section)
{
    return file->header.e_type != ET_REL
               ? 0
               : ((uint64_t)(section - file->sections + 1) << JD_SECTION_BITS) -
                     section->header.sh_addr;
}

uint8_t *jd_elf_image_bytes(const struct jd_image *image, uint64_t address, size_t size)
{
    const struct jd_area *area = jd_image_area(image, address);
    return area && area->bytes && size <= area->size - (address - area->address)
               ? area->bytes + (address - area->address)
               : NULL;
}

static enum jd_area_kind kind_of(const struct jd_elf_section *section)
{
    /* Only the loader writes to these. */
    static const char *const relocated[] = {".data.rel.ro", ".ldata.rel.ro", ".got",      ".toc",
                                            ".plt",         ".gcc_except",   ".ctors",    ".dtors",
                                            ".init_array",  ".fini_array",   ".branch_lt"};
    if (jd_elf_is_code(section))
        return JD_AREA_CODE;
    for (size_t i = 0; i < JD_COUNT(relocated); i++)
        if (strncmp(section->name, relocated[i], strlen(relocated[i])) == 0)
            return JD_AREA_READ_ONLY;
    bool is_constant = section->header.sh_type == SHT_PROGBITS &&
                       !(section->header.sh_flags & (SHF_WRITE | SHF_TLS)) &&
                       strncmp(section->name, ".eh_frame", strlen(".eh_frame")) != 0;
    return is_constant ? JD_AREA_READ_ONLY : JD_AREA_WRITABLE;
}

/* `room` is what is left of the file's size: overlapping sections must not multiply the memory. */
static void add_area(const struct jd_elf_file *file, const struct jd_elf_section *section,
                     struct jd_image *image, uint64_t *room)
{
    const GElf_Shdr *header = &section->header;
    bool is_object = image->kind == JD_IMAGE_OBJECT;
    if (!(header->sh_flags & SHF_ALLOC) || !header->sh_size || header->sh_size >> JD_SECTION_BITS ||
        (!is_object && header->sh_flags & SHF_TLS))
        return;
    struct jd_area area = {.address = header->sh_addr + jd_elf_image_shift(file, section),
                           .size = header->sh_size,
                           .file_offset = file->start + header->sh_offset,
                           .kind = kind_of(section)};
    if (area.kind != JD_AREA_WRITABLE && area.size > *room)
        return;
    *room -= area.kind == JD_AREA_WRITABLE ? 0 : area.size;
    if (is_object && header->sh_flags & SHF_MERGE && header->sh_entsize <= UINT8_MAX) {
        area.entry_size = (uint8_t)header->sh_entsize;
        area.holds_strings = header->sh_flags & SHF_STRINGS;
    }
    if (area.kind == JD_AREA_READ_ONLY &&
        (!(area.bytes = jd_arena_zeroed(&image->arena, area.size, 1)) ||
         (header->sh_type != SHT_NOBITS &&
          pread(file->fd, area.bytes, area.size, (off_t)area.file_offset) != (ssize_t)area.size)))
        return;
    JD_APPEND(&image->arena, image->areas, area);
}

static void add_symbols(struct jd_elf_file *file, struct jd_image *image)
{
    size_t index = jd_elf_best_table(file);
    struct jd_elf_table table = jd_elf_table(file, index);
    image->is_stripped = !index || file->sections[index].header.sh_type != SHT_SYMTAB;
    uint64_t unit = 0;
    struct jd_elf_entry entry;
    for (size_t i = 1; jd_elf_entry(file, &table, i, &entry); i++) {
        unsigned type = GELF_ST_TYPE(entry.symbol.st_info);
        unit = jd_elf_unit_after(&entry, unit);
        if (file->header.e_machine == EM_RISCV && strcmp(entry.name, "__global_pointer$") == 0)
            image->base = entry.symbol.st_value;
        if (!entry.section || !(entry.section->header.sh_flags & SHF_ALLOC) ||
            type == STT_SECTION || (type == STT_TLS && image->kind != JD_IMAGE_OBJECT) ||
            (jd_elf_is_temporary(entry.name) &&
             (!entry.symbol.st_size || kind_of(entry.section) != JD_AREA_READ_ONLY)))
            continue;
        uint64_t address = entry.symbol.st_value + jd_elf_image_shift(file, entry.section);
        if (file->header.e_machine == EM_ARM && type == STT_FUNC)
            address &= ~(uint64_t)1;
        JD_APPEND(&image->arena, image->symbols,
                  (struct jd_image_symbol){
                      address, entry.symbol.st_size, jd_arena_string(&image->arena, entry.name),
                      GELF_ST_BIND(entry.symbol.st_info) == STB_LOCAL ? unit : 0});
    }
}

/* GCC has anchors on most instruction sets but x86. Clang has them on PowerPC. */
static void find_anchors(const struct jd_elf_file *file, struct jd_image *image)
{
    const struct jd_elf_section *comment = jd_elf_section_named(file, ".comment");
    const Elf_Data *data = comment ? elf_rawdata(comment->handle, NULL) : NULL;
    bool is_clang =
        data && data->d_buf && memmem(data->d_buf, data->d_size, "clang", strlen("clang"));
    unsigned machine = file->header.e_machine;
    image->anchors_hold_literals = is_clang && machine == EM_PPC64;
    if (machine == EM_PPC64)
        image->anchor_reach = INT16_MAX;
    else if (!is_clang && machine != EM_X86_64 && machine != EM_386)
        image->anchor_reach = 4096;
}

static uint64_t find_base(const struct jd_elf_file *file)
{
    const struct jd_elf_section *got = jd_elf_section_named(file, ".got");
    const struct jd_elf_section *slots = jd_elf_section_named(file, ".got.plt");
    if (file->header.e_machine == EM_PPC64)
        return got ? got->header.sh_addr + TOC_BIAS : 0;
    if (slots && (!got || file->header.e_machine != EM_S390))
        return slots->header.sh_addr;
    return got ? got->header.sh_addr : 0;
}

void jd_elf_fill_image(struct jd_elf_file *file, struct jd_image *image)
{
    image->kind = file->header.e_type == ET_REL   ? JD_IMAGE_OBJECT
                  : file->header.e_type == ET_DYN ? JD_IMAGE_MOVABLE
                                                  : JD_IMAGE_FIXED;
    find_anchors(file, image);
    if (image->kind != JD_IMAGE_OBJECT && file->header.e_machine != EM_RISCV)
        image->base = find_base(file);
    uint64_t room = file->size;
    for (size_t i = 0; i < file->section_count; i++)
        add_area(file, &file->sections[i], image, &room);
    JD_SORT(&image->arena, image->areas);
    add_symbols(file, image);
    jd_elf_add_pointers(file, image);
    jd_elf_add_handlers(file, image);
    image->arena.failed |= file->arena.failed;
}
