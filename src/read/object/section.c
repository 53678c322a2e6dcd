#include "read/object/section.h"

#include "base/sort.h"

void jd_section_sort_symbols(struct jd_arena *scratch, struct jd_section *section)
{
    JD_SORT(scratch, section->symbols);
    /* The best name for an address goes first. */
    struct jd_section_symbol *symbols = section->symbols.at;
    for (size_t i = 1, first = 0; i < section->symbols.count; i++) {
        if (symbols[i].address != symbols[first].address) {
            first = i;
        } else if (symbols[i].role < symbols[first].role) {
            struct jd_section_symbol better = symbols[i];
            symbols[i] = symbols[first];
            symbols[first] = better;
        }
    }
}

void jd_section_add_names(const struct jd_section *section, struct jd_symbols *symbols)
{
    for (size_t i = 0; i < section->symbols.count; i++) {
        const struct jd_section_symbol *symbol = &section->symbols.at[i];
        if (i + JD_NAMES_AHEAD < section->symbols.count)
            __builtin_prefetch(symbol[JD_NAMES_AHEAD].name);
        if (symbol->role < JD_MARKS_UNNAMED && (i == 0 || symbol[-1].address != symbol->address))
            jd_symbols_add(symbols,
                           (struct jd_symbol){.address = symbol->address,
                                              .name = symbol->name,
                                              .size = (uint32_t)symbol->size,
                                              .name_size = (uint32_t)strlen(symbol->name)});
    }
}
