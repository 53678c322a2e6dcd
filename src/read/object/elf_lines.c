/* Source lines from DWARF. libdwfl applies the relocations that an object's tables need. */
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/sort.h"
#include "read/object/elf_file.h"

struct unit_range {
    uint64_t start, end;
    Dwarf_Die unit;
};

struct jd_elf_lines {
    Dwfl *session;
    Elf *placed;   /* libdwfl's view, in which an object's sections have addresses */
    uint64_t bias; /* what it adds to those of an object, if they had addresses already */
    JD_VEC(struct unit_range) ranges;
};

/* Only the file itself is read: no other file, and no server. */
static int find_nothing(Dwfl_Module *module, void **user, const char *name, Dwarf_Addr base,
                        const char *file, const char *link, GElf_Word crc, char **found)
{
    (void)module, (void)user, (void)name, (void)base, (void)file, (void)link, (void)crc,
        (void)found;
    return -1;
}

static bool has_line_table(const struct jd_elf_file *file)
{
    for (size_t i = 0; i < file->section_count; i++)
        if (strstr(file->sections[i].name, "debug_line"))
            return true;
    return false;
}

struct jd_elf_lines *jd_elf_lines_open(struct jd_elf_file *file)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_nothing,
                                             .section_address = dwfl_offline_section_address};
    struct jd_elf_lines *lines =
        has_line_table(file) ? jd_arena_zeroed(&file->arena, 1, sizeof *lines) : NULL;
    if (!lines || !(lines->session = dwfl_begin(&callbacks)))
        return NULL;

    int fd = fcntl(file->fd, F_DUPFD_CLOEXEC, 0);
    Dwfl_Module *module = fd < 0 ? NULL : dwfl_report_offline(lines->session, "", "", fd);
    if (!module && fd >= 0)
        close(fd);
    dwfl_report_end(lines->session, NULL, NULL);

    Dwarf_Addr bias;
    Dwarf *dwarf = dwfl_module_getdwarf(module, &bias);
    lines->placed = dwfl_module_getelf(module, &bias);
    lines->bias = lines->placed && file->header.e_type == ET_REL ? bias : 0;
    Dwarf_CU *unit = NULL;
    struct unit_range range;
    while (dwarf && dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &range.unit, NULL) == 0) {
        Dwarf_Addr base;
        for (ptrdiff_t at = 0;
             (at = dwarf_ranges(&range.unit, at, &base, &range.start, &range.end)) > 0;)
            JD_APPEND(&file->arena, lines->ranges, range);
    }
    JD_SORT(&file->arena, lines->ranges);
    return lines;
}

void jd_elf_lines_close(struct jd_elf_lines *lines)
{
    if (lines)
        dwfl_end(lines->session);
}

static uint64_t address_of(Dwarf_Lines *table, size_t index)
{
    Dwarf_Addr address = 0;
    dwarf_lineaddr(dwarf_onesrcline(table, index), &address);
    return address;
}

static size_t first_row_from(Dwarf_Lines *table, size_t count, uint64_t address)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (address_of(table, middle) < address)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

void jd_elf_add_lines(struct jd_elf_file *file, const struct jd_elf_section *section,
                      struct jitdis_method *method)
{
    struct jd_elf_lines *lines = file->lines;
    GElf_Shdr placed;
    if (!lines || !gelf_getshdr(elf_getscn(lines->placed, elf_ndxscn(section->handle)), &placed))
        return;
    uint64_t shift = placed.sh_addr + lines->bias - section->header.sh_addr;
    uint64_t start = jitdis_method_address(method) + shift,
             end = start + jitdis_method_size(method);

    size_t after = JD_LOWER_BOUND(lines->ranges, start + 1), count;
    Dwarf_Lines *table;
    if (!after || start >= lines->ranges.at[after - 1].end ||
        dwarf_getsrclines(&lines->ranges.at[after - 1].unit, &table, &count) != 0)
        return;

    const char *path = NULL;
    struct jd_frame frame = {.bytecode_index = -1};
    for (size_t i = first_row_from(table, count, start); i < count && address_of(table, i) < end;
         i++) {
        Dwarf_Line *row = dwarf_onesrcline(table, i);
        const char *row_path = dwarf_linesrc(row, NULL, NULL);
        bool is_end = false;
        int line = 0;
        dwarf_lineendsequence(row, &is_end);
        dwarf_lineno(row, &line);
        /* Of several rows for one address, the last holds. */
        bool is_replaced = i + 1 < count && address_of(table, i + 1) == address_of(table, i);
        if (is_end || is_replaced || !row_path || line <= 0 ||
            (row_path == path && (uint32_t)line == frame.line))
            continue;

        if (row_path != path)
            frame.file = jd_arena_string(&method->arena, row_path);
        path = row_path;
        frame.line = (uint32_t)line;
        JD_APPEND(&method->arena, method->notes,
                  (struct jd_note){.address = address_of(table, i) - shift,
                                   .kind = JD_NOTE_SOURCE,
                                   .frame = jd_arena_copy(&method->arena, &frame, sizeof frame)});
    }
}
