/* Data that no load points at, but that a runtime's habits give away. */
#include "analyse/flow/tracer.h"
#include "base/sort.h"
#include "model/symbols.h"

enum {
    LONGEST_HOLE = 63,
};

/* An instruction word that announces data after it. */
static const struct marker {
    enum jitdis_arch arch;
    uint32_t mask, value;
    uint32_t next_word; /* if not 0, this must follow */
    struct {
        uint32_t mask;
        uint8_t shift;
    } count[2];       /* the bits that count the words after it */
    uint8_t size;     /* or a fixed number of bytes */
    bool is_data;     /* it is never run itself */
    const char *what; /* the marker if it is data, else what follows */
} markers[] = {
    /* V8: "ldr xzr", then the guard "blr xzr". */
    {JITDIS_ARCH_AARCH64,
     0xff80001f,
     0x5800001f,
     0xd63f03e0,
     {{0x007fffe0, 5}},
     0,
     true,
     "constant pool"},
    /* V8: "udf". */
    {JITDIS_ARCH_ARM,
     0xfff000f0,
     0xe7f000f0,
     0,
     {{0x000fff00, 4}, {0xf, 0}},
     0,
     true,
     "constant pool"},
    /* HotSpot's stop(): "dcps1 #0xdeae", or on RISC-V a write to the time register. */
    {JITDIS_ARCH_AARCH64, UINT32_MAX, 0xd4bbd5c1, 0, {{0}}, 8, false, "message of the stop"},
    {JITDIS_ARCH_RISCV64, UINT32_MAX, 0xc0101073, 0, {{0}}, 8, false, "message of the stop"},
};

static struct jd_data inferred(uint64_t address, size_t size, uint32_t source)
{
    return (struct jd_data){
        .address = address, .size = (uint32_t)size, .is_inferred = true, .source = source};
}

static struct jd_data described(struct jd_data data, enum jd_data_kind kind, const char *what)
{
    data.entry_size = (uint8_t)data.size;
    data.is_typed = true;
    data.kind = (uint8_t)kind;
    data.what = what;
    return data;
}

/* A32's marker is a plain udf, which others use as a trap: a pool is believed if it is loaded. */
static bool is_loaded(const struct jd_tracer *tracer, uint32_t position, uint32_t size)
{
    const struct jd_analysis *analysis = tracer->analysis;
    for (uint32_t at = position; at < position + size; at += 4)
        if (analysis->marks[at] & JD_MARK_DATA)
            return true;
    return false;
}

static bool claim_marked(struct jd_tracer *tracer, uint32_t position, const struct jd_insn *insn,
                         const struct marker *marker)
{
    const struct jd_analysis *analysis = tracer->analysis;
    uint64_t word = jd_load(insn->bytes, 4, false), address = jd_address_of(analysis, position);
    size_t size = marker->size;
    for (size_t i = 0; i < JD_COUNT(marker->count); i++)
        size += 4 * ((word & marker->count[i].mask) >> marker->count[i].shift);
    const uint8_t *rest = jd_method_bytes_at(analysis->method, address + 4, size);
    if (!size || !rest || size > tracer->table_budget ||
        (marker->next_word && jd_load(rest, 4, false) != marker->next_word))
        return false;
    if (!marker->is_data) {
        jd_claim(tracer,
                 described(inferred(address + 4, size, position), JD_DATA_VALUE, marker->what),
                 false);
        return false;
    }
    tracer->table_budget -= size;
    if (!marker->next_word && !is_loaded(tracer, position + 4, (uint32_t)size))
        return false;
    jd_claim_own_bytes(tracer, inferred(address, 4 + size, position), true);
    jd_claim_own_bytes(
        tracer, described(inferred(address, 4, position), JD_DATA_VALUE, marker->what), true);
    if (marker->next_word)
        jd_claim(tracer, described(inferred(address + 4, 4, position), JD_DATA_VALUE, "guard"),
                 true);
    return true;
}

/* HotSpot's C1 lays a jump over an instruction that it cannot complete yet. The jump leads to a
 * stub, and before that lie a copy of the instruction and a record that looks like "mov eax":
 * b8, 0, the distance to the copy, to where it is being initialized, and the copy's size. */
static void claim_patch_site(struct jd_tracer *tracer, uint32_t position,
                             const struct jd_insn *insn, bool is_reached)
{
    enum {
        JUMP_SIZE = 5,
        RECORD_SIZE = 5
    };
    const struct jd_analysis *analysis = tracer->analysis;
    uint64_t stub = jd_insn_target(insn), address = jd_address_of(analysis, position);
    const uint8_t *record =
        jd_method_bytes_at(analysis->method, stub - RECORD_SIZE, RECORD_SIZE + 1);
    if (insn->facts.size != JUMP_SIZE || stub <= address || !record || record[0] != 0xb8 ||
        record[1] != 0 || record[4] < JUMP_SIZE || record[4] > 2 * JD_MAX_INSN_SIZE ||
        record[2] < record[4] + RECORD_SIZE)
        return;
    size_t size = record[4];
    const uint8_t *copy = jd_method_bytes_at(analysis->method, stub - record[2], size);
    const uint8_t *site = jd_method_bytes_at(analysis->method, address, size);
    if (!copy || !site || memcmp(copy + JUMP_SIZE, site + JUMP_SIZE, size - JUMP_SIZE) != 0)
        return;

    JD_APPEND(tracer->arena, tracer->analysis->remarks,
              (struct jd_remark){address, JD_REMARK_IDIOM, .text = "patch site"});
    jd_claim(tracer,
             described(inferred(address + JUMP_SIZE, size - JUMP_SIZE, position), JD_DATA_BYTES,
                       "rest of the instruction under the patch jump"),
             false);
    jd_claim(tracer,
             described(inferred(stub - RECORD_SIZE, RECORD_SIZE, position), JD_DATA_BYTES,
                       "patch record"),
             false);
    struct jd_lead lead = {.source = position, .is_reached = is_reached};
    jd_add_lead(tracer, address + size, lead);
    lead.is_reached = false; /* it runs only once it has been copied back */
    if (jd_add_lead(tracer, stub - record[2], lead) != JD_NOWHERE)
        JD_APPEND(tracer->arena, tracer->analysis->remarks,
                  (struct jd_remark){stub - record[2], JD_REMARK_IDIOM,
                                     .text = "copy of a patched instruction"});
}

/* HotSpot retires a method by laying a jump over its first instruction: a stack bang, which ends in
 * a negative offset, or a subtraction from rsp, which ends in zeros. */
static void claim_retired_entry(struct jd_tracer *tracer, uint32_t position,
                                const struct jd_insn *insn)
{
    const struct jd_analysis *analysis = tracer->analysis;
    const struct jitdis_method *method = analysis->method;
    uint64_t address = jd_address_of(analysis, position);
    size_t entry = JD_LOWER_BOUND(method->entries, address);
    const uint8_t *tail = jd_method_bytes_at(method, address + insn->facts.size, 2);
    bool is_entry = address == jitdis_method_address(method) ||
                    (entry < method->entries.count && method->entries.at[entry].address == address);
    if (!tail || !is_entry || jd_span_at(analysis, jd_insn_target(insn)) ||
        (jd_load(tail, 2, false) && jd_load(tail, 2, false) < 0xfff0))
        return;
    jd_claim(tracer,
             described(inferred(address + insn->facts.size, 2, position), JD_DATA_BYTES,
                       "rest of the instruction under the jump that retired the method"),
             false);
}

/* Where a word has a fixed size and nothing runs into it, one that does not decode is data if it
 * is a filler, or the lower half of a 64-bit value. */
static bool claim_undecodable(struct jd_tracer *tracer, uint32_t position,
                              const struct jd_insn *insn, bool is_reached)
{
    const struct jd_analysis *analysis = tracer->analysis;
    uint64_t address = jd_address_of(analysis, position),
             bits = jd_load(insn->bytes, insn->facts.size, false);
    if (is_reached &&
        !jd_follows_call(analysis, position, jd_span_of(analysis, position)->position))
        return false;
    const uint8_t *pair = jd_method_bytes_at(analysis->method, address, 8);
    bool is_filler =
        !bits || (analysis->method->runtime == JD_RUNTIME_HOTSPOT && bits == UINT32_MAX);
    if (!is_filler && (analysis->method->arch != JITDIS_ARCH_AARCH64 || address % 8 || !pair ||
                       jd_load(pair, 8, false) >> 48 || analysis->marks[position + 4]))
        return false;
    jd_claim_own_bytes(tracer, inferred(address, is_filler ? insn->facts.size : 8, position),
                       false);
    return true;
}

bool jd_claim_idiom(struct jd_tracer *tracer, uint32_t position, const struct jd_insn *insn,
                    bool is_reached)
{
    const struct jd_analysis *analysis = tracer->analysis;
    const struct jd_decoder *decoder =
        analysis->decoders[!!(analysis->marks[position] & JD_MARK_OTHER_ISA)];
    if (!decoder->split) {
        if (insn->bytes[0] == 0xe9)
            claim_patch_site(tracer, position, insn, is_reached);
        if (insn->bytes[0] == 0xe9 && analysis->method->runtime == JD_RUNTIME_HOTSPOT)
            claim_retired_entry(tracer, position, insn);
        return false;
    }
    if (insn->facts.flow == JD_FLOW_INVALID)
        return claim_undecodable(tracer, position, insn, is_reached);
    for (size_t i = 0; insn->facts.size == 4 && i < JD_COUNT(markers); i++)
        if (markers[i].arch == decoder->arch &&
            jd_matches(jd_load(insn->bytes, 4, false), markers[i].mask, markers[i].value))
            return claim_marked(tracer, position, insn, &markers[i]);
    return false;
}

static bool is_one_instruction(const struct jd_analysis *analysis, uint64_t address, size_t size)
{
    struct jd_insn insn;
    jd_decode_at(analysis, jd_position_of(analysis, address), &insn);
    return insn.facts.size >= size;
}

/* An aligned word is no accident if it holds an address in this method or in a known one, or if it
 * and its neighbour point into the same few megabytes. */
static bool is_pointer(const struct jd_analysis *analysis, uint64_t address, uint32_t room)
{
    const struct jitdis_method *method = analysis->method;
    const struct jd_arch *arch = jd_arch(method->arch);
    size_t size = arch->pointer_size;
    const uint8_t *bytes =
        room >= size && address % 4 == 0 ? jd_method_bytes_at(method, address, size) : NULL;
    uint64_t value = bytes ? jd_load(bytes, size, arch->big_endian) : 0;
    if (value < JD_LEAST_POINTER || value >> 48)
        return false;
    uint32_t before = jd_position_of(analysis, address - size);
    bool follows_data = before != JD_NOWHERE && analysis->marks[before] & JD_MARK_DATA;
    /* One small value can be chance: x86's eight-byte nop reads as 0x841f0f. */
    if (value <= UINT32_MAX) {
        uint64_t next = room >= 2 * size ? jd_load(bytes + size, size, arch->big_endian) : value;
        return jd_span_at(analysis, value) &&
               ((next != value && jd_span_at(analysis, next)) || follows_data ||
                (size == 8 && !is_one_instruction(analysis, address, size)));
    }
    if (jd_span_at(analysis, value))
        return true;

    const uint8_t *neighbour =
        follows_data ? jd_method_bytes_at(method, address - size, size) : NULL;
    return (neighbour && (jd_load(neighbour, size, arch->big_endian) ^ value) >> 24 == 0) ||
           (room >= 2 * size &&
            (jd_load(bytes + size, size, arch->big_endian) ^ value) >> 24 == 0) ||
           jd_symbols_find(method->symbols, value, method->time).symbol;
}

bool jd_claim_unreached(struct jd_tracer *tracer, uint32_t position)
{
    const struct jd_analysis *analysis = tracer->analysis;
    const struct jd_span *span = jd_span_of(analysis, position);
    uint32_t offset = position - span->position, room = 1, zeros = 0;
    const uint8_t *bytes = span->bytes + offset, *marks = analysis->marks + position;
    uint64_t address = span->address + offset;
    while (room <= LONGEST_HOLE && room < span->size - offset &&
           !(marks[room] & (JD_MARK_SIZE | JD_MARK_DATA | JD_MARK_BOUNDARY)))
        room++;
    while (zeros < room && bytes[zeros] == 0)
        zeros++;

    /* What aligns data, or the code after data, belongs to the data. */
    unsigned unit = analysis->decoders[!!(*marks & JD_MARK_OTHER_ISA)]->unit;
    bool follows_data = offset > 0 && marks[-1] & JD_MARK_DATA;
    uint32_t hole = follows_data ? JD_MIN(-offset & (unit - 1), room) : 0;
    if (zeros == room && follows_data && marks[room] & JD_MARK_DATA)
        hole = room;
    uint32_t alignment = (uint32_t)(-address % 8);
    if (!hole && unit == 1 && alignment && zeros >= alignment &&
        is_pointer(analysis, address + alignment, room - alignment))
        hole = alignment;

    if (hole)
        jd_claim(tracer, inferred(address, hole, JD_NOWHERE), false);
    else if (is_pointer(analysis, address, room))
        jd_claim_literal(tracer, JD_NOWHERE, address, jd_arch(analysis->method->arch)->pointer_size,
                         JD_INTEGER);
    return *marks & JD_MARK_DATA;
}
