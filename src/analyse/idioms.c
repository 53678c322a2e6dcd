/* Data that no load points at, but that a runtime's habits give away. */
#include "analyse/tracer.h"
#include "model/symbols.h"

enum {
    /* Below this, small numbers would pass for addresses. */
    LEAST_ADDRESS = 0x10000,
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
    jd_claim(tracer, inferred(address, 4 + size, position), true);
    jd_claim(tracer, described(inferred(address, 4, position), JD_DATA_VALUE, marker->what), true);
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

bool jd_claim_idiom(struct jd_tracer *tracer, uint32_t position, const struct jd_insn *insn,
                    bool is_reached)
{
    const struct jd_analysis *analysis = tracer->analysis;
    const struct jd_decoder *decoder =
        analysis->decoders[!!(analysis->marks[position] & JD_MARK_OTHER_ISA)];
    if (!decoder->split) {
        if (insn->bytes[0] == 0xe9)
            claim_patch_site(tracer, position, insn, is_reached);
        return false;
    }
    for (size_t i = 0; insn->facts.size == 4 && i < JD_COUNT(markers); i++)
        if (markers[i].arch == decoder->arch &&
            jd_matches(jd_load(insn->bytes, 4, false), markers[i].mask, markers[i].value))
            return claim_marked(tracer, position, insn, &markers[i]);
    return false;
}

/* An aligned word that holds an address in this method, or that of a known one, is no accident. */
static bool claim_pointer(struct jd_tracer *tracer, const uint8_t *bytes, uint64_t address,
                          uint32_t room)
{
    const struct jd_analysis *analysis = tracer->analysis;
    const struct jitdis_method *method = analysis->method;
    const struct jd_arch *arch = jd_arch(method->arch);
    if (room < arch->pointer_size || address % 4)
        return false;
    uint64_t value = jd_load(bytes, arch->pointer_size, arch->big_endian);
    if (value < LEAST_ADDRESS || value >> 48)
        return false;
    if (!jd_span_at(analysis, value) &&
        (value <= UINT32_MAX || !jd_symbols_find(method->symbols, value, method->time).symbol))
        return false;
    jd_claim_literal(tracer, JD_NOWHERE, address, arch->pointer_size, JD_INTEGER);
    return true;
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
    if (!hole && zeros >= unit && unit > 1) { /* on some ISAs, zeros are no instruction */
        struct jd_insn insn;
        jd_decode_at(analysis, position, &insn);
        hole = insn.facts.flow == JD_FLOW_INVALID ? unit : 0;
        if (hole && claim_pointer(tracer, bytes, address, room))
            return true;
    }
    if (!hole)
        return claim_pointer(tracer, bytes, address, room);
    jd_claim(tracer, inferred(address, hole, JD_NOWHERE), false);
    return true;
}
