#include "diff/judge/encoding.h"

unsigned jd_x86_jump_kind(const struct jd_item *item)
{
    const uint8_t *bytes = item->bytes;
    if (item->kind != JD_ITEM_INSN || item->decoder->split)
        return 0;
    if (bytes[0] == 0xeb || bytes[0] == 0xe9)
        return 0xeb;
    return bytes[0] >> 4 == 7                       ? bytes[0]
           : bytes[0] == 0x0f && bytes[1] >> 4 == 8 ? bytes[1] - 0x10U
                                                    : 0;
}

/* Not every ISA says which bits hold numbers, so this flips the bit and sees what changes. */
static bool is_number_bit(const struct jd_decoder *decoder, const struct jd_insn *insn, size_t bit)
{
    uint8_t flipped[8];
    size_t size = insn->facts.size;
    memcpy(flipped, insn->bytes, size);
    flipped[bit / 8] ^= (uint8_t)(1U << bit % 8);
    struct jd_word word = decoder->split(insn->bytes, size), other = decoder->split(flipped, size);
    if (other.size != size)
        return false;
    if ((word.bits ^ other.bits) & word.mask)
        return true;
    struct jd_facts facts = decoder->isa->describe(word.bits);
    struct jd_facts other_facts = decoder->isa->describe(other.bits);
    if (memcmp(&facts, &other_facts, sizeof facts) != 0)
        return false;
    facts.size = (uint8_t)size;
    if (facts.reference)
        return word.distance != other.distance;
    struct jd_effect one = decoder->isa->effect(insn->bytes, &facts, 0);
    struct jd_effect two = decoder->isa->effect(flipped, &facts, 0);
    return one.value != two.value && one.operation == two.operation && one.to == two.to &&
           one.base == two.base && one.index == two.index && one.size == two.size &&
           one.keep == two.keep;
}

bool jd_only_numbers_differ(const struct jd_decoder *decoder, const struct jd_insn *one,
                            const struct jd_insn *other)
{
    size_t size = one->facts.size;
    if (memcmp(&one->facts, &other->facts, sizeof one->facts) != 0)
        return false;
    uint64_t changed = jd_load(one->bytes, size, false) ^ jd_load(other->bytes, size, false);
    if (!changed)
        return true;
    struct jd_word word = decoder->split(one->bytes, size);
    if (!((word.bits ^ decoder->split(other->bytes, size).bits) & ~word.mask))
        return true;
    for (; changed; changed &= changed - 1) {
        size_t bit = (size_t)__builtin_ctzll(changed);
        if (!is_number_bit(decoder, one, bit) && !is_number_bit(decoder, other, bit))
            return false;
    }
    return true;
}
