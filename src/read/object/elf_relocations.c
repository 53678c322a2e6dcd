/* What an ELF file's relocations say: in an object, what the code refers to; in a linked file,
 * what each slot of the GOT and each entry of the PLT stands for. */
#include "base/sort.h"
#include "read/demangle.h"
#include "read/object/elf_file.h"

enum {
    MOST_CONTENT_SIZE = 1 << 16,
    X86_FIELD_SIZE = 4,
};

static bool next_relocation(const struct jd_elf_section *section, Elf_Data *data, size_t index,
                            GElf_Rela *relocation)
{
    if (index > INT32_MAX)
        return false;
    if (section->header.sh_type == SHT_RELA)
        return gelf_getrela(data, (int)index, relocation) != NULL;
    GElf_Rel plain;
    if (!gelf_getrel(data, (int)index, &plain))
        return false;
    *relocation = (GElf_Rela){.r_offset = plain.r_offset, .r_info = plain.r_info};
    return true;
}

static const uint8_t *section_bytes(const struct jd_elf_section *section, uint64_t offset,
                                    uint64_t size)
{
    const Elf_Data *data = elf_rawdata(section->handle, NULL);
    if (!data || !data->d_buf || offset > data->d_size || size > data->d_size - offset)
        return NULL;
    return (const uint8_t *)data->d_buf + offset;
}

static bool counts_from_end(unsigned machine, uint64_t type)
{
    if (machine == EM_386)
        return type == R_386_PC32 || type == R_386_PLT32;
    return machine == EM_X86_64 &&
           (type == R_X86_64_PC32 || type == R_X86_64_PLT32 || type == R_X86_64_GOTPCREL ||
            type == R_X86_64_GOTPCRELX || type == R_X86_64_REX_GOTPCRELX ||
            type == R_X86_64_GOTPC32 || type == R_X86_64_TLSGD || type == R_X86_64_TLSLD ||
            type == R_X86_64_GOTTPOFF);
}

/* s390x counts from the instruction's start, two bytes before the field. */
static int64_t fixed_bias(unsigned machine, uint64_t type)
{
    return machine == EM_S390 && (type == R_390_PC32DBL || type == R_390_PLT32DBL ||
                                  type == R_390_GOTENT || type == R_390_PC16DBL)
               ? 2
               : 0;
}

/* A constant is as long as its symbol says, or its section's entries, or reaches the next name. */
static void add_content(struct jd_relocation *relocation, const struct jd_elf_entry *entry,
                        uint64_t place)
{
    const struct jd_elf_section *section = entry->section;
    uint64_t offset = place - section->header.sh_addr;
    if (section->header.sh_flags & (SHF_WRITE | SHF_EXECINSTR) || offset >= section->header.sh_size)
        return;
    size_t next = JD_LOWER_BOUND(section->symbols, place + 1);
    uint64_t end = next < section->symbols.count
                       ? section->symbols.at[next].address
                       : section->header.sh_addr + section->header.sh_size;
    if (entry->symbol.st_size && place - entry->symbol.st_value < entry->symbol.st_size)
        end = entry->symbol.st_value + entry->symbol.st_size;
    else if (section->header.sh_entsize > 1)
        end = JD_MIN(end, place + section->header.sh_entsize);

    size_t size = JD_MIN(end - place, (size_t)MOST_CONTENT_SIZE);
    relocation->content = section_bytes(section, offset, size);
    if (relocation->content && section->header.sh_flags & SHF_STRINGS)
        size = JD_MIN(size, strnlen((const char *)relocation->content, size) + 1);
    relocation->content_size = relocation->content ? (uint32_t)size : 0;
}

static void add_relocation(struct jd_elf_file *file, struct jd_elf_section *code,
                           const GElf_Rela *raw, bool has_addend, const struct jd_elf_entry *entry)
{
    unsigned machine = file->header.e_machine;
    uint64_t type = GELF_R_TYPE(raw->r_info);
    uint64_t addend = (uint64_t)raw->r_addend - (uint64_t)fixed_bias(machine, type);
    if (!has_addend && (machine == EM_386 || (machine == EM_ARM && type == R_ARM_ABS32))) {
        const uint8_t *field = section_bytes(code, raw->r_offset, 4);
        addend = field ? (uint64_t)jd_sign_extend(jd_load(field, 4, false), 32) : 0;
    }
    struct jd_relocation relocation = {
        .address = code->header.sh_addr + raw->r_offset,
        .symbol = jd_demangle(&file->arena, entry->name),
        .addend = (int64_t)addend,
        .target = entry->symbol.st_value + addend,
        .has_target = entry->section == code,
        .pending = true,
        .counts_from_end = counts_from_end(machine, type),
    };
    if (machine == EM_ARM && GELF_ST_TYPE(entry->symbol.st_info) == STT_FUNC)
        relocation.target &= ~(uint64_t)1;

    uint64_t place = relocation.target + (relocation.counts_from_end ? X86_FIELD_SIZE : 0);
    if (entry->section && jd_elf_is_code(code)) {
        add_content(&relocation, entry, place);
        /* Assemblers refer to a local name through its section. */
        size_t at = JD_LOWER_BOUND(entry->section->symbols, place);
        const struct jd_elf_symbol *named =
            at < entry->section->symbols.count ? &entry->section->symbols.at[at] : NULL;
        if (GELF_ST_TYPE(entry->symbol.st_info) == STT_SECTION && named &&
            named->address == place && named->role < JD_ELF_UNNAMED) {
            relocation.symbol = named->name;
            relocation.addend = (int64_t)(relocation.target - place);
        }
    }
    JD_APPEND(&file->arena, code->relocations,
              (struct jd_elf_relocation){relocation, entry->section, place});
}

/* A PLT has a header, then an entry for each of its slots in the GOT, in their order. */
static void name_plt_entries(struct jd_elf_file *file, const struct jd_elf_symbol *slots,
                             size_t count)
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
    for (size_t i = 0; plt && i < JD_COUNT(layouts); i++) {
        uint64_t size = layouts[i].entry_size, first = plt->header.sh_addr + layouts[i].header_size;
        if (layouts[i].machine != file->header.e_machine ||
            plt->header.sh_size != layouts[i].header_size + count * size)
            continue;
        for (size_t n = 0; n < count; n++) {
            const char *name =
                slots[n].name ? jd_arena_printf(&file->arena, "%s@plt", slots[n].name) : NULL;
            JD_APPEND(&file->arena, plt->symbols,
                      (struct jd_elf_symbol){first + n * size, size, name,
                                             name ? JD_ELF_FUNCTION : JD_ELF_UNNAMED, false});
        }
        jd_elf_sort_symbols(file, plt);
        return;
    }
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
    const char *suffix = strrchr(section->name, '.');
    bool is_plt = suffix && strcmp(suffix, ".plt") == 0;

    struct gots gots = {
        {jd_elf_section_named(file, ".got"), jd_elf_section_named(file, ".got.plt")}};

    JD_VEC(struct jd_elf_symbol) plt_slots = {0};
    GElf_Rela raw;
    for (size_t i = 0; next_relocation(section, data, i, &raw); i++) {
        /* Most of the others fill in virtual tables, whose names would be demangled for nothing. */
        struct jd_elf_section *got = got_holding(gots, raw.r_offset);
        struct jd_elf_entry entry;
        bool is_named = (got || is_plt) &&
                        jd_elf_entry(file, &table, GELF_R_SYM(raw.r_info), &entry) && *entry.name;
        const char *name = is_named ? jd_demangle(&file->arena, entry.name) : NULL;
        if (got && name)
            JD_APPEND(&file->arena, got->symbols,
                      (struct jd_elf_symbol){.address = raw.r_offset,
                                             .name = jd_arena_printf(&file->arena, "%s@got", name),
                                             .role = JD_ELF_OBJECT});
        if (is_plt)
            JD_APPEND(&file->arena, plt_slots, (struct jd_elf_symbol){raw.r_offset, .name = name});
    }
    for (size_t i = 0; i < JD_COUNT(gots.at); i++)
        if (gots.at[i])
            jd_elf_sort_symbols(file, gots.at[i]);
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
    for (size_t i = 0; next_relocation(section, data, i, &raw); i++)
        if (jd_elf_entry(file, &table, GELF_R_SYM(raw.r_info), &entry) && *entry.name)
            add_relocation(file, code, &raw, section->header.sh_type == SHT_RELA, &entry);
    JD_SORT(&file->arena, code->relocations);
}

void jd_elf_read_relocations(struct jd_elf_file *file)
{
    for (size_t i = 0; i < file->section_count; i++) {
        const struct jd_elf_section *section = &file->sections[i];
        size_t subject = section->header.sh_info;
        if (section->header.sh_type != SHT_RELA && section->header.sh_type != SHT_REL)
            continue;
        if (file->header.e_type != ET_REL && section->header.sh_flags & SHF_ALLOC)
            read_dynamic(file, section);
        else if (file->header.e_type == ET_REL && subject < file->section_count &&
                 (file->sections[subject].header.sh_flags & (SHF_ALLOC | SHF_WRITE)) == SHF_ALLOC &&
                 strcmp(file->sections[subject].name, ".eh_frame") != 0)
            read_static(file, section, &file->sections[subject]);
    }
}

/* A constant that has relocations of its own, such as a jump table, is only zeros so far. So that
 * it can be compared, each is filled in with a stand-in: its offset in the method, or a hash. */
static void fill_in_content(struct jitdis_method *method, const struct jd_elf_section *code,
                            const struct jd_elf_relocation *user, uint8_t *content)
{
    const struct jd_elf_section *section = user->section;
    uint64_t start = user->content_address, size = user->model.content_size;
    for (size_t i = JD_LOWER_BOUND(section->relocations, start);
         i < section->relocations.count && section->relocations.at[i].model.address - start < size;
         i++) {
        const struct jd_elf_relocation *inner = &section->relocations.at[i];
        uint64_t offset = inner->model.address - start,
                 value = inner->model.target - jitdis_method_address(method);
        if (inner->section != code) {
            value = (uint64_t)inner->model.addend;
            for (const char *at = inner->model.symbol; *at; at++)
                value = (value ^ (uint8_t)*at) * 0x100000001b3;
        }
        for (uint64_t n = 0; n < 4 && offset + n < size; n++)
            content[offset + n] = (uint8_t)(31 * content[offset + n] + (value >> 8 * n));
    }
}

void jd_elf_add_relocations(const struct jd_elf_file *file, const struct jd_elf_section *section,
                            struct jitdis_method *method)
{
    uint64_t start = jitdis_method_address(method), size = jitdis_method_size(method);
    for (size_t i = JD_LOWER_BOUND(section->relocations, start);
         i < section->relocations.count && section->relocations.at[i].model.address - start < size;
         i++) {
        struct jd_relocation relocation = section->relocations.at[i].model;
        relocation.symbol = jd_arena_string(&method->arena, relocation.symbol);
        uint8_t *content = relocation.content ? jd_arena_copy(&method->arena, relocation.content,
                                                              relocation.content_size)
                                              : NULL;
        if (content)
            fill_in_content(method, section, &section->relocations.at[i], content);
        relocation.content = content;
        if (file->loaded)
            relocation = (struct jd_relocation){.address = relocation.address,
                                                .symbol = relocation.symbol,
                                                .addend = relocation.addend,
                                                .content = content,
                                                .content_size = relocation.content_size,
                                                .counts_from_end = relocation.counts_from_end};
        JD_APPEND(&method->arena, method->relocations, relocation);
    }
}
