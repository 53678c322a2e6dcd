/* Names for single instructions of HotSpot's compilers, on every instruction set. */
#include "runtime/hotspot/hotspot.h"
#include "runtime/hotspot/role_rules.h"

enum {
    LONGEST_PROLOGUE = 16, /* instructions */
    X86_RAX = 0,
    X86_RSP = 4,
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

/* On x86, "test [page], eax" or "cmp rsp, [thread + n]". */
bool jd_hotspot_is_poll(struct jd_decoder *decoder, const struct jd_insn *insn)
{
    const struct jd_operands *operands = jd_insn_outline(decoder, insn);
    if (!jd_arch_is_x86(decoder->arch) || !jd_memory_operand(operands)->kind)
        return false;
    const struct jd_operand *other = &operands->at[!operands->memory];
    return (operands->action == JD_DOES_TEST && jd_is_general(other->reg, X86_RAX)) ||
           (operands->action == JD_DOES_COMPARE && jd_is_general(other->reg, X86_RSP));
}

/* Null checks and checks for a zero divisor are left to the processor. */
bool jd_hotspot_may_trap(struct jd_decoder *decoder, const struct jd_insn *insn)
{
    if (!jd_arch_is_x86(decoder->arch))
        return insn->facts.flow != JD_FLOW_CALL;
    const struct jd_operands *operands = jd_insn_outline(decoder, insn);
    return operands->action == JD_DOES_DIVIDE ||
           (jd_memory_operand(operands)->kind && operands->action != JD_DOES_ADDRESS &&
            !(insn->facts.flags & JD_IS_FILLER));
}

void jd_hotspot_annotate_relocation(const struct jd_code_view *view, uint64_t address,
                                    const struct jd_relocation *relocation)
{
    if (relocation->traits & JD_RELOCATION_IS_POLL)
        view->annotate(view, address, "safepoint poll");
    else if (view->method->arch != JITDIS_ARCH_AARCH64 && relocation->kind &&
             strcmp(relocation->kind, "trampoline_stub") == 0)
        view->annotate(view, address, "trampoline");
}

/* On AArch64 and RISC-V, two idioms are followed by a pointer. */
void jd_hotspot_annotate_data(const struct jd_code_view *view, uint64_t address, const char *what)
{
    const uint8_t *before = jd_method_bytes_at(view->method, address - 8, 8);
    uint64_t words = before ? jd_load(before, 8, false) : 0;
    if (view->method->arch == JITDIS_ARCH_AARCH64 &&
        words == 0xd61f010058000048) /* ldr x8; br x8 */
        view->annotate(view, address - 8, "trampoline");
    else if (what == jd_hotspot_stop_message)
        view->annotate(view, address - 4, "stop marker");
}

static void annotate_prologue(const struct jd_code_view *view, uint64_t address)
{
    const struct jitdis_method *method = view->method;
    bool big_endian = jd_arch(method->arch)->big_endian;
    struct jd_insn insn;
    for (int n = 0; n < LONGEST_PROLOGUE; n++, address += insn.facts.size) {
        if (!view->decode(view, address, &insn) || (n && view->has_label(view, address)))
            return;
        for (size_t i = 0; i < JD_COUNT(prologue_idioms); i++)
            if (prologue_idioms[i].arch == method->arch &&
                prologue_idioms[i].size == insn.facts.size &&
                (jd_load(insn.bytes, insn.facts.size, big_endian) & prologue_idioms[i].mask) ==
                    prologue_idioms[i].value)
                view->annotate(view, address, prologue_idioms[i].name);
    }
}

/* What precedes the verified entry makes sure that the receiver is of the class expected. */
static void annotate_cache_check(const struct jd_code_view *view, uint64_t verified)
{
    struct jd_insn insn;
    for (uint64_t address = jitdis_method_address(view->method);
         address < verified && view->decode(view, address, &insn); address += insn.facts.size)
        if (!(insn.facts.flags & JD_IS_FILLER)) {
            view->annotate(view, address, "inline-cache check");
            return;
        }
}

void jd_hotspot_annotate_method(const struct jd_code_view *view)
{
    uint64_t entry = jd_verified_entry(view->method);
    if (jd_method_segment_at(view->method, entry)) {
        annotate_cache_check(view, entry);
        annotate_prologue(view, entry);
    }
}
