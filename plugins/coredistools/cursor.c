#include "cursor.h"

#include "isa/text.h"
#include "isa/x86.h"

enum {
    PAGE_OFFSET = 0xfff,
};

/* Callers give any number: one with Thumb's low bit, or a 64-bit host's pointer for 32-bit code. */
static uint64_t address_to_analyse_at(const struct cdt_cursor *cursor)
{
    uint64_t highest = cursor->decoder->address_mask;
    uint64_t address = cursor->address & highest & -(uint64_t)cursor->decoder->unit;
    return cursor->size > highest - address ? address & PAGE_OFFSET : address;
}

static enum jitdis_status analyse(struct cdt_engine *engine, struct jd_decoders *decoders,
                                  struct cdt_cursor *cursor, struct jitdis_error *error)
{
    if (cursor->size > JD_MAX_METHOD_SIZE)
        return jd_fail(error, JITDIS_UNSUPPORTED,
                       "a block of %zu bytes is over the limit of %zu; pass it in parts",
                       cursor->size, JD_MAX_METHOD_SIZE);
    struct jd_segment code = {address_to_analyse_at(cursor), cursor->bytes, cursor->size};
    struct jitdis_method method = {.name = "", .arch = engine->arch, .segments = {&code, 1, 1}};
    struct jd_analysis analysis;
    /* Thumb code may find its pool by an absolute address. */
    struct jd_analysis_options options = {.no_blocks = true,
                                          .no_notes = engine->arch != JITDIS_ARCH_THUMB};
    enum jitdis_status status =
        jd_analyse(&method, &options, decoders, &engine->arena, error, &analysis);
    if (status == JITDIS_OK && analysis.data.count) {
        cursor->data = analysis.data.at;
        cursor->data_end = analysis.data.at + analysis.data.count;
        cursor->data_base = code.address;
        cursor->code_end = 0;
    }
    return status;
}

bool cdt_find_pools(const CorDisasm *handle, struct jd_decoders *decoders,
                    struct cdt_cursor *cursor)
{
    struct cdt_engine *engine = handle->engine;
    bool has_pools = engine->arch == JITDIS_ARCH_AARCH64 || engine->arch == JITDIS_ARCH_THUMB;
    struct jitdis_error error;
    enum jitdis_status status = jd_decoders_get(decoders, engine->arch, &error, &cursor->decoder);
    if (status == JITDIS_OK && has_pools && cursor->size)
        status = analyse(engine, decoders, cursor, &error);
    if (status != JITDIS_OK)
        handle->print->Error("%s", error.message);
    return status == JITDIS_OK;
}

size_t cdt_data_size(struct cdt_cursor *cursor)
{
    uint64_t address = cursor->data_base + cursor->offset;
    while (cursor->data != cursor->data_end &&
           cursor->data->address + cursor->data->size <= address)
        cursor->data++;
    const struct jd_data *data = cursor->data;
    if (data == cursor->data_end || data->address > address) {
        cursor->code_end =
            data == cursor->data_end ? cursor->size : (size_t)(data->address - cursor->data_base);
        return 0;
    }
    size_t into_entry = (size_t)(address - data->address) % data->entry_size,
           size = CDT_WIDEST_WORD;
    while (into_entry + size > data->entry_size || into_entry % size)
        size /= 2;
    return size;
}

bool cdt_is_all_prefixes(const struct jd_decoder *decoder, const uint8_t *bytes, size_t size)
{
    return jd_arch_is_x86(decoder->arch) &&
           jd_x86_prefix_count(decoder->arch == JITDIS_ARCH_X86_64, bytes, size) == size;
}

char *cdt_put_text(const struct cdt_cursor *cursor, struct cdt_step *step, char *out)
{
    struct jd_decoder *decoder = cursor->decoder;
    char *end = jd_insn_text(decoder, &step->insn, out);
    if (decoder->split || JD_LIKELY(!jd_verbatim_has_prefix(out, end)))
        return end;

    uint8_t padded[2 * JD_MAX_INSN_SIZE] = {0};
    size_t size = jd_llvm_decode(&decoder->llvm, memcpy(padded, step->bytes, step->size),
                                 sizeof padded, 0, out);
    if (!size) /* a run of prefixes so long that LLVM takes it only with what follows */
        return jd_insn_text(decoder, &step->insn, out);
    if (size < step->size) {
        step->kind = CDT_PREFIX;
        step->size = size;
    }
    return out + strlen(out);
}

char *cdt_put_place(const struct cdt_cursor *cursor, size_t size, char *out)
{
    uintptr_t address = cursor->address + cursor->offset;
    out = jd_put_hex_digits(out, address, jd_hex_width(address));
    *out++ = ':';
    *out = ' ';
    for (size_t i = 0; i < size; i++) {
        *out = ' ';
        out = jd_put_hex_byte(out + 1, cursor->bytes[cursor->offset + i]);
    }
    return out + !size;
}

void cdt_report_undecodable(const CorDisasm *handle, const struct cdt_cursor *cursor, size_t size)
{
    char place[CDT_PLACE_ROOM];
    *cdt_put_place(cursor, size, place) = '\0';
    handle->print->Error("Decode Failure %s@ offset:instr %s", cursor->name, place);
}
