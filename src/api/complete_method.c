#include "api/complete_method.h"

#include <inttypes.h>

#include "analyse/crash/window_start.h"
#include "analyse/guess_arch.h"
#include "model/crash.h"

enum {
    CLEAR_LEAD = 4, /* in bits, of one order of the bytes over the other */
    MOST_JUDGED_BYTES = 4096,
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

int jd_likelihood(struct jd_decoder *decoder, const uint8_t *bytes, size_t size)
{
    int total = 0;
    struct jd_insn insn;
    decoder->it_state = 0;
    for (size_t at = 0; at < JD_MIN(size, (size_t)MOST_JUDGED_BYTES); at += insn.facts.size) {
        jd_decode(decoder, bytes + at, size - at, 0, &insn);
        total += jd_score_insn(decoder, &insn);
    }
    return total;
}

/* Most tools and people write fixed-width instructions as values, but some as bytes. */
static void choose_order(struct jitdis_method *method, struct jd_reading *reading,
                         struct jd_decoder *decoder)
{
    struct jd_segment *code = &method->segments.at[0];
    int lead = jd_likelihood(decoder, method->code_as_values, code->size) -
               jd_likelihood(decoder, code->bytes, code->size);
    /* A listing, whose rows are known to be instructions, is very seldom of bytes in groups. */
    bool is_listing = method->entries.count;
    bool is_same = memcmp(code->bytes, method->code_as_values, code->size) == 0;
    if (method->runtime || lead > (is_listing ? -2 * CLEAR_LEAD : -CLEAR_LEAD))
        code->bytes = method->code_as_values;
    if (!is_listing && !is_same && lead > -CLEAR_LEAD && lead < CLEAR_LEAD)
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

static void mark_as_uncertain(struct jitdis_method *method, struct jd_decoder *decoder,
                              struct jd_window_start start)
{
    const struct jd_segment *code = &method->segments.at[0];
    struct jd_crash *crash = jd_arena_copy(&method->arena, method->crash, sizeof *crash);
    if (!crash || start.likeliest >= start.sure)
        return;
    crash->sure_start = code->address + start.sure;
    method->crash = crash;
    for (size_t at = start.likeliest; at < start.sure; at += facts_at(decoder, code, at).size)
        JD_APPEND(&method->arena, method->notes,
                  (struct jd_note){code->address + at, "uncertain", .kind = JD_NOTE_OPERAND});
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
        size_t known = JD_MIN(pc, method->entries.at[0].address - code->address);
        struct jd_window_start found = jd_find_window_start(decoder, code, known, &method->arena);
        set_aside(method, code->address, found.likeliest, "the end of an instruction, or data");
        mark_as_uncertain(method, decoder, found);
    }
}

static void describe_gaps(struct jitdis_method *method, struct jd_decoder *decoder)
{
    static const char doubt[] = "not decoded: where the next instruction starts is in doubt";
    const struct jd_segment *code = &method->segments.at[0];
    size_t count = method->regions.count, entry = 0;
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
        while (entry < method->entries.count &&
               method->entries.at[entry].address < code->address + offset)
            entry++;
        bool is_known_start = entry < method->entries.count &&
                              method->entries.at[entry].address == code->address + offset;
        if (offset < end && !is_known_start)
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
    bool is_order_open = method->code_as_values && arch->unit > 1 && !arch->big_endian;
    method->code_as_values = is_order_open ? method->code_as_values : NULL;
    if (method->is_settled || (!is_order_open && !method->is_fragment && !has_gap(method)))
        return method->arena.failed ? jd_no_memory(error) : JITDIS_OK;

    struct jd_decoder *decoder;
    enum jitdis_status status = jd_decoders_get(decoders, method->arch, error, &decoder);
    if (status != JITDIS_OK)
        return status;
    if (is_order_open)
        choose_order(method, reading, decoder);
    method->code_as_values = NULL;
    describe_gaps(method, decoder);
    if (method->crash && method->crash->is_window)
        find_start_of_window(method, decoder);
    method->is_settled = true;
    return jd_method_finish(method, error);
}
