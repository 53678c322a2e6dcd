/* Bytes to facts and text, for one instruction set and one thread.
 * A hit in the shape cache is inline; miss.c asks LLVM about the rest. */
#ifndef JD_ISA_DECODER_H
#define JD_ISA_DECODER_H

#include "base/arch.h"
#include "base/error.h"
#include "isa/cache.h"

struct jd_decoder_style {
    enum jitdis_syntax syntax;
    uint8_t operand_column; /* pads the mnemonic to this width; 0: one space */
    bool verbatim;          /* LLVM's default text: tabs, decimal, and distances for targets */
    bool uncached;          /* every instruction goes through LLVM: the cache's reference */
};

/* On ISAs other than x86 the one number of the word counts as the displacement. */
enum jd_number {
    JD_DISPLACEMENT,
    JD_IMMEDIATE,
    JD_TARGET,
    JD_NUMBER_COUNT,
};

enum {
    JD_READ_AHEAD = JD_MAX_INSN_SIZE + 8 /* how far from an instruction's start a hit may read */
};

struct jd_insn {
    struct jd_facts facts;
    uint8_t it_state; /* before it */
    uint32_t link;    /* holds until the decoder's next instruction */
    const uint8_t *bytes;
    /* By enum jd_number. Each means something only if the facts say that there is one. */
    uint64_t numbers[JD_NUMBER_COUNT];
};

enum jd_lookup {
    JD_BY_TRIE,  /* x86 */
    JD_BY_WORD,  /* 32 bits, little-endian */
    JD_BY_SPLIT, /* any other */
};

struct jd_decoder {
    enum jitdis_arch arch;
    const struct jd_isa *isa;
    struct jd_word (*split)(const uint8_t *bytes, size_t left); /* the ISA's; NULL for x86 */
    uint64_t address_mask;
    uint8_t lookup; /* enum jd_lookup */
    uint8_t unit;   /* as in jd_arch */
    /* Thumb's ITSTATE. Decoding moves it on; set it to 0 before decoding somewhere else. */
    uint8_t it_state;

    struct jd_decoder_style style;
    struct jd_llvm llvm;                /* in the style's syntax */
    struct jd_llvm intel;               /* if that is AT&T: x86 facts are read from Intel's text */
    uint64_t llvm_calls;                /* misses */
    uint8_t padded_tail[JD_READ_AHEAD]; /* stands in for the end of a buffer */

    /* Of the last miss. */
    char raw_text[JD_MAX_TEXT_SIZE];
    bool has_raw_text; /* in the style's syntax */

    struct jd_cache cache;
};

/* Reserves 8 MB, of which a small input touches 2. */
enum jitdis_status jd_decoder_create(enum jitdis_arch arch, struct jd_decoder_style style,
                                     struct jitdis_error *error, struct jd_decoder **out);
void jd_decoder_destroy(struct jd_decoder *decoder);

/* A decoder for each ISA, made when it is first needed. All zero but for `style` is an empty set.
 */
struct jd_decoders {
    struct jd_decoder_style style;
    struct jd_decoder *by_arch[JD_ARCH_COUNT];
};

enum jitdis_status jd_decoders_get(struct jd_decoders *decoders, enum jitdis_arch arch,
                                   struct jitdis_error *error, struct jd_decoder **out);
void jd_decoders_deinit(struct jd_decoders *decoders);

/* The steps that the functions below are made of. Loops that must be as fast as can be use them. */

/* The link of any instruction; of the unstored shape, if the cache will not have it. */
uint32_t jd_find_link_slowly(struct jd_decoder *decoder, const uint8_t *bytes, size_t left);
char *jd_put_text_slowly(struct jd_decoder *decoder, const struct jd_insn *insn, char *out);

/* 0 if it takes the slow way. JD_READ_AHEAD bytes must be readable. */
JD_HOT uint32_t jd_find_link(struct jd_decoder *decoder, enum jd_lookup lookup,
                             const uint8_t *bytes)
{
    return lookup == JD_BY_TRIE   ? jd_cache_find_x86(&decoder->cache, bytes)
           : lookup == JD_BY_WORD ? jd_cache_find_word(&decoder->cache, bytes)
                                  : 0;
}

JD_HOT uint64_t jd_read_number(const struct jd_number_field *field, const uint8_t *bytes)
{
    return (uint64_t)((int64_t)(jd_load(bytes + field->offset, 8, false) << field->left) >>
                      field->right) &
           field->mask;
}

JD_HOT uint64_t jd_shape_target(const struct jd_decoder *decoder, const struct jd_shape *shape,
                                uint64_t address, uint64_t number)
{
    return ((address & shape->pc_mask) + (uint64_t)shape->bias + (uint64_t)shape->scale * number) &
           decoder->address_mask;
}

JD_HOT size_t jd_sign_index(uint64_t number)
{
    return (number != 0) + (number >> 63);
}

/* For a link with one number, which is given, or else the target if the text ends in that.
 * NULL if no template has been learnt for it yet. */
JD_HOT char *jd_put_known_text(struct jd_decoder *decoder, const struct jd_shape *shape,
                               uint64_t number, char *out)
{
    uint32_t offset = shape->templates[jd_sign_index(number)];
    if (JD_UNLIKELY(!offset))
        return NULL;
    return jd_template_fill_one((const void *)(decoder->cache.pool + offset), number, out);
}

/* As jd_decode, for an instruction whose link is known. `readable` is `bytes`, or a padded copy. */
JD_HOT void jd_decode_linked(struct jd_decoder *decoder, uint32_t link, const uint8_t *bytes,
                             const uint8_t *readable, uint64_t address, struct jd_insn *insn)
{
    const struct jd_shape *shape = jd_cache_shape(&decoder->cache, link);
    insn->facts = shape->facts;
    insn->link = link;
    insn->bytes = bytes;
    uint64_t number = jd_read_number(&shape->numbers[JD_DISPLACEMENT], readable), distance = number;
    if (JD_UNLIKELY(shape->needs_split)) {
        struct jd_word word = decoder->split(bytes, link & JD_LINK_SIZE);
        number = (uint64_t)word.number;
        distance = (uint64_t)word.distance;
    }
    insn->numbers[JD_DISPLACEMENT] = number;
    insn->numbers[JD_IMMEDIATE] = jd_read_number(&shape->numbers[JD_IMMEDIATE], readable);
    insn->numbers[JD_TARGET] = jd_shape_target(decoder, shape, address, distance);
}

/* Decodes the instruction at `bytes`, of which `left` > 0 may be read. Never fails: bytes that are
 * no instruction give JD_FLOW_INVALID and a size from 1 to `left`. */
JD_HOT void jd_decode(struct jd_decoder *decoder, const uint8_t *bytes, size_t left,
                      uint64_t address, struct jd_insn *insn)
{
    const uint8_t *readable = bytes;
    if (JD_UNLIKELY(left < JD_READ_AHEAD))
        readable = memcpy(decoder->padded_tail, bytes, left);
    insn->it_state = decoder->it_state;
    uint32_t link = jd_find_link(decoder, decoder->lookup, readable);
    if (JD_UNLIKELY((link & JD_LINK_SIZE) - (size_t)1 >= left))
        link = jd_find_link_slowly(decoder, bytes, left);
    jd_decode_linked(decoder, link, bytes, readable, address, insn);
}

/* The same as `facts.size`, but known sooner, which the next instruction is waiting for. */
JD_HOT size_t jd_insn_size(const struct jd_insn *insn)
{
    return insn->link & JD_LINK_SIZE;
}

/* Means something if `facts.reference` is set. */
JD_HOT uint64_t jd_insn_target(const struct jd_insn *insn)
{
    return insn->numbers[JD_TARGET];
}

/* Writes the text of the instruction last decoded, unterminated, and returns its end.
 * `out` has JD_TEXT_ROOM bytes. The text is LLVM's, with an absolute target and tidy spacing; it
 * is printable ASCII without quotes or backslashes. */
JD_HOT char *jd_insn_text(struct jd_decoder *decoder, const struct jd_insn *insn, char *out)
{
    uint64_t number = insn->link & JD_LINK_IS_IMMEDIATE ? insn->numbers[JD_IMMEDIATE]
                                                        : insn->numbers[JD_DISPLACEMENT];
    number = insn->facts.flags & JD_TEXT_ENDS_IN_TARGET ? insn->numbers[JD_TARGET] : number;
    char *end =
        JD_LIKELY(insn->link & JD_LINK_HAS_ONE_NUMBER)
            ? jd_put_known_text(decoder, jd_cache_shape(&decoder->cache, insn->link), number, out)
            : NULL;
    if (JD_LIKELY(end))
        return end;
    struct jd_insn copy = *insn; /* so that the caller's can stay in registers */
    return jd_put_text_slowly(decoder, &copy, out);
}

#endif
