#include "analyse/hotspot.h"

enum {
    LONGEST_PROLOGUE = 16, /* instructions */
};

/* Instructions that mean something only at the start of a method. The first bytes are read as a
 * number in the instruction set's own order. */
static const struct {
    enum jitdis_arch arch;
    uint8_t size;
    uint64_t mask, value;
    const char *name;
} prologue_idioms[] = {
    /* mov [rsp - n], eax */
    {JITDIS_ARCH_X86_64, 7, 0xff000000ffffff, 0xff000000248489, "stack bang"},
    {JITDIS_ARCH_X86, 7, 0xff000000ffffff, 0xff000000248489, "stack bang"},
    /* str xzr, [x8 or x9] */
    {JITDIS_ARCH_AARCH64, 4, 0xffffffdf, 0xf900011f, "stack bang"},
    /* strb r0, [r12] */
    {JITDIS_ARCH_ARM, 4, 0xffffffff, 0xe5cc0000, "stack bang"},
    /* sd zero, 0(t0) */
    {JITDIS_ARCH_RISCV64, 4, 0xffffffff, 0x0002b023, "stack bang"},
    /* std 0, n(11) */
    {JITDIS_ARCH_PPC64LE, 4, 0xffff0003, 0xf80b0000, "stack bang"},
    {JITDIS_ARCH_PPC64, 4, 0xffff0003, 0xf80b0000, "stack bang"},
    /* tmy -n(%r15), mask */
    {JITDIS_ARCH_S390X, 6, 0xff00f00080ff, 0xeb00f0008051, "stack bang"},
    /* cmp dword ptr [r15 + n], guard */
    {JITDIS_ARCH_X86_64, 8, 0xffffff, 0x7f8141, "entry barrier"},
    /* ldr w8, guard */
    {JITDIS_ARCH_AARCH64, 4, 0xff00001f, 0x18000008, "entry barrier"},
    /* lwu t0, guard(t0) */
    {JITDIS_ARCH_RISCV64, 4, 0x000fffff, 0x0002e283, "entry barrier"},
};

bool jd_is_x86_poll(const struct jd_insn *insn)
{
    const uint8_t *opcode = insn->bytes + ((insn->bytes[0] & 0xf0) == 0x40);
    if (opcode + 2 > insn->bytes + insn->facts.size || opcode[1] >> 6 == 3)
        return false;
    unsigned reg = opcode[1] >> 3 & 7;
    return (opcode[0] == 0x85 && reg == 0) || (opcode[0] == 0x3b && reg == 4);
}

static void name(struct jd_analysis *analysis, struct jd_arena *arena, uint64_t address,
                 const char *text)
{
    JD_APPEND(arena, analysis->remarks, (struct jd_remark){address, JD_REMARK_IDIOM, .text = text});
}

static void name_prologue(struct jd_analysis *analysis, struct jd_arena *arena, uint64_t address)
{
    const struct jitdis_method *method = analysis->method;
    bool big_endian = jd_arch(method->arch)->big_endian;
    for (int n = 0; n < LONGEST_PROLOGUE; n++) {
        uint32_t position = jd_position_of(analysis, address);
        unsigned size = position == JD_NOWHERE ? 0 : analysis->marks[position] & JD_MARK_SIZE;
        if (!size || (n && jd_label_at(analysis, position)))
            return;
        const uint8_t *bytes = jd_method_bytes_at(method, address, size);
        for (size_t i = 0; i < JD_COUNT(prologue_idioms); i++)
            if (prologue_idioms[i].arch == method->arch && prologue_idioms[i].size == size &&
                (jd_load(bytes, size, big_endian) & prologue_idioms[i].mask) ==
                    prologue_idioms[i].value)
                name(analysis, arena, address, prologue_idioms[i].name);
        address += size;
    }
}

/* What precedes the verified entry makes sure that the receiver is of the class expected. */
static void name_cache_check(struct jd_analysis *analysis, struct jd_arena *arena,
                             uint64_t verified)
{
    uint32_t position = jd_position_of(analysis, jitdis_method_address(analysis->method));
    uint32_t end = jd_position_of(analysis, verified);
    while (end != JD_NOWHERE && position < end && analysis->marks[position] & JD_MARK_SIZE) {
        struct jd_insn insn;
        uint64_t address = jd_decode_at(analysis, position, &insn);
        if (!(insn.facts.flags & JD_IS_FILLER)) {
            name(analysis, arena, address, "inline-cache check");
            return;
        }
        position += insn.facts.size;
    }
}

/* On AArch64 and RISC-V an instruction and the pointer after it. */
static void name_pointer_idioms(struct jd_analysis *analysis, struct jd_arena *arena)
{
    const struct jitdis_method *method = analysis->method;
    for (size_t i = 0; i < analysis->data.count; i++) {
        const struct jd_data *data = &analysis->data.at[i];
        const uint8_t *before = jd_method_bytes_at(method, data->address - 8, 8);
        uint64_t words = before ? jd_load(before, 8, false) : 0;
        if (method->arch == JITDIS_ARCH_AARCH64 && words == 0xd61f010058000048) /* ldr x8; br x8 */
            name(analysis, arena, data->address - 8, "trampoline");
        else if (data->what && strstr(data->what, "of the stop"))
            name(analysis, arena, data->address - 4, "stop marker");
    }
}

void jd_name_hotspot_idioms(struct jd_analysis *analysis, struct jd_arena *arena)
{
    const struct jitdis_method *method = analysis->method;
    for (size_t i = 0, count = analysis->remarks.count; i < count; i++) {
        struct jd_remark remark = analysis->remarks.at[i];
        if (remark.kind != JD_REMARK_RELOCATION || !remark.relocation->kind)
            continue;
        if (jd_is_poll_relocation(remark.relocation))
            name(analysis, arena, remark.address, "safepoint poll");
        else if (method->arch != JITDIS_ARCH_AARCH64 &&
                 strcmp(remark.relocation->kind, "trampoline_stub") == 0)
            name(analysis, arena, remark.address, "trampoline");
    }
    name_pointer_idioms(analysis, arena);
    for (size_t i = 0; i < method->entries.count; i++) {
        const struct jd_entry *entry = &method->entries.at[i];
        if (entry->name && strcasestr(entry->name, "verified entry")) {
            name_cache_check(analysis, arena, entry->address);
            name_prologue(analysis, arena, entry->address);
            return;
        }
    }
    if (!method->is_fragment)
        name_prologue(analysis, arena, jitdis_method_address(method));
}
