/* What an ELF file's relocations say: in an object, what the code refers to; in a linked file,
 * what each slot of the GOT and each entry of the PLT stands for. */
#include "base/sort.h"
#include "read/demangle.h"
#include "read/object/elf_file.h"

enum {
    X86_FIELD_SIZE = 4,
    LARCH_32_PCREL = 99, /* older headers lack these two */
    LARCH_64_PCREL = 109,
};

bool jd_elf_relocation(const struct jd_elf_section *list, Elf_Data *data, size_t index,
                       GElf_Rela *relocation)
{
    if (index > INT32_MAX)
        return false;
    if (list->header.sh_type == SHT_RELA)
        return gelf_getrela(data, (int)index, relocation) != NULL;
    GElf_Rel plain;
    if (!gelf_getrel(data, (int)index, &plain))
        return false;
    *relocation = (GElf_Rela){.r_offset = plain.r_offset, .r_info = plain.r_info};
    return true;
}

const uint8_t *jd_elf_section_bytes(const struct jd_elf_section *section, uint64_t offset,
                                    uint64_t size)
{
    const Elf_Data *data = elf_rawdata(section->handle, NULL);
    if (!data || !data->d_buf || offset > data->d_size || size > data->d_size - offset)
        return NULL;
    return (const uint8_t *)data->d_buf + offset;
}

bool jd_elf_counts_from_end(unsigned machine, uint64_t type)
{
    if (machine == EM_386)
        return type == R_386_PC32 || type == R_386_PLT32;
    return machine == EM_X86_64 &&
           (type == R_X86_64_PC32 || type == R_X86_64_PLT32 || type == R_X86_64_GOTPCREL ||
            type == R_X86_64_GOTPCRELX || type == R_X86_64_REX_GOTPCRELX ||
            type == R_X86_64_GOTPC32 || type == R_X86_64_TLSGD || type == R_X86_64_TLSLD ||
            type == R_X86_64_GOTTPOFF);
}

bool jd_elf_is_distance(unsigned machine, uint64_t type)
{
    static const uint16_t types[][3] = {
        {EM_X86_64, R_X86_64_PC32, R_X86_64_PC64},
        {EM_386, R_386_PC32, R_386_PC32},
        {EM_AARCH64, R_AARCH64_PREL32, R_AARCH64_PREL64},
        {EM_ARM, R_ARM_REL32, R_ARM_PREL31},
        {EM_RISCV, R_RISCV_32_PCREL, R_RISCV_32_PCREL},
        {EM_PPC64, R_PPC64_REL32, R_PPC64_REL64},
        {EM_S390, R_390_PC32, R_390_PC64},
        {EM_LOONGARCH, LARCH_32_PCREL, LARCH_64_PCREL},
    };
    for (size_t i = 0; i < JD_COUNT(types); i++)
        if (types[i][0] == machine)
            return type == types[i][1] || type == types[i][2];
    return false;
}

/* s390x counts from the instruction's start, two bytes before the field. */
static int64_t fixed_bias(unsigned machine, uint64_t type)
{
    return machine == EM_S390 && (type == R_390_PC32DBL || type == R_390_PLT32DBL ||
                                  type == R_390_GOTENT || type == R_390_PC16DBL)
               ? 2
               : 0;
}

static bool is_arm_word(uint64_t type)
{
    return type == R_ARM_ABS32 || type == R_ARM_REL32 || type == R_ARM_GOT_PREL ||
           type == R_ARM_GOTPC || type == R_ARM_GOTOFF || type == R_ARM_PREL31 ||
           type == R_ARM_TARGET1 || type == R_ARM_TARGET2 ||
           (type >= R_ARM_TLS_GD32 && type <= R_ARM_TLS_LE32);
}

int64_t jd_elf_addend(const struct jd_elf_file *file, const struct jd_elf_section *section,
                      const GElf_Rela *relocation, bool has_addend)
{
    unsigned machine = file->header.e_machine;
    uint64_t type = GELF_R_TYPE(relocation->r_info);
    if (has_addend || (machine != EM_386 && (machine != EM_ARM || !is_arm_word(type))))
        return (int64_t)((uint64_t)relocation->r_addend - (uint64_t)fixed_bias(machine, type));
    const uint8_t *field = jd_elf_section_bytes(section, relocation->r_offset, 4);
    unsigned bits = machine == EM_ARM && type == R_ARM_PREL31 ? 31 : 32;
    return field ? jd_sign_extend(jd_load(field, 4, false), bits) : 0;
}

/* With the character that ends it. */
static size_t string_size(const uint8_t *bytes, size_t most, size_t character_size)
{
    for (size_t at = 0; character_size <= 4 && at + character_size <= most; at += character_size)
        if (!jd_load(bytes + at, character_size, false))
            return at + character_size;
    return most;
}

/* A constant is as long as its symbol says, or its section's entries, or reaches the next name. */
static void add_content(struct jd_relocation *relocation, const struct jd_elf_entry *entry,
                        uint64_t place)
{
    const struct jd_elf_section *section = entry->section;
    const GElf_Shdr *header = &section->header;
    uint64_t offset = place - header->sh_addr;
    bool is_relocated = strstr(section->name, ".rel.ro") || strcmp(section->name, ".toc") == 0;
    if (header->sh_flags & (SHF_WRITE | SHF_EXECINSTR) && !is_relocated)
        return;
    relocation->content = (const uint8_t *)"";
    if (is_relocated || offset >= header->sh_size)
        return;
    size_t next = JD_LOWER_BOUND(section->listed.symbols, place + 1);
    uint64_t end = next < section->listed.symbols.count ? section->listed.symbols.at[next].address
                                                        : header->sh_addr + header->sh_size;
    if (entry->symbol.st_size && place - entry->symbol.st_value < entry->symbol.st_size)
        end = entry->symbol.st_value + entry->symbol.st_size;
    else if (header->sh_entsize && !(header->sh_flags & SHF_STRINGS))
        end = JD_MIN(end, place + header->sh_entsize);

    size_t size = JD_MIN(end - place, (size_t)JD_MOST_CONTENT_SIZE + 1);
    const uint8_t *bytes = jd_elf_section_bytes(section, offset, size);
    if (bytes && header->sh_flags & SHF_STRINGS)
        size = string_size(bytes, size, JD_MAX(header->sh_entsize, 1));
    size_t inner = JD_LOWER_BOUND(section->listed.relocations, place);
    if (!bytes || size > JD_MOST_CONTENT_SIZE ||
        (inner < section->listed.relocations.count &&
         section->listed.relocations.at[inner].address - place < size))
        return;
    relocation->content = bytes;
    relocation->content_size = (uint32_t)size;
}

static void add_relocation(struct jd_elf_file *file, struct jd_elf_section *code,
                           const GElf_Rela *raw, bool has_addend, const struct jd_elf_entry *entry)
{
    unsigned machine = file->header.e_machine;
    uint64_t type = GELF_R_TYPE(raw->r_info);
    uint64_t addend = (uint64_t)jd_elf_addend(file, code, raw, has_addend);
    struct jd_relocation relocation = {
        .address = code->header.sh_addr + raw->r_offset,
        .symbol = jd_demangle(&file->arena, entry->name),
        .addend = (int64_t)addend,
        .target = entry->symbol.st_value + addend,
        .has_target = entry->section == code,
        .pending = true,
        .counts_from_end = jd_elf_counts_from_end(machine, type),
    };
    if (machine == EM_ARM && GELF_ST_TYPE(entry->symbol.st_info) == STT_FUNC)
        relocation.target &= ~(uint64_t)1;

    uint64_t place = relocation.target + (relocation.counts_from_end ? X86_FIELD_SIZE : 0);
    if (entry->section && jd_elf_is_code(code)) {
        add_content(&relocation, entry, place);
        /* Assemblers refer to a local name through its section. */
        size_t at = JD_LOWER_BOUND(entry->section->listed.symbols, place);
        const struct jd_section_symbol *named = at < entry->section->listed.symbols.count
                                                    ? &entry->section->listed.symbols.at[at]
                                                    : NULL;
        if (GELF_ST_TYPE(entry->symbol.st_info) == STT_SECTION && named &&
            named->address == place && named->role < JD_MARKS_UNNAMED) {
            relocation.symbol = named->name;
            relocation.addend = (int64_t)(relocation.target - place);
        }
    }
    JD_APPEND(&file->arena, code->listed.relocations, relocation);
}

bool jd_elf_is_for_plt(const struct jd_elf_section *list)
{
    return strcmp(list->name, ".rela.plt") == 0 || strcmp(list->name, ".rel.plt") == 0;
}

/* A PLT has a header, then an entry for each of its slots in the GOT, in their order. */
struct jd_elf_plt jd_elf_find_plt(const struct jd_elf_file *file, size_t slot_count)
{
    static const struct {
        uint16_t machine;
        uint8_t header_size, entry_size;
    } layouts[] = {
        {EM_X86_64, 16, 16},  {EM_X86_64, 0, 16}, {EM_386, 16, 16},       {EM_386, 0, 16},
        {EM_AARCH64, 32, 16}, {EM_RISCV, 32, 16}, {EM_LOONGARCH, 32, 16}, {EM_S390, 32, 32},
        {EM_ARM, 20, 12},     {EM_ARM, 32, 16},
    };
    struct jd_elf_section *plt = jd_elf_section_named(file, ".plt.sec");
    plt = plt ? plt : jd_elf_section_named(file, ".plt");
    for (size_t i = 0; plt && i < JD_COUNT(layouts); i++)
        if (layouts[i].machine == file->header.e_machine &&
            plt->header.sh_size == layouts[i].header_size + slot_count * layouts[i].entry_size)
            return (struct jd_elf_plt){plt, plt->header.sh_addr + layouts[i].header_size,
                                       layouts[i].entry_size};
    return (struct jd_elf_plt){0};
}

static void name_plt_entries(struct jd_elf_file *file, const struct jd_section_symbol *slots,
                             size_t count)
{
    struct jd_elf_plt plt = jd_elf_find_plt(file, count);
    if (!plt.section)
        return;
    for (size_t n = 0; n < count; n++) {
        const char *name =
            slots[n].name ? jd_arena_printf(&file->arena, "%s@plt", slots[n].name) : NULL;
        JD_APPEND(&file->arena, plt.section->listed.symbols,
                  (struct jd_section_symbol){plt.first + n * plt.entry_size, plt.entry_size, name,
                                             name ? JD_MARKS_FUNCTION : JD_MARKS_UNNAMED, false});
    }
    jd_section_sort_symbols(&file->arena, &plt.section->listed);
}

/* ".got" and ".got.plt"; either may be NULL. */
struct gots {
    struct jd_elf_section *at[2];
};

static struct jd_elf_section *got_holding(struct gots gots, uint64_t address)
{
    for (size_t i = 0; i < JD_COUNT(gots.at); i++)
        if (gots.at[i] && address - gots.at[i]->header.sh_addr < gots.at[i]->header.sh_size)
            return gots.at[i];
    return NULL;
}

static void read_dynamic(struct jd_elf_file *file, const struct jd_elf_section *section)
{
    struct jd_elf_table table = jd_elf_table(file, section->header.sh_link);
    Elf_Data *data = elf_getdata(section->handle, NULL);
    bool is_plt = jd_elf_is_for_plt(section);

    struct gots gots = {
        {jd_elf_section_named(file, ".got"), jd_elf_section_named(file, ".got.plt")}};

    JD_VEC(struct jd_section_symbol) plt_slots = {0};
    GElf_Rela raw;
    for (size_t i = 0; jd_elf_relocation(section, data, i, &raw); i++) {
        /* Most of the others fill in virtual tables, whose names would be demangled for nothing. */
        struct jd_elf_section *got = got_holding(gots, raw.r_offset);
        struct jd_elf_entry entry;
        bool is_named = (got || is_plt) &&
                        jd_elf_entry(file, &table, GELF_R_SYM(raw.r_info), &entry) && *entry.name;
        const char *name = is_named ? jd_demangle(&file->arena, entry.name) : NULL;
        if (got && name)
            JD_APPEND(
                &file->arena, got->listed.symbols,
                (struct jd_section_symbol){.address = raw.r_offset,
                                           .name = jd_arena_printf(&file->arena, "%s@got", name),
                                           .role = JD_MARKS_OBJECT});
        if (is_plt)
            JD_APPEND(&file->arena, plt_slots,
                      (struct jd_section_symbol){raw.r_offset, .name = name});
    }
    for (size_t i = 0; i < JD_COUNT(gots.at); i++)
        if (gots.at[i])
            jd_section_sort_symbols(&file->arena, &gots.at[i]->listed);
    JD_SORT(&file->arena, plt_slots);
    if (is_plt)
        name_plt_entries(file, plt_slots.at, plt_slots.count);
}

static void read_static(struct jd_elf_file *file, const struct jd_elf_section *section,
                        struct jd_elf_section *code)
{
    struct jd_elf_table table = jd_elf_table(file, section->header.sh_link);
    Elf_Data *data = elf_getdata(section->handle, NULL);
    GElf_Rela raw;
    struct jd_elf_entry entry;
    for (size_t i = 0; jd_elf_relocation(section, data, i, &raw); i++)
        if (jd_elf_entry(file, &table, GELF_R_SYM(raw.r_info), &entry) && *entry.name)
            add_relocation(file, code, &raw, section->header.sh_type == SHT_RELA, &entry);
    JD_SORT(&file->arena, code->listed.relocations);
}

static void read_lists(struct jd_elf_file *file, bool is_turn_of_code)
{
    for (size_t i = 0; i < file->section_count; i++) {
        const struct jd_elf_section *section = &file->sections[i];
        size_t subject = section->header.sh_info;
        if (section->header.sh_type != SHT_RELA && section->header.sh_type != SHT_REL)
            continue;
        if (file->header.e_type != ET_REL && section->header.sh_flags & SHF_ALLOC &&
            is_turn_of_code)
            read_dynamic(file, section);
        else if (file->header.e_type == ET_REL && subject < file->section_count &&
                 jd_elf_is_code(&file->sections[subject]) == is_turn_of_code &&
                 (file->sections[subject].header.sh_flags & (SHF_ALLOC | SHF_WRITE)) == SHF_ALLOC &&
                 strcmp(file->sections[subject].name, ".eh_frame") != 0)
            read_static(file, section, &file->sections[subject]);
    }
}

void jd_elf_read_relocations(struct jd_elf_file *file)
{
    /* What code refers to has content only if that holds no pointers, so data comes first. */
    read_lists(file, false);
    read_lists(file, true);
}
