#include "isa/decoder.h"

#include <sys/mman.h>

#include "isa/x86.h"

enum jitdis_status jd_decoder_create(enum jitdis_arch arch, struct jd_decoder_style style,
                                     struct jitdis_error *error, struct jd_decoder **out)
{
    *out = NULL;
    const struct jd_isa *isa = jd_isa(arch);
    if (!isa)
        return jd_fail(error, JITDIS_UNSUPPORTED, "this build of jitdis does not decode %s code",
                       jitdis_arch_name(arch));
    /* Mapped, since calloc may clear all of it where most is never used. */
    struct jd_decoder *decoder =
        mmap(NULL, sizeof *decoder, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (decoder == MAP_FAILED)
        return jd_no_memory(error);

    decoder->arch = arch;
    decoder->isa = isa;
    decoder->split = isa->split;
    decoder->address_mask = jd_bits(UINT64_MAX, 0, 8U * jd_arch(arch)->pointer_size);
    decoder->unit = jd_arch(arch)->unit;
    decoder->style = style;
    bool is_att = jd_arch_is_x86(arch) && style.syntax == JITDIS_SYNTAX_ATT;
    decoder->style.syntax = is_att ? JITDIS_SYNTAX_ATT : JITDIS_SYNTAX_INTEL;
    if (!jd_llvm_init(&decoder->llvm, arch, is_att ? JD_LLVM_ATT : 0) ||
        (is_att && !jd_llvm_init(&decoder->intel, arch, 0))) {
        jd_decoder_destroy(decoder);
        return jd_no_memory(error);
    }
    *out = decoder;
    return JITDIS_OK;
}

void jd_decoder_destroy(struct jd_decoder *decoder)
{
    if (!decoder)
        return;
    jd_llvm_deinit(&decoder->llvm);
    jd_llvm_deinit(&decoder->intel);
    munmap(decoder, sizeof *decoder);
}

enum jitdis_status jd_decoders_get(struct jd_decoders *decoders, enum jitdis_arch arch,
                                   struct jitdis_error *error, struct jd_decoder **out)
{
    *out = decoders->by_arch[arch];
    if (*out)
        return JITDIS_OK;
    enum jitdis_status status = jd_decoder_create(arch, decoders->style, error, out);
    decoders->by_arch[arch] = *out;
    return status;
}

void jd_decoders_deinit(struct jd_decoders *decoders)
{
    for (size_t i = 0; i < JD_ARCH_COUNT; i++) {
        jd_decoder_destroy(decoders->by_arch[i]);
        decoders->by_arch[i] = NULL;
    }
}

/* Writes LLVM's text with single spaces, and with the operands at `column`. */
static char *put_tidy(char *out, const char *raw, size_t column)
{
    char *start = out;
    bool is_padded = column == 0;
    while (*raw) {
        if (*raw != ' ' && *raw != '\t') {
            *out++ = *raw++;
            continue;
        }
        while (*raw == ' ' || *raw == '\t')
            raw++;
        if (out == start || !*raw)
            continue;
        /* A prefix or "{nf}" is followed by a blank and LLVM's next tab, an operand by one. */
        bool is_prefix = out[-1] == '}' || (raw[-1] == '\t' && (raw[-2] == '\t' || raw[-2] == ' '));
        do
            *out++ = ' ';
        while (!is_padded && !is_prefix && out < start + column);
        is_padded |= !is_prefix;
    }
    return out;
}

/* The text of an instruction as LLVM alone gives it: what every template must agree with. */
static char *put_reference_text(const struct jd_decoder *decoder, const struct jd_insn *insn,
                                char *out)
{
    char *end = put_tidy(out, decoder->raw_text, decoder->style.operand_column);
    if (!(insn->facts.flags & JD_TEXT_ENDS_IN_TARGET))
        return end;
    /* The C interface prints the distance. */
    while (end > out && end[-1] != ' ' && end[-1] != ',')
        end--;
    return jd_put_hex(end, jd_insn_target(insn));
}

static void learn_template(struct jd_decoder *decoder, const struct jd_insn *insn, const char *text,
                           size_t size)
{
    uint8_t wanted[2];
    size_t count = 0;
    if (insn->facts.flags & JD_TEXT_ENDS_IN_TARGET)
        wanted[count++] = JD_TARGET;
    for (size_t i = 0; i < 2; i++) {
        uint8_t number = (uint8_t)(decoder->style.syntax == JITDIS_SYNTAX_ATT ? 1 - i : i);
        if (insn->shape->strides[number] && insn->numbers[number])
            wanted[count++] = number;
    }
    struct jd_template template;
    if (size < JD_MAX_TEXT_SIZE &&
        jd_template_learn(&template, text, size, insn->numbers, wanted, count))
        *jd_insn_template(insn) = jd_cache_add_template(&decoder->cache, &template);
}

char *jd_decoder_miss_text(struct jd_decoder *decoder, struct jd_insn insn, char *out)
{
    if (insn.facts.flow == JD_FLOW_INVALID)
        return mempcpy(out, "(bad)", 5);
    if (insn.shape != &decoder->unstored || !decoder->has_raw_text) {
        decoder->llvm_calls++;
        if (decoder->split)
            jd_llvm_decode(&decoder->llvm, insn.bytes, insn.facts.size, insn.it_state,
                           decoder->raw_text);
        else
            jd_x86_read(&decoder->llvm, decoder->arch == JITDIS_ARCH_X86_64, insn.bytes,
                        insn.facts.size, decoder->raw_text);
    }
    char *end = put_reference_text(decoder, &insn, out);
    if (insn.shape != &decoder->unstored)
        learn_template(decoder, &insn, out, (size_t)(end - out));
    return end;
}

/* A new shape gets its first template while LLVM's text is at hand. */
static struct jd_shape *adopt(struct jd_decoder *decoder, struct jd_shape *stored,
                              struct jd_insn insn)
{
    if (!stored)
        return &decoder->unstored;
    if (decoder->has_raw_text && insn.facts.flow != JD_FLOW_INVALID) {
        char text[JD_TEXT_ROOM];
        insn.shape = stored;
        learn_template(decoder, &insn, text,
                       (size_t)(put_reference_text(decoder, &insn, text) - text));
    }
    return stored;
}

static struct jd_shape plain_shape(struct jd_facts facts)
{
    uint64_t pc_mask = facts.flags & JD_IS_PC_RELATIVE ? UINT64_MAX << facts.page_bits : 0;
    return (struct jd_shape){.facts = facts, .pc_mask = pc_mask};
}

struct jd_shape *jd_decoder_miss_x86(struct jd_decoder *decoder, const uint8_t *bytes, size_t left)
{
    decoder->llvm_calls++;
    decoder->has_raw_text = decoder->style.syntax == JITDIS_SYNTAX_INTEL;
    struct jd_x86_reading reading =
        jd_x86_read(decoder->has_raw_text ? &decoder->llvm : &decoder->intel,
                    decoder->arch == JITDIS_ARCH_X86_64, bytes, left, decoder->raw_text);
    struct jd_facts facts = reading.facts;
    struct jd_shape *shape = &decoder->unstored;
    *shape = plain_shape(facts);
    shape->bias = facts.flags & JD_IS_PC_RELATIVE ? facts.size : 0;
    shape->gaps[JD_DISPLACEMENT] = (uint8_t)(-8 * facts.displacement.size & 63);
    shape->gaps[JD_IMMEDIATE] = (uint8_t)(-8 * facts.immediate.size & 63);
    if (facts.flow == JD_FLOW_INVALID || reading.is_lone_prefix || decoder->style.uncached)
        return shape;

    shape->strides[JD_DISPLACEMENT] =
        facts.displacement.size && facts.reference != JD_REFERS_TO_CODE;
    if (facts.immediate.size && !reading.is_immediate_opcode)
        shape->strides[JD_IMMEDIATE] = shape->strides[JD_DISPLACEMENT] ? JD_SIGN_COUNT : 1;
    uint8_t padded[JD_MAX_INSN_SIZE + 8] = {0};
    memcpy(padded, bytes, facts.size);
    struct jd_insn insn = {.facts = facts,
                           .numbers = {jd_x86_number(padded, facts.displacement, shape->gaps[0]),
                                       jd_x86_number(padded, facts.immediate, shape->gaps[1])}};
    return adopt(decoder, jd_cache_add_x86(&decoder->cache, shape, bytes), insn);
}

struct jd_shape *jd_decoder_miss_word(struct jd_decoder *decoder, const uint8_t *bytes, size_t left,
                                      uint64_t key)
{
    decoder->llvm_calls++;
    decoder->has_raw_text = true;
    struct jd_word word = decoder->split(bytes, left);
    bool is_valid =
        word.size <= left && jd_llvm_decode(&decoder->llvm, bytes, word.size, decoder->it_state,
                                            decoder->raw_text) == word.size;
    struct jd_facts facts =
        is_valid ? decoder->isa->describe(word.bits) : jd_flow_facts(JD_FLOW_INVALID);
    /* A PowerPC prefix that fits nothing is passed over alone. */
    facts.size = (uint8_t)JD_MIN(!is_valid && word.size == 8 ? 4 : word.size, left);
    if (decoder->it_state && is_valid && facts.flow >= JD_FLOW_JUMP)
        facts.flow = JD_FLOW_BRANCH;

    struct jd_shape *shape = &decoder->unstored;
    *shape = plain_shape(facts);
    if (facts.size != word.size || decoder->style.uncached)
        return shape;
    shape->key = key;
    shape->strides[JD_DISPLACEMENT] = word.mask && !(facts.flags & JD_TEXT_ENDS_IN_TARGET);
    struct jd_insn insn = {.facts = facts, .numbers = {(uint64_t)word.number}};
    return adopt(decoder, jd_cache_add_word(&decoder->cache, shape), insn);
}
