/* A linked file does not say where its strings and other unnamed constants start. Each starts where
 * some instruction refers to it, so this sweeps all of the file's code once, and notes those
 * places.
 */
#include "base/sort.h"
#include "diff/judge/base.h"
#include "diff/judge/extent.h"

struct survey {
    struct jd_decoder *decoder;
    const struct jd_arch *arch;
    struct jd_image *image;
    uint64_t low, high; /* around all read-only data */

    /* What the instructions so far have left in the registers. */
    uint64_t values[JD_NO_REGISTER];
    uint32_t known; /* a bit for each */
};

static void note(struct survey *survey, uint64_t address)
{
    if (address - survey->low >= survey->high - survey->low)
        return;
    const struct jd_area *area = jd_image_area(survey->image, address);
    if (area && area->kind == JD_AREA_READ_ONLY)
        JD_APPEND(&survey->image->arena, survey->image->starts, address);
}

static void note_x86(struct survey *survey, const struct jd_insn *insn)
{
    const struct jd_image *image = survey->image;
    bool is_fixed = image->kind == JD_IMAGE_FIXED;
    if (is_fixed && insn->facts.immediate.size >= 4)
        note(survey, insn->numbers[JD_IMMEDIATE]);
    if (insn->facts.displacement.size >= 4 && !insn->facts.reference &&
        (is_fixed || survey->arch->pointer_size == 4))
        note(survey, (uint32_t)(insn->numbers[JD_DISPLACEMENT] + (is_fixed ? 0 : image->base)));
}

/* The first part of an address is kept in its register, and the second is noted. */
static void note_parts(struct survey *survey, const struct jd_insn *insn,
                       const struct jd_area *area, uint64_t address)
{
    struct jd_effect effect = survey->decoder->isa->effect(insn->bytes, &insn->facts, address);
    unsigned from = effect.base == JD_NO_REGISTER ? effect.index : effect.base;
    bool is_base = from == jd_base_register(survey->decoder->arch);
    bool is_known = from < JD_NO_REGISTER && (is_base || survey->known >> from & 1) &&
                    jd_uses_only(&effect, from);
    bool is_set = effect.operation == JD_OP_ADD && from == JD_NO_REGISTER &&
                  insn->facts.reference != JD_REFERS_TO_ADDRESS;
    uint64_t value = jd_apply_effect(&effect, !is_known ? 0
                                              : is_base ? survey->image->base
                                                        : survey->values[from]);
    value &= survey->decoder->address_mask;
    bool is_upper = is_set || (is_known && is_base && jd_is_upper_part(&effect));
    if (is_known && !is_upper)
        note(survey, value);
    /* ARM loads the distance to a constant from a pool. */
    uint64_t literal = jd_insn_target(insn) - area->address;
    if (insn->facts.data_size == 4 && survey->arch->pointer_size == 4 && area->size >= 4 &&
        literal <= area->size - 4) {
        is_upper = true;
        value = jd_load(area->bytes + literal, 4, false);
        if (survey->image->kind == JD_IMAGE_FIXED)
            note(survey, value);
    }
    bool is_end = insn->facts.flow == JD_FLOW_CALL || insn->facts.flow == JD_FLOW_RETURN;
    survey->known &= is_end ? 0 : ~effect.clobbers;
    if (effect.to < JD_NO_REGISTER) {
        survey->known = (survey->known & ~(1U << effect.to)) | (uint32_t)is_upper << effect.to;
        survey->values[effect.to] = value;
    }
}

static void sweep(struct survey *survey, const struct jd_area *area)
{
    struct jd_insn insn;
    for (size_t at = 0; at < area->size; at += jd_insn_size(&insn)) {
        jd_decode(survey->decoder, area->bytes + at, area->size - at, area->address + at, &insn);
        uint8_t reference = insn.facts.reference;
        if (reference == JD_REFERS_TO_DATA || reference == JD_REFERS_TO_ADDRESS)
            note(survey, jd_insn_target(&insn));
        if (insn.facts.flow == JD_FLOW_INVALID)
            continue;
        if (survey->decoder->split)
            note_parts(survey, &insn, area, area->address + at);
        else
            note_x86(survey, &insn);
    }
}

/* No instruction refers to the strings that a table of distances lists. */
static void note_tables(struct survey *survey)
{
    struct jd_image *image = survey->image;
    JD_SORT(&image->arena, image->starts);
    for (size_t i = 0, count = image->starts.count; i < count; i++) {
        uint64_t start = image->starts.at[i];
        const struct jd_area *area = jd_image_area(image, start);
        uint64_t size = area->address + area->size - start;
        size = i + 1 < count ? JD_MIN(size, image->starts.at[i + 1] - start) : size;
        const uint8_t *bytes = area->bytes + (start - area->address);
        size = jd_constant_table_size(image, survey->arch, start, bytes, size);
        for (size_t at = 0; at < size; at += 4)
            note(survey, jd_table_target(survey->arch, start, bytes, at, 4));
    }
}

static void add_starts(struct jd_image *image, void *user)
{
    struct survey *survey = user;
    const struct jd_area *end = image->areas.at + image->areas.count;
    for (const struct jd_area *area = image->areas.at; area < end; area++)
        if (area->kind == JD_AREA_READ_ONLY) {
            survey->low = survey->high ? survey->low : area->address;
            survey->high = area->address + area->size;
        }
    for (const struct jd_area *area = image->areas.at; area < end; area++)
        if (area->kind == JD_AREA_CODE && area->bytes)
            sweep(survey, area);
    note_tables(survey);
}

/* The items that are being judged depend on the state of their decoder, so this takes its own. */
bool jd_survey_constants(struct jd_judge *judge, size_t side)
{
    struct jd_image *image = judge->images[side];
    if (atomic_load(&image->is_surveyed))
        return true;
    struct survey survey = {.arch = judge->arch, .image = image};
    bool is_done = jd_decoder_create(jd_method_of(judge, side)->arch, (struct jd_decoder_style){0},
                                     NULL, &survey.decoder) == JITDIS_OK &&
                   jd_image_survey(image, add_starts, &survey);
    jd_decoder_destroy(survey.decoder);
    judge->namings->failed |= !is_done;
    return is_done;
}
