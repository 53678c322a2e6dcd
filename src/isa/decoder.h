/* Bytes to facts and text, for one instruction set and one thread.
 * A hit in the shape cache is inline; decoder.c asks LLVM about the rest. */
#ifndef JD_ISA_DECODER_H
#define JD_ISA_DECODER_H

#include "base/arch.h"
#include "base/error.h"
#include "isa/cache.h"

struct jd_decoder_style {
    enum jitdis_syntax syntax;
    uint8_t operand_column; /* pads the mnemonic to this width; 0: one space */
    bool uncached;          /* every instruction goes through LLVM: the cache's reference */
};

struct jd_insn {
    struct jd_facts facts;
    uint8_t it_state; /* before it */
    const uint8_t *bytes;
    /* By enum jd_number. Each means something only if the facts say that there is one. */
    uint64_t numbers[JD_NUMBER_COUNT];
    struct jd_shape *shape; /* holds until the decoder's next instruction */
};

struct jd_decoder {
    enum jitdis_arch arch;
    const struct jd_isa *isa;
    struct jd_word (*split)(const uint8_t *bytes, size_t left); /* the ISA's, one load nearer */
    uint64_t address_mask;
    uint8_t unit; /* as in jd_arch */
    /* Thumb's ITSTATE. Decoding moves it on; set it to 0 before decoding somewhere else. */
    uint8_t it_state;

    struct jd_decoder_style style;
    struct jd_llvm llvm;     /* in the style's syntax */
    struct jd_llvm intel;    /* if that is AT&T: x86 facts are read from Intel's text */
    uint64_t llvm_calls;     /* misses */
    uint8_t padded_tail[32]; /* x86 reads ahead, which the end of a buffer cannot bear */

    /* The last miss. `unstored` serves as its shape if the cache does not take it. */
    struct jd_shape unstored;
    char raw_text[JD_MAX_TEXT_SIZE];
    bool has_raw_text; /* in the style's syntax */

    struct jd_cache cache;
};

/* Reserves 8 MB, of which only what is used is ever touched. */
enum jitdis_status jd_decoder_create(enum jitdis_arch arch, struct jd_decoder_style style,
                                     struct jitdis_error *error, struct jd_decoder **out);
void jd_decoder_destroy(struct jd_decoder *decoder);

struct jd_shape *jd_decoder_miss_x86(struct jd_decoder *decoder, const uint8_t *bytes, size_t left);
struct jd_shape *jd_decoder_miss_word(struct jd_decoder *decoder, const uint8_t *bytes, size_t left,
                                      uint64_t key);
char *jd_decoder_miss_text(struct jd_decoder *decoder, struct jd_insn insn, char *out);

JD_HOT uint64_t jd_x86_number(const uint8_t *bytes, struct jd_field field, unsigned gap)
{
    return (uint64_t)((int64_t)(jd_load(bytes + field.offset, 8, false) << gap) >> gap);
}

JD_HOT void jd_decode_x86(struct jd_decoder *decoder, const uint8_t *bytes, size_t left,
                          uint64_t address, struct jd_insn *insn)
{
    const uint8_t *readable = bytes;
    if (JD_UNLIKELY(left < JD_MAX_INSN_SIZE + 8))
        readable = memcpy(decoder->padded_tail, bytes, left);

    uint32_t link = jd_cache_find_x86(&decoder->cache, readable);
    size_t size = link & 0xff;
    struct jd_shape *shape = jd_cache_shape(&decoder->cache, link >> 8);
    if (JD_UNLIKELY(size - 1 >= left)) {
        shape = jd_decoder_miss_x86(decoder, bytes, left);
        size = shape->facts.size;
    }
    insn->facts = shape->facts;
    insn->facts.size = (uint8_t)size; /* the next instruction need not wait for the shape */
    insn->it_state = 0;
    insn->bytes = bytes;
    insn->shape = shape;
    uint64_t displacement = jd_x86_number(readable, shape->facts.displacement, shape->gaps[0]);
    insn->numbers[JD_DISPLACEMENT] = displacement;
    insn->numbers[JD_IMMEDIATE] = jd_x86_number(readable, shape->facts.immediate, shape->gaps[1]);
    insn->numbers[JD_TARGET] =
        ((address & shape->pc_mask) + shape->bias + displacement) & decoder->address_mask;
}

JD_HOT void jd_decode_word(struct jd_decoder *decoder, const uint8_t *bytes, size_t left,
                           uint64_t address, struct jd_insn *insn)
{
    struct jd_word word = decoder->split(bytes, left);
    uint8_t it_state = decoder->it_state;
    /* Only the condition of an IT block matters, and that there is one. */
    uint64_t key = (word.bits & ~word.mask) | (uint64_t)(it_state ? it_state | 15 : 0) << 48;
    uint32_t offset = *jd_cache_find_word(&decoder->cache, key);
    struct jd_shape *shape = jd_cache_shape(&decoder->cache, offset);
    size_t size = word.size;
    if (JD_UNLIKELY(!offset || size > left)) {
        shape = jd_decoder_miss_word(decoder, bytes, left, key);
        size = shape->facts.size;
    }
    if (JD_UNLIKELY(decoder->arch == JITDIS_ARCH_THUMB))
        decoder->it_state =
            jd_next_it_state(it_state, shape->facts.flow == JD_FLOW_INVALID ? 0 : word.bits);
    insn->facts = shape->facts;
    insn->facts.size = (uint8_t)size;
    insn->it_state = it_state;
    insn->bytes = bytes;
    insn->shape = shape;
    insn->numbers[JD_DISPLACEMENT] = (uint64_t)word.number;
    insn->numbers[JD_IMMEDIATE] = 0;
    insn->numbers[JD_TARGET] =
        ((address & shape->pc_mask) + (uint64_t)word.distance) & decoder->address_mask;
}

/* Decodes the instruction at `bytes`, of which `left` > 0 may be read. Never fails: bytes that are
 * no instruction give JD_FLOW_INVALID and a size from 1 to `left`. */
JD_HOT void jd_decode(struct jd_decoder *decoder, const uint8_t *bytes, size_t left,
                      uint64_t address, struct jd_insn *insn)
{
    if (decoder->split)
        jd_decode_word(decoder, bytes, left, address, insn);
    else
        jd_decode_x86(decoder, bytes, left, address, insn);
}

/* Means something if `facts.reference` is set. */
JD_HOT uint64_t jd_insn_target(const struct jd_insn *insn)
{
    return insn->numbers[JD_TARGET];
}

JD_HOT uint32_t *jd_insn_template(const struct jd_insn *insn)
{
    size_t index = 0;
    for (size_t i = 0; i < 2; i++)
        index += insn->shape->strides[i] * ((insn->numbers[i] != 0) + (insn->numbers[i] >> 63));
    return &insn->shape->templates[index];
}

/* Writes the text of the instruction last decoded, unterminated, and returns its end.
 * `out` has JD_TEXT_ROOM bytes. The text is LLVM's, with an absolute target and tidy spacing; it
 * is printable ASCII without quotes or backslashes. */
JD_HOT char *jd_insn_text(struct jd_decoder *decoder, const struct jd_insn *insn, char *out)
{
    uint32_t offset = *jd_insn_template(insn);
    if (JD_UNLIKELY(!offset))
        return jd_decoder_miss_text(decoder, *insn, out);
    return jd_template_fill((const void *)(decoder->cache.pool + offset), insn->numbers, out);
}

/* A decoder for each ISA, made when it is first needed. All zero but for `style` is an empty set.
 */
struct jd_decoders {
    struct jd_decoder_style style;
    struct jd_decoder *by_arch[JD_ARCH_COUNT];
};

enum jitdis_status jd_decoders_get(struct jd_decoders *decoders, enum jitdis_arch arch,
                                   struct jitdis_error *error, struct jd_decoder **out);
void jd_decoders_deinit(struct jd_decoders *decoders);

#endif
