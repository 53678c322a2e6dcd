/* A compiled method's own relocations. Each is 16 bits: a type, a format, and the distance from the
 * one before. The widths vary by release and CPU, so the ones that fit the instructions are used.
 */
#include "base/limits.h"
#include "runtime/hotspot/jvm.h"

struct packed {
    const uint16_t *at;
    size_t count;
};

/* Returns how many, or SIZE_MAX if they make no sense this way. */
static size_t unpack(const struct jd_blob *blob, struct packed packed, struct jd_packing packing,
                     struct jd_jvm_relocation *out)
{
    unsigned rest_bits = 16U - packing.type_bits;
    struct jd_jvm_relocation next = {.address = blob->content};
    size_t count = 0;
    for (size_t i = 0; i < packed.count; i++) {
        unsigned type = packed.at[i] >> rest_bits;
        uint16_t number = (uint16_t)jd_bits(packed.at[i], 0, rest_bits - 1);
        if (type != JD_JVM_PREFIX) {
            next.address +=
                jd_bits(packed.at[i], 0, rest_bits - packing.format_bits) * packing.unit;
            next.type = (uint8_t)type;
            if (type >= JD_JVM_TYPE_COUNT || next.address > blob->code_end)
                return SIZE_MAX;
            out[count] = next;
            count += type != 0;
            next.data[0] = next.data[1] = 0;
        } else if (!jd_bits(packed.at[i], rest_bits - 1, 1)) {
            next.data[0] = number;
        } else if (number < packed.count - i) { /* it counts the data that follows */
            memcpy(next.data, packed.at + i + 1, JD_MIN(number, 2U) * sizeof *next.data);
            i += number;
        } else {
            return SIZE_MAX;
        }
    }
    return count;
}

/* Each relocation lies at the start of an instruction, and each call into other code has one. */
static bool fits(const struct jd_sites *sites, const struct jd_blob *blob,
                 const struct jd_jvm_relocation *all, size_t count)
{
    const struct jd_jvm_relocation *next = all;
    for (const struct jd_site *site = sites->at; site < sites->at + sites->count; site++) {
        bool has_one = false;
        for (; next < all + count && next->address < site->address + site->size; next++) {
            has_one |= next->address == site->address;
            if (next->address > site->address && next->type < JD_JVM_PREFIX)
                return false;
        }
        if (!has_one && site->flow == JD_FLOW_CALL && site->reference == JD_REFERS_TO_CODE &&
            site->start == site->address &&
            site->target - blob->code >= blob->code_end - blob->code)
            return false;
    }
    return true;
}

size_t jd_jvm_read_relocations(struct jd_jvm *jvm, const struct jd_sites *sites,
                               struct jd_arena *arena, struct jd_jvm_relocation **out)
{
    const struct jd_blob *blob = &jvm->current;
    uint64_t size = blob->relocations_end - blob->relocations;
    if (!size || size > JD_MAX_METHOD_SIZE >> 4)
        return 0;
    uint16_t *words = jd_arena_alloc(arena, size);
    struct packed packed = {words, size / sizeof *words};
    *out = jd_arena_alloc(arena, (packed.count + 1) * sizeof **out);
    if (!words || !*out || jvm->live->read(jvm->live, blob->relocations, words, size) != size)
        return 0;

    /* The first attempt repeats what fitted last. */
    for (unsigned attempt = !jvm->packing.unit; attempt <= 2 * 5 * 2; attempt++) {
        unsigned choice = attempt - 1;
        struct jd_packing packing =
            attempt ? (struct jd_packing){(uint8_t)(4 + choice % 2), (uint8_t)(choice / 2 % 5),
                                          choice < 10 ? 1 : 4}
                    : jvm->packing;
        size_t count = unpack(blob, packed, packing, *out);
        if (count != SIZE_MAX && fits(sites, blob, *out, count)) {
            jvm->packing = packing;
            return count;
        }
    }
    return 0;
}
