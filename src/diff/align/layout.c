/* Whether the producer says the same of two methods, at the same offsets. */
#include "diff/align/in_step.h"

static bool are_equal_words(const char *one, const char *other)
{
    return one == other || (one && other && strcmp(one, other) == 0);
}

bool jd_have_equal_entries(const struct jitdis_method *const methods[2])
{
    uint64_t shift = jd_shift_between(methods);
    bool are_equal = methods[0]->entries.count == methods[1]->entries.count;
    for (size_t i = 0; are_equal && i < methods[0]->entries.count; i++) {
        const struct jd_entry *one = &methods[0]->entries.at[i];
        const struct jd_entry *other = &methods[1]->entries.at[i];
        are_equal =
            one->address + shift == other->address && are_equal_words(one->name, other->name);
    }
    return are_equal;
}

static bool have_equal_segments(const struct jitdis_method *const methods[2])
{
    uint64_t shift = jd_shift_between(methods);
    bool are_equal = methods[0]->segments.count == methods[1]->segments.count;
    for (size_t i = 0; are_equal && i < methods[0]->segments.count; i++) {
        const struct jd_segment *one = &methods[0]->segments.at[i];
        const struct jd_segment *other = &methods[1]->segments.at[i];
        are_equal = one->address + shift == other->address && one->size == other->size &&
                    one->kind == other->kind;
    }
    return are_equal;
}

static bool have_equal_regions(const struct jitdis_method *const methods[2])
{
    uint64_t shift = jd_shift_between(methods);
    bool are_equal = methods[0]->regions.count == methods[1]->regions.count;
    for (size_t i = 0; are_equal && i < methods[0]->regions.count; i++) {
        const struct jd_region *one = &methods[0]->regions.at[i];
        const struct jd_region *other = &methods[1]->regions.at[i];
        bool has_base = one->kind == JD_REGION_TABLE_RELATIVE || one->kind == JD_REGION_TABLE_KEYED;
        are_equal = one->address + shift == other->address && one->size == other->size &&
                    one->kind == other->kind && one->arch == other->arch &&
                    one->entry_size == other->entry_size && one->first_case == other->first_case &&
                    (!has_base || one->base + shift == other->base);
    }
    return are_equal;
}

static bool have_equal_relocations(const struct jitdis_method *const methods[2])
{
    uint64_t shift = jd_shift_between(methods);
    bool are_equal = methods[0]->relocations.count == methods[1]->relocations.count;
    for (size_t i = 0; are_equal && i < methods[0]->relocations.count; i++) {
        const struct jd_relocation *one = &methods[0]->relocations.at[i];
        const struct jd_relocation *other = &methods[1]->relocations.at[i];
        are_equal = one->address + shift == other->address && one->size == other->size &&
                    one->anchor == other->anchor && one->pending == other->pending &&
                    one->has_target == other->has_target && are_equal_words(one->kind, other->kind);
    }
    return are_equal;
}

bool jd_have_one_layout(const struct jitdis_method *const methods[2])
{
    return methods[0]->arch == methods[1]->arch && methods[0]->runtime == methods[1]->runtime &&
           methods[0]->is_fragment == methods[1]->is_fragment && have_equal_segments(methods) &&
           have_equal_regions(methods) && have_equal_relocations(methods) &&
           jd_have_equal_entries(methods);
}
