#include "api/complete_method.h"

#include <inttypes.h>

#include "model/crash.h"

enum {
    TRUSTED_RUN = 32 /* bytes before the pc; further back, data may lie among the instructions */
};

static void reverse_words(struct jitdis_method *method, struct jd_segment *segment, size_t size)
{
    uint8_t *turned = jd_arena_copy(&method->arena, segment->bytes, segment->size);
    for (size_t i = 0; turned && i < segment->size - segment->size % size; i++)
        turned[i] = segment->bytes[i ^ (size - 1)];
    segment->bytes = turned ? turned : segment->bytes;
}

static struct jd_facts facts_at(struct jd_decoder *decoder, const struct jd_segment *code,
                                size_t offset)
{
    struct jd_insn insn;
    decoder->it_state = 0;
    jd_decode(decoder, code->bytes + offset, code->size - offset, code->address + offset, &insn);
    return insn.facts;
}

static size_t count_invalid(struct jd_decoder *decoder, const struct jd_segment *code)
{
    size_t count = 0;
    for (size_t offset = 0; offset < code->size; offset += 4)
        count += facts_at(decoder, code, offset).flow == JD_FLOW_INVALID;
    return count;
}

/* People write fixed-width instructions as values, and tools dump them as bytes. */
static void choose_order(struct jitdis_method *method, struct jd_reading *reading,
                         struct jd_decoder *decoder)
{
    struct jd_segment *code = &method->segments.at[0], values = *code;
    reverse_words(method, &values, 4);
    size_t as_bytes = count_invalid(decoder, code), as_values = count_invalid(decoder, &values);
    if (as_values <= as_bytes)
        *code = values;
    if (as_values == as_bytes)
        jd_reading_warn(reading,
                        "groups of 8 digits may be bytes or 32-bit values, and are read as "
                        "values; put blanks between bytes, or 0x before values");
}

static void set_aside(struct jitdis_method *method, uint64_t address, size_t size, const char *why)
{
    if (!size)
        return;
    JD_APPEND(&method->arena, method->regions, (struct jd_region){address, size, .entry_size = 1});
    JD_APPEND(&method->arena, method->notes, (struct jd_note){address, why});
}

/* Wherever the instruction that `offset` cuts may end, all readings agree from the result on. */
static size_t first_sure_start(struct jd_decoder *decoder, const struct jd_segment *code,
                               size_t offset, size_t end)
{
    unsigned longest = jd_arch_is_x86(decoder->arch) ? JD_MAX_INSN_SIZE : 6;
    uint32_t starts = 0; /* a bit for each reading, counted from `offset` */
    for (unsigned i = 0; i < longest; i++)
        starts |= (uint32_t)((code->address + offset + i) % decoder->unit == 0) << i;
    for (; offset < end && starts > 1; offset++, starts >>= 1) {
        struct jd_facts facts = starts & 1 ? facts_at(decoder, code, offset) : (struct jd_facts){0};
        if (starts & 1 && (facts.flow != JD_FLOW_INVALID || !(starts & (starts - 1))))
            starts |= 1U << facts.size;
        if (starts & 1 && !((starts >> 1) & ((starts >> 1) - 1))) {
            offset += (size_t)__builtin_ctz(starts >> 1 | 1U << 30) + 1;
            break;
        }
    }
    return JD_MIN(offset, end);
}

/* The first offset from which valid instructions lead exactly to the pc. */
static size_t first_start_before(struct jd_decoder *decoder, const struct jd_segment *code,
                                 size_t pc, struct jd_arena *arena)
{
    bool *leads_there = jd_arena_zeroed(arena, pc + JD_MAX_INSN_SIZE + 1, sizeof(bool));
    size_t first = pc;
    if (!leads_there)
        return first;
    leads_there[pc] = true;
    for (size_t offset = pc; offset >= decoder->unit;) {
        offset -= decoder->unit;
        struct jd_facts facts = facts_at(decoder, code, offset);
        leads_there[offset] = leads_there[offset + facts.size] &&
                              (facts.flow != JD_FLOW_INVALID || pc - offset > TRUSTED_RUN);
        first = leads_there[offset] ? offset : first;
    }
    return first;
}

static void find_start_of_window(struct jitdis_method *method, struct jd_decoder *decoder)
{
    const struct jd_segment *code = &method->segments.at[0];
    const struct jd_crash *crash = method->crash;
    size_t pc = crash->pc - code->address, start = crash->method_start - code->address;
    if (crash->method_start && start <= pc) {
        set_aside(method, code->address, start, "before the method");
        JD_APPEND(&method->arena, method->entries, (struct jd_entry){crash->method_start});
    } else if (!method->regions.count) {
        set_aside(method, code->address, first_start_before(decoder, code, pc, &method->arena),
                  "the end of an instruction, or data");
    }
}

static void describe_gaps(struct jitdis_method *method, struct jd_decoder *decoder)
{
    static const char doubt[] = "not decoded: where the next instruction starts is in doubt";
    const struct jd_segment *code = &method->segments.at[0];
    size_t count = method->regions.count;
    for (size_t i = 0; i < count; i++) {
        struct jd_region gap = method->regions.at[i];
        if (gap.kind != JD_REGION_MISSING)
            continue;
        JD_APPEND(&method->arena, method->notes,
                  (struct jd_note){gap.address,
                                   jd_arena_printf(&method->arena,
                                                   "gap: the input lacks %" PRIu64 " byte%s here",
                                                   gap.size, gap.size == 1 ? "" : "s")});
        size_t offset = gap.address + gap.size - code->address;
        uint64_t next = i + 1 < count ? method->regions.at[i + 1].address : UINT64_MAX;
        if (method->crash && method->crash->pc >= gap.address)
            next = JD_MIN(next, method->crash->pc);
        size_t end = JD_MIN(code->size, next - code->address);
        if (offset < end)
            set_aside(method, code->address + offset,
                      decoder->unit == 4 ? JD_MIN(-offset & 3, end - offset)
                                         : first_sure_start(decoder, code, offset, end) - offset,
                      doubt);
    }
    if (!method->is_fragment || method->crash || !jd_arch_is_x86(method->arch) || count)
        return;
    /* With a title, the start is known to be lost. Rows alone may well be a method's first. */
    if (method->tier)
        set_aside(method, code->address, first_sure_start(decoder, code, 0, code->size), doubt);
    else
        JD_APPEND(&method->arena, method->notes,
                  (struct jd_note){code->address, "an excerpt: it may start amid an instruction"});
}

static bool has_gap(const struct jitdis_method *method)
{
    for (size_t i = 0; i < method->regions.count; i++)
        if (method->regions.at[i].kind == JD_REGION_MISSING)
            return true;
    return false;
}

enum jitdis_status jd_settle_bytes(struct jitdis_method *method, struct jd_reading *reading,
                                   struct jd_decoders *decoders, struct jitdis_error *error)
{
    const struct jd_arch *arch = jd_arch(method->arch);
    for (size_t i = 0; i < method->segments.count; i++) {
        struct jd_segment *segment = &method->segments.at[i];
        if (segment->word_size && arch->big_endian)
            reverse_words(method, segment, segment->word_size);
        segment->word_size = 0;
    }
    bool is_order_open = method->may_be_words && arch->unit > 1 && !arch->big_endian;
    if (method->is_settled || (!is_order_open && !method->is_fragment && !has_gap(method)))
        return method->arena.failed ? jd_no_memory(error) : JITDIS_OK;

    struct jd_decoder *decoder;
    enum jitdis_status status = jd_decoders_get(decoders, method->arch, error, &decoder);
    if (status != JITDIS_OK)
        return status;
    if (is_order_open)
        choose_order(method, reading, decoder);
    describe_gaps(method, decoder);
    if (method->crash && method->crash->is_window)
        find_start_of_window(method, decoder);
    method->is_settled = true;
    return jd_method_finish(method, error);
}
