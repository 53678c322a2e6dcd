#include "read/codelets.h"

#include "base/arch.h"

enum {
    WORD = 8,
    LONGEST_HEADER = 3 * WORD,
    LAST_BYTECODE = 255,
};

/* A header has a description, a size and a bytecode or -1. Up to JDK 11 the size comes first. */
void jd_mark_codelet_headers(struct jitdis_method *method)
{
    const struct jd_segment *code = &method->segments.at[0];
    const struct jd_arch *arch = jd_arch(method->arch);
    if (strcmp(method->name, "Interpreter") != 0 || arch->pointer_size != WORD)
        return;
    for (size_t at = 0, size; code->size - at >= LONGEST_HEADER; at += size) {
        const uint8_t *header = code->bytes + at;
        bool is_size_first = jd_load(header + 4, 4, false) == 0;
        size_t end = is_size_first ? LONGEST_HEADER : 2 * WORD;
        size = jd_load(header + (is_size_first ? 0 : WORD), 4, arch->big_endian);
        int32_t bytecode =
            (int32_t)jd_load(header + (is_size_first ? 16 : 12), 4, arch->big_endian);
        if (size <= end || size % WORD || size > code->size - at || bytecode < -1 ||
            bytecode > LAST_BYTECODE)
            return;
        while (end < size - WORD && jd_load(header + end, WORD, false) == 0)
            end += WORD;
        JD_APPEND(&method->arena, method->regions,
                  (struct jd_region){code->address + at, end, .entry_size = WORD});
        JD_APPEND(&method->arena, method->entries, (struct jd_entry){code->address + at + end});
    }
}
