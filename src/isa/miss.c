/* What the shape cache does not know: asking LLVM, and learning from its answer. */
#include "isa/decoder.h"
#include "isa/x86.h"

#define UNSTORED_LINK ((uint32_t)JD_UNSTORED << JD_LINK_SHIFT)

static bool shows_target(const struct jd_decoder *decoder, const struct jd_facts *facts)
{
    return facts->flags & JD_TEXT_ENDS_IN_TARGET && !decoder->style.verbatim;
}

/* Writes LLVM's text with single spaces, and with the operands at `column`. */
static char *put_tidy(char *out, const char *raw, size_t column)
{
    char *start = out;
    bool is_padded = column == 0;
    while (*raw) {
        if (*raw > ' ') {
            *out++ = *raw++;
            continue;
        }
        while (*raw && *raw <= ' ')
            raw++;
        if (out == start || !*raw)
            continue;
        /* A prefix or "{nf}" is followed by a blank and LLVM's next tab, a mnemonic by one. */
        bool is_prefix = out[-1] == '}' || (raw[-1] == '\t' && raw[-2] <= ' ');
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
    if (insn->facts.flow == JD_FLOW_INVALID)
        return mempcpy(out, "(bad)", 5);
    if (decoder->style.verbatim)
        return stpcpy(out, decoder->raw_text);
    char *end = put_tidy(out, decoder->raw_text, decoder->style.operand_column);
    if (!shows_target(decoder, &insn->facts))
        return end;
    /* The C interface prints the distance. */
    while (end > out && end[-1] != ' ' && end[-1] != ',')
        end--;
    return jd_put_hex(end, jd_insn_target(insn));
}

static uint32_t *template_of(struct jd_shape *shape, const struct jd_insn *insn)
{
    return &shape->templates[shape->numbers[0].stride * jd_sign_index(insn->numbers[0]) +
                             shape->numbers[1].stride * jd_sign_index(insn->numbers[1])];
}

static void learn_template(struct jd_decoder *decoder, const struct jd_insn *insn, const char *text,
                           size_t size)
{
    struct jd_shape *shape = jd_cache_shape(&decoder->cache, insn->link);
    struct jd_template template;
    uint64_t numbers[2];
    size_t count = 0;
    uint8_t first_number = 0;
    for (uint8_t i = 0; i < 2; i++) {
        uint8_t number = decoder->style.syntax == JITDIS_SYNTAX_ATT ? 1 - i : i;
        if (shape->numbers[number].stride && insn->numbers[number]) {
            first_number = count ? first_number : number;
            numbers[count++] = insn->numbers[number];
        }
    }
    if (size >= JD_MAX_TEXT_SIZE)
        return;
    if (shows_target(decoder, &insn->facts))
        jd_template_learn_target(&template, text, size);
    else if (!jd_template_learn(&template, text, size, numbers, count) ||
             (template.is_decimal && !decoder->style.verbatim && !decoder->isa->prints_decimal &&
              insn->link & JD_LINK_HAS_ONE_NUMBER))
        return;
    template.first_number = first_number;

    uint32_t offset = *template_of(shape, insn) = jd_cache_add_template(&decoder->cache, &template);
    if (!shape->numbers[0].stride && !shape->numbers[1].stride)
        shape->templates[1] = shape->templates[2] = offset;
}

char *jd_put_text_slowly(struct jd_decoder *decoder, uint32_t link, const uint8_t *readable,
                         uint8_t it_state, uint64_t target, char *out)
{
    struct jd_insn again, *insn = &again;
    jd_decode_linked(decoder, link, readable, readable, 0, insn);
    insn->it_state = it_state;
    insn->numbers[JD_TARGET] = target;

    uint32_t offset = *template_of(jd_cache_shape(&decoder->cache, insn->link), insn);
    if (offset)
        return jd_template_fill((const void *)(decoder->cache.pool + offset), insn->numbers, out);

    if (insn->facts.flow != JD_FLOW_INVALID &&
        (jd_is_stored(insn->link) || !decoder->has_raw_text)) {
        decoder->llvm_calls++;
        if (decoder->split)
            jd_llvm_decode(&decoder->llvm, insn->bytes, insn->facts.size, insn->it_state,
                           decoder->raw_text);
        else
            jd_x86_read(&decoder->llvm, decoder->arch == JITDIS_ARCH_X86_64, insn->bytes,
                        insn->facts.size, decoder->raw_text);
    }
    char *end = put_reference_text(decoder, insn, out);
    if (jd_is_stored(insn->link))
        learn_template(decoder, insn, out, (size_t)(end - out));
    return end;
}

/* A new shape gets its first template while LLVM's text is at hand. */
static uint32_t learn_first_template(struct jd_decoder *decoder, uint32_t link,
                                     const uint8_t *bytes)
{
    if (jd_is_stored(link) && decoder->has_raw_text) {
        char text[JD_TEXT_ROOM];
        uint8_t readable[JD_READ_AHEAD] = {0};
        struct jd_insn insn;
        jd_decode_linked(decoder, link, bytes, memcpy(readable, bytes, link & JD_LINK_SIZE), 0,
                         &insn);
        learn_template(decoder, &insn, text,
                       (size_t)(put_reference_text(decoder, &insn, text) - text));
    }
    return link;
}

static struct jd_shape *start_shape(struct jd_decoder *decoder, struct jd_facts facts)
{
    struct jd_shape *shape = jd_cache_shape(&decoder->cache, UNSTORED_LINK);
    *shape =
        (struct jd_shape){.facts = facts,
                          .pc_mask = facts.flags & JD_IS_PC_RELATIVE ? -(1 << facts.page_bits) : 0,
                          .scale = 1};
    return shape;
}

static uint32_t finish_shape(const struct jd_decoder *decoder, struct jd_shape *shape)
{
    const struct jd_facts *facts = &shape->facts;
    bool has_immediate = shape->numbers[JD_IMMEDIATE].stride;
    shape->only = shape->numbers[has_immediate && !facts->reference];
    bool has_one_number = shape->numbers[JD_IMMEDIATE].stride <= !facts->reference;
    bool is_plain = has_one_number && !facts->reference && facts->flow != JD_FLOW_INVALID &&
                    !(facts->flags & JD_IS_FILLER) && facts->immediate.size != 8;
    bool is_notable = facts->flow || facts->reference || facts->flags & JD_STARTS_CONSTANT;
    return UNSTORED_LINK | facts->size | (is_notable ? JD_LINK_IS_NOTABLE : 0) |
           (has_one_number ? JD_LINK_HAS_ONE_NUMBER : 0) |
           (shows_target(decoder, facts) ? JD_LINK_SHOWS_TARGET : 0) |
           (is_plain ? JD_LINK_IS_PLAIN : 0);
}

static struct jd_number_field x86_number(struct jd_field field, uint8_t stride)
{
    uint8_t gap = (uint8_t)(-8 * field.size & 63);
    return (struct jd_number_field){field.size ? -1 : 0, field.offset, gap, gap,
                                    field.size ? stride : 0};
}

static uint32_t learn_x86(struct jd_decoder *decoder, const uint8_t *bytes, size_t left)
{
    decoder->llvm_calls++;
    decoder->has_raw_text = decoder->style.syntax == JITDIS_SYNTAX_INTEL;
    struct jd_x86_reading reading =
        jd_x86_read(decoder->has_raw_text ? &decoder->llvm : &decoder->intel,
                    decoder->arch == JITDIS_ARCH_X86_64, bytes, left, decoder->raw_text);
    struct jd_facts facts = reading.facts;
    struct jd_shape *shape = start_shape(decoder, facts);
    shape->bias = facts.flags & JD_IS_PC_RELATIVE ? facts.size : 0;
    shape->numbers[0] = x86_number(facts.displacement, !shows_target(decoder, &facts));
    shape->numbers[1] = x86_number(facts.immediate, reading.is_immediate_opcode ? 0
                                                    : shape->numbers[0].stride  ? JD_SIGN_COUNT
                                                                                : 1);
    uint32_t link = finish_shape(decoder, shape);
    if (facts.flow == JD_FLOW_INVALID || reading.is_lone_prefix || decoder->style.uncached)
        return link;
    return learn_first_template(decoder, jd_cache_add_x86(&decoder->cache, link, bytes), bytes);
}

/* The word's mask as it lies in its bytes, read as a little-endian number. */
static uint64_t raw_mask_of(const struct jd_decoder *decoder, struct jd_word word)
{
    if (decoder->arch == JITDIS_ARCH_THUMB && word.size == 4)
        return (uint32_t)(word.mask << 16 | word.mask >> 16);
    if (!jd_arch(decoder->arch)->big_endian)
        return word.mask;
    return __builtin_bswap64(word.mask << (decoder->arch == JITDIS_ARCH_S390X ? 16 : 32));
}

static struct jd_word split_with(const struct jd_decoder *decoder, uint64_t bits)
{
    return decoder->split((const uint8_t *)&bits, 4);
}

/* Where a little-endian word has its number in one piece, a few trials show how the ISA reads it,
 * and from then on the shape can. */
static bool learn_to_read_number(const struct jd_decoder *decoder, struct jd_shape *shape,
                                 struct jd_word word)
{
    uint64_t lowest = word.mask & -word.mask, rest = word.bits & ~word.mask;
    if (!word.mask) {
        shape->bias = (int32_t)word.distance;
        return shape->bias == word.distance;
    }
    if (jd_arch(decoder->arch)->big_endian || raw_mask_of(decoder, word) != word.mask ||
        (word.mask + lowest) & word.mask)
        return false;
    unsigned width = jd_count_bits(word.mask), low = (unsigned)__builtin_ctzll(word.mask);
    struct jd_number_field field = {-1, 0, (uint8_t)(64 - width - low), (uint8_t)(64 - width), 0};
    struct jd_word all_ones = split_with(decoder, rest | word.mask);
    if (shape->facts.reference) {
        shape->bias = (int32_t)split_with(decoder, rest).distance;
        shape->scale = (int32_t)(split_with(decoder, rest | lowest).distance - shape->bias);
    }
    if (shape->facts.reference ? all_ones.distance != shape->bias - shape->scale
                               : all_ones.number > 0)
        field.mask = (int32_t)(word.mask >> low);

    /* The piece may still be in parts that changed places. */
    const uint64_t trials[] = {rest | lowest, rest | lowest << (width - 1)};
    for (size_t i = 0; i < JD_COUNT(trials); i++) {
        uint64_t number = jd_read_number(&field, (const uint8_t *)&trials[i]);
        struct jd_word check = split_with(decoder, trials[i]);
        if (shape->facts.reference ? (uint64_t)check.distance !=
                                         (uint64_t)shape->bias + (uint64_t)shape->scale * number
                                   : (uint64_t)check.number != number)
            return false;
    }
    shape->numbers[0] = field;
    return true;
}

static uint32_t learn_word(struct jd_decoder *decoder, const uint8_t *bytes, size_t left,
                           struct jd_word word, uint64_t key, uint64_t key_mask)
{
    decoder->llvm_calls++;
    decoder->has_raw_text = true;
    bool is_valid =
        word.size <= left && jd_llvm_decode(&decoder->llvm, bytes, word.size, decoder->it_state,
                                            decoder->raw_text) == word.size;
    struct jd_facts facts =
        is_valid ? decoder->isa->describe(word.bits) : jd_flow_facts(JD_FLOW_INVALID);
    /* A PowerPC prefix that fits nothing is passed over alone. */
    facts.size = (uint8_t)JD_MIN(!is_valid && word.size == 8 ? 4 : word.size, left);
    if (decoder->it_state && is_valid && facts.flow >= JD_FLOW_JUMP)
        facts.flow = JD_FLOW_BRANCH;

    struct jd_shape *shape = start_shape(decoder, facts);
    shape->needs_split =
        is_valid && (decoder->style.uncached || !learn_to_read_number(decoder, shape, word));
    if (shape->needs_split) {
        shape->bias = 0;
        shape->scale = 1;
    }
    shape->numbers[0].stride = is_valid && word.mask && !shows_target(decoder, &facts);
    shape->key_mask = key_mask;
    shape->key = key;
    uint32_t link = finish_shape(decoder, shape);
    /* Without the word after it, a PowerPC prefix cannot be judged. */
    if (facts.size != word.size || decoder->style.uncached ||
        (!is_valid && left < 2 * (size_t)word.size))
        return link;
    return learn_first_template(decoder, jd_cache_add_word(&decoder->cache, link), bytes);
}

/* In decimal a word's number cannot be told from a shift, unless it is known to come last. */
static bool has_verbatim_template(const struct jd_decoder *decoder, struct jd_word word)
{
    return word.mask && decoder->arch == JITDIS_ARCH_AARCH64 &&
           decoder->isa->describe(word.bits).reference == JD_REFERS_TO_CODE;
}

uint32_t jd_find_link_slowly(struct jd_decoder *decoder, const uint8_t *bytes, size_t left)
{
    if (!decoder->split)
        return learn_x86(decoder, bytes, left);

    struct jd_word word = decoder->split(bytes, left);
    if (decoder->style.verbatim && !has_verbatim_template(decoder, word))
        word.mask = 0;
    size_t size = JD_MIN(word.size, left);
    uint64_t raw = jd_load(bytes, size, false);
    uint64_t key_mask = jd_bits(~raw_mask_of(decoder, word), 0, 8U * word.size);
    /* Only the condition of an IT block matters, and that there is one. */
    uint8_t it_state = decoder->it_state;
    uint64_t key = (raw & key_mask) | (uint64_t)(it_state ? it_state | 15 : 0) << 48;
    /* These must come here each time: what opens an IT block, and PowerPC's pairs of words. */
    if (word.size == 8 || (decoder->arch == JITDIS_ARCH_THUMB && jd_next_it_state(0, word.bits)))
        key_mask = UINT64_MAX;
    else if (size == word.size)
        *jd_key_mask_for(decoder, decoder->lookup, raw) = key_mask;
    uint32_t link = size == word.size ? *jd_cache_find_key(&decoder->cache, key) : 0;
    if (!link)
        link = learn_word(decoder, bytes, left, word, key, key_mask);
    if (decoder->arch == JITDIS_ARCH_THUMB)
        decoder->it_state = jd_next_it_state(
            it_state,
            jd_cache_shape(&decoder->cache, link)->facts.flow == JD_FLOW_INVALID ? 0 : word.bits);
    return link;
}
