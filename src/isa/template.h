/* An instruction's text with holes for its numbers. */
#ifndef JD_ISA_TEMPLATE_H
#define JD_ISA_TEMPLATE_H

#include "base/number.h"
#include "isa/llvm.h"

/* What may fill a hole. On ISAs other than x86 the one number counts as the displacement. */
enum jd_number {
    JD_DISPLACEMENT,
    JD_IMMEDIATE,
    JD_TARGET,
    JD_NUMBER_COUNT,
};

enum {
    /* Text is copied in blocks, so this much past its end is read, and may be written. */
    JD_TEXT_SLACK = 64,
    JD_TEXT_ROOM = JD_MAX_TEXT_SIZE + 2 * JD_NUMBER_ROOM + JD_TEXT_SLACK,
};

/* A hole shows (number * scale) & mask in hex. Signs and "0x" are part of the text around it. */
struct jd_template {
    uint64_t scales[2], masks[2];
    uint8_t numbers[2]; /* enum jd_number */
    uint8_t hole_count;
    uint8_t piece_sizes[3];
    char pieces[JD_MAX_TEXT_SIZE + JD_TEXT_SLACK]; /* the cache stores only the part in use */
};

/* Finds the numbers `wanted`, in that order, in `text`. False unless there is exactly one way to
 * explain the text by them. */
bool jd_template_learn(struct jd_template *template, const char *text, size_t size,
                       const uint64_t numbers[JD_NUMBER_COUNT], const uint8_t *wanted,
                       size_t wanted_count);

JD_HOT char *jd_copy_blocks(char *out, const char *from, size_t size, size_t block)
{
    memcpy(out, from, block);
    for (size_t done = block; JD_UNLIKELY(done < size); done += 16)
        memcpy(out + done, from + done, 16);
    return out + size;
}

/* The first hole is filled even if there is none, which beats a branch that cannot be predicted. */
JD_HOT char *jd_template_fill(const struct jd_template *template,
                              const uint64_t numbers[JD_NUMBER_COUNT], char *out)
{
    size_t hole_count = template->hole_count;
    size_t first = template->piece_sizes[0], second = template->piece_sizes[1];
    uint64_t number = numbers[template->numbers[0]] * template->scales[0] & template->masks[0];
    unsigned width = jd_hex_width(number);

    out = jd_copy_blocks(out, template->pieces, first, 48);
    jd_put_hex_digits(out, number, width);
    out = jd_copy_blocks(out + width - (hole_count == 0), template->pieces + first, second, 16);
    if (hole_count < 2)
        return out;
    number = numbers[template->numbers[1]] * template->scales[1] & template->masks[1];
    out = jd_put_hex_digits(out, number, jd_hex_width(number));
    return jd_copy_blocks(out, template->pieces + first + second, template->piece_sizes[2], 16);
}

#endif
