/* The pointers of an ELF file's image, from its relocations. */
#include "base/sort.h"
#include "read/object/elf_image.h"

enum {
    RELR_SECTION = 19, /* SHT_RELR, which older headers lack */
    VERSION_INDEX_MASK = 0x7fff,
    LEAST_NAMED_VERSION = 2,
};

/* ---- Objects ---- */

static void add_object_pointer(struct jd_elf_file *file, struct jd_image *image,
                               const struct jd_elf_section *section, const GElf_Rela *raw,
                               bool has_addend, const struct jd_elf_entry *entry)
{
    unsigned machine = file->header.e_machine;
    uint32_t type = (uint32_t)GELF_R_TYPE(raw->r_info);
    bool is_section = GELF_ST_TYPE(entry->symbol.st_info) == STT_SECTION;
    bool is_in_data = !jd_elf_is_code(section);
    struct jd_pointer pointer = {
        .address = section->header.sh_addr + raw->r_offset + jd_elf_image_shift(file, section),
        .to = {.offset = jd_elf_addend(file, section, raw, has_addend), .is_start = !is_section},
        /* Assemblers disagree on which of these a call gets. */
        .type = machine == EM_X86_64 && type == R_X86_64_PLT32 ? R_X86_64_PC32 : type,
        .is_relative = is_in_data && jd_elf_is_distance(machine, type)};
    if (entry->section)
        pointer.to.address = entry->symbol.st_value + jd_elf_image_shift(file, entry->section);
    if (!entry->section || (!is_section && !jd_elf_is_temporary(entry->name)))
        pointer.to.name = jd_arena_string(&image->arena, entry->name);
    /* On ARM, the addend may be spread over an instruction, or hold a distance to another one. */
    pointer.to.is_vague = is_section && machine == EM_ARM && !is_in_data && type != R_ARM_ABS32;
    if (!is_in_data && jd_elf_counts_from_end(machine, type))
        pointer.to.offset += 4;
    uint8_t *field = has_addend ? NULL : jd_elf_image_bytes(image, pointer.address, 4);
    if (field)
        memset(field, 0, 4);
    JD_APPEND(&image->arena, image->pointers, pointer);
}

static void add_object_pointers(struct jd_elf_file *file, struct jd_image *image,
                                const struct jd_elf_section *list)
{
    size_t subject = list->header.sh_info;
    if (subject >= file->section_count || !(file->sections[subject].header.sh_flags & SHF_ALLOC))
        return;
    struct jd_elf_table table = jd_elf_table(file, list->header.sh_link);
    Elf_Data *data = elf_getdata(list->handle, NULL);
    GElf_Rela raw;
    struct jd_elf_entry entry;
    for (size_t i = 0; jd_elf_relocation(list, data, i, &raw); i++)
        if (raw.r_offset < file->sections[subject].header.sh_size &&
            jd_elf_entry(file, &table, GELF_R_SYM(raw.r_info), &entry) && *entry.name)
            add_object_pointer(file, image, &file->sections[subject], &raw,
                               list->header.sh_type == SHT_RELA, &entry);
}

/* ---- Linked files ---- */

struct versions {
    Elf_Data *indexes; /* by symbol */
    const char **names;
};

static struct versions read_versions(struct jd_elf_file *file)
{
    const struct jd_elf_section *indexes = jd_elf_section_named(file, ".gnu.version");
    const struct jd_elf_section *needs = jd_elf_section_named(file, ".gnu.version_r");
    struct versions versions = {0};
    if (!indexes || !needs ||
        !(versions.names = (const char **)jd_arena_zeroed(&file->arena, VERSION_INDEX_MASK + 1,
                                                          sizeof *versions.names)))
        return versions;
    versions.indexes = elf_getdata(indexes->handle, NULL);
    Elf_Data *data = elf_getdata(needs->handle, NULL);
    GElf_Verneed library;
    GElf_Vernaux version;
    size_t budget = VERSION_INDEX_MASK;
    for (uint64_t at = 0; at < INT32_MAX && gelf_getverneed(data, (int)at, &library);
         at = library.vn_next ? at + library.vn_next : INT32_MAX)
        for (uint64_t part = at + library.vn_aux;
             budget && part < INT32_MAX && gelf_getvernaux(data, (int)part, &version);
             part = version.vna_next ? part + version.vna_next : INT32_MAX, budget--)
            versions.names[version.vna_other & VERSION_INDEX_MASK] =
                elf_strptr(file->elf, needs->header.sh_link, version.vna_name);
    return versions;
}

static const char *versioned_name(struct jd_image *image, const struct versions *versions,
                                  size_t symbol, const char *name)
{
    GElf_Versym index = 0;
    if (versions->indexes)
        gelf_getversym(versions->indexes, (int)symbol, &index);
    const char *version =
        index >= LEAST_NAMED_VERSION ? versions->names[index & VERSION_INDEX_MASK] : NULL;
    return version ? jd_arena_printf(&image->arena, "%s@%s", name, version)
                   : jd_arena_string(&image->arena, name);
}

/* Whether the relocation's addend is an address in the file, and not an offset in its TLS. */
static bool adds_load_address(unsigned machine, uint64_t type)
{
    static const uint16_t types[][3] = {
        {EM_X86_64, R_X86_64_RELATIVE, R_X86_64_IRELATIVE},
        {EM_386, R_386_RELATIVE, R_386_IRELATIVE},
        {EM_AARCH64, R_AARCH64_RELATIVE, R_AARCH64_IRELATIVE},
        {EM_ARM, R_ARM_RELATIVE, R_ARM_IRELATIVE},
        {EM_RISCV, R_RISCV_RELATIVE, R_RISCV_IRELATIVE},
        {EM_PPC64, R_PPC64_RELATIVE, R_PPC64_IRELATIVE},
        {EM_S390, R_390_RELATIVE, R_390_IRELATIVE},
        {EM_LOONGARCH, R_LARCH_RELATIVE, R_LARCH_IRELATIVE},
    };
    for (size_t i = 0; i < JD_COUNT(types); i++)
        if (types[i][0] == machine)
            return type == types[i][1] || type == types[i][2];
    return false;
}

/* The word at `address` in the file. The image's copy of it becomes zero. */
static uint64_t take_word(const struct jd_elf_file *file, const struct jd_image *image,
                          uint64_t address, bool is_needed)
{
    size_t size = jd_elf_word_size(file);
    uint8_t *copy = jd_elf_image_bytes(image, address, size);
    const struct jd_elf_section *section =
        is_needed && !copy ? jd_elf_section_at(file, address) : NULL;
    const uint8_t *bytes =
        section ? jd_elf_section_bytes(section, address - section->header.sh_addr, size) : copy;
    uint64_t word = bytes ? jd_load(bytes, size, jd_elf_is_big_endian(file)) : 0;
    if (copy)
        memset(copy, 0, size);
    return word;
}

static void add_linked_pointer(struct jd_image *image, struct jd_pointer pointer)
{
    const struct jd_area *area = jd_image_area(image, pointer.address);
    if (area && area->kind == JD_AREA_CODE)
        image->kind = JD_IMAGE_FIXED;
    JD_APPEND(&image->arena, image->pointers, pointer);
}

static void add_dynamic_pointers(struct jd_elf_file *file, struct jd_image *image,
                                 const struct jd_elf_section *list, const struct versions *versions)
{
    struct jd_elf_table table = jd_elf_table(file, list->header.sh_link);
    Elf_Data *data = elf_getdata(list->handle, NULL);
    bool has_addend = list->header.sh_type == SHT_RELA, is_plt = jd_elf_is_for_plt(list);
    GElf_Rela raw;
    for (size_t i = 0; jd_elf_relocation(list, data, i, &raw); i++) {
        size_t symbol = GELF_R_SYM(raw.r_info);
        uint32_t type = (uint32_t)GELF_R_TYPE(raw.r_info);
        if (!type)
            continue;
        uint64_t word = take_word(file, image, raw.r_offset, !has_addend);
        uint64_t addend = has_addend ? (uint64_t)raw.r_addend : is_plt && symbol ? 0 : word;
        struct jd_pointer pointer = {raw.r_offset, {.offset = (int64_t)addend, .name = ""}, type};
        struct jd_elf_entry entry;
        if (adds_load_address(file->header.e_machine, type)) {
            pointer = (struct jd_pointer){raw.r_offset, {.address = addend}};
        } else if (symbol && jd_elf_entry(file, &table, symbol, &entry)) {
            pointer.to.name = versioned_name(image, versions, symbol, entry.name);
            pointer.to.is_start = true;
            if (entry.section && GELF_ST_TYPE(entry.symbol.st_info) != STT_TLS &&
                entry.symbol.st_value != raw.r_offset)
                pointer.to.address = entry.symbol.st_value;
        }
        add_linked_pointer(image, pointer);
    }
}

/* An even word is the address of a pointer. An odd one has a bit for each word that follows. */
static void add_packed_pointers(struct jd_elf_file *file, struct jd_image *image,
                                const struct jd_elf_section *list)
{
    size_t size = jd_elf_word_size(file);
    const uint8_t *bytes;
    for (uint64_t at = 0, next = 0; (bytes = jd_elf_section_bytes(list, at, size)); at += size) {
        uint64_t word = jd_load(bytes, size, jd_elf_is_big_endian(file));
        uint64_t address = word & 1 ? next : word;
        next = address + (word & 1 ? 8 * size - 1 : 1) * size;
        for (uint64_t bits = word & 1 ? word >> 1 : 1; bits; bits >>= 1, address += size)
            if (bits & 1 && jd_image_area(image, address))
                add_linked_pointer(
                    image, (struct jd_pointer){address, {take_word(file, image, address, true)}});
    }
}

/* A file that is linked for one address has no relocations for its own pointers. */
static void guess_pointers(const struct jd_elf_file *file, struct jd_image *image)
{
    size_t size = jd_elf_word_size(file);
    for (const struct jd_area *area = image->areas.at; area < image->areas.at + image->areas.count;
         area++)
        for (size_t at = -area->address % size; area->bytes && at + size <= area->size;
             at += size) {
            uint64_t word = jd_load(area->bytes + at, size, jd_elf_is_big_endian(file));
            if (!word || !jd_image_area(image, word))
                continue;
            memset(area->bytes + at, 0, size);
            JD_APPEND(&image->arena, image->pointers,
                      (struct jd_pointer){area->address + at, {word}, .is_guess = true});
        }
}

static void name_stub(struct jd_image *image, uint64_t address, uint64_t size, uint64_t slot)
{
    const struct jd_pointer *pointer = jd_image_pointer(image, slot);
    const struct jd_image_symbol *chooser =
        pointer && !pointer->to.name ? jd_image_symbol(image, pointer->to.address) : NULL;
    const char *name = chooser ? chooser->name : pointer ? pointer->to.name : NULL;
    if (name && *name)
        JD_APPEND(&image->arena, image->stubs,
                  (struct jd_image_symbol){address, size,
                                           jd_arena_printf(&image->arena, "%s@plt", name)});
}

/* Each entry of an x86 PLT starts with a jump through its slot, perhaps after an endbr. */
static void name_x86_stubs(const struct jd_elf_file *file, struct jd_image *image,
                           const struct jd_elf_section *plt)
{
    uint64_t size =
        plt->header.sh_entsize == 8 || plt->header.sh_size % 16 || plt->header.sh_addralign == 8
            ? 8
            : 16;
    const uint8_t *entry;
    for (uint64_t at = 0; (entry = jd_elf_section_bytes(plt, at, size)); at += size) {
        const uint8_t *jump = entry + (size == 16 && entry[0] == 0xf3 ? 4 : 0);
        jump += *jump == 0xf2;
        if (jump[0] != 0xff || (jump[1] != 0x25 && jump[1] != 0xa3))
            continue;
        uint64_t address = plt->header.sh_addr + at;
        uint64_t from = file->header.e_machine == EM_X86_64 ? address + (uint64_t)(jump + 6 - entry)
                        : jump[1] == 0xa3                   ? image->base
                                                            : 0;
        name_stub(image, address, size,
                  from + (uint64_t)jd_sign_extend(jd_load(jump + 2, 4, false), 32));
    }
}

static void name_stubs(struct jd_elf_file *file, struct jd_image *image,
                       const struct jd_elf_section *section)
{
    if (file->header.e_machine == EM_X86_64 || file->header.e_machine == EM_386) {
        if (jd_elf_is_code(section) && strstr(section->name, "plt"))
            name_x86_stubs(file, image, section);
        return;
    }
    if (!jd_elf_is_for_plt(section))
        return;
    JD_VEC(uint64_t) slots = {0};
    Elf_Data *data = elf_getdata(section->handle, NULL);
    GElf_Rela raw;
    for (size_t i = 0; jd_elf_relocation(section, data, i, &raw); i++)
        JD_APPEND(&file->arena, slots, raw.r_offset);
    JD_SORT(&file->arena, slots);
    struct jd_elf_plt plt = jd_elf_find_plt(file, slots.count);
    for (size_t i = 0; plt.section && i < slots.count; i++)
        name_stub(image, plt.first + i * plt.entry_size, plt.entry_size, slots.at[i]);
}

void jd_elf_add_pointers(struct jd_elf_file *file, struct jd_image *image)
{
    bool is_object = image->kind == JD_IMAGE_OBJECT;
    struct versions versions = is_object ? (struct versions){0} : read_versions(file);
    for (size_t i = 0; i < file->section_count; i++) {
        const struct jd_elf_section *list = &file->sections[i];
        bool is_list = list->header.sh_type == SHT_RELA || list->header.sh_type == SHT_REL;
        if (is_list && is_object)
            add_object_pointers(file, image, list);
        else if (is_list && list->header.sh_flags & SHF_ALLOC)
            add_dynamic_pointers(file, image, list, &versions);
        else if (list->header.sh_type == RELR_SECTION && !is_object)
            add_packed_pointers(file, image, list);
    }
    if (file->header.e_type == ET_EXEC)
        guess_pointers(file, image);
    JD_SORT(&image->arena, image->pointers);
    if (is_object)
        return;
    JD_SORT(&image->arena, image->symbols);
    for (size_t i = 0; i < file->section_count; i++)
        name_stubs(file, image, &file->sections[i]);
}
