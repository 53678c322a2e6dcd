/* What a mnemonic says that an instruction does. */
#include "isa/operands/parse.h"

struct row {
    uint8_t action;
    const char *mnemonics; /* as jd_place_in takes them; the first row that matches counts */
};

/* AVX's "v" is left out. */
static const struct row x86[] = {
    {JD_DOES_OTHER, "movmsk* movdir* addsub*"},
    {JD_DOES_MOVE, "mov* kmov* lddqu broadcast* pbroadcast* pmovzx* pmovsx*"},
    {JD_DOES_ADDRESS, "lea"},
    {JD_DOES_COMPARE, "cmp ucomis* comis*"},
    {JD_DOES_TEST, "test ptest"},
    {JD_DOES_ADD, "add* inc padd*"},
    {JD_DOES_SUBTRACT, "sub* dec psub*"},
    {JD_DOES_AND, "and andp* pand pandd pandq"},
    {JD_DOES_OR, "or orp* por*"},
    {JD_DOES_XOR, "xor* pxor*"},
    {JD_DOES_SHIFT_LEFT, "shl shlx psll*"},
    {JD_DOES_SHIFT_RIGHT, "shr shrx psrl*"},
    {JD_DOES_SHIFT_RIGHT_SIGNED, "sar sarx psra*"},
    {JD_DOES_PUSH, "push"},
    {JD_DOES_POP, "pop"},
    {JD_DOES_NOTHING, "nop"},
    {JD_DOES_MULTIPLY, "imul mul* pmul*"},
    {JD_DOES_DIVIDE, "idiv div*"},
    {JD_DOES_SELECT, "cmov* set*"},
    {JD_DOES_COMPARE_AND_SWAP, "cmpxchg*"},
    {JD_DOES_EXCHANGE, "xchg xadd"},
    {JD_DOES_FENCE, "mfence lfence sfence"},
    {JD_DOES_PREFETCH, "prefetch*"},
    {0},
};

static const struct row aarch64[] = {
    {JD_DOES_EXCHANGE, "swp* ldadd* ldclr* ldeor* ldset* ldsm* ldum* stadd* stclr* steor* stset* "
                       "stsm* stum*"},
    {JD_DOES_LOAD, "ld*"},
    {JD_DOES_STORE, "st*"},
    {JD_DOES_MOVE, "mov movz movi fmov sxtb sxth sxtw uxtb uxth"},
    {JD_DOES_INSERT, "movk"},
    {JD_DOES_ADDRESS, "adr adrp"},
    {JD_DOES_ADD, "add adds fadd"},
    {JD_DOES_SUBTRACT, "sub subs fsub"},
    {JD_DOES_COMPARE, "cmp fcmp fcmpe"},
    {JD_DOES_COMPARE_NEGATED, "cmn"},
    {JD_DOES_TEST, "tst"},
    {JD_DOES_AND, "and ands"},
    {JD_DOES_OR, "orr"},
    {JD_DOES_XOR, "eor"},
    {JD_DOES_SHIFT_LEFT, "lsl shl"},
    {JD_DOES_SHIFT_RIGHT, "lsr ushr"},
    {JD_DOES_SHIFT_RIGHT_SIGNED, "asr sshr"},
    {JD_DOES_MULTIPLY, "mul fmul smull umull smulh umulh"},
    {JD_DOES_DIVIDE, "sdiv udiv fdiv"},
    {JD_DOES_SELECT, "csel cset* csinc csinv csneg cinc cneg fcsel"},
    {JD_DOES_COMPARE_AND_SWAP, "cas*"},
    {JD_DOES_FENCE, "dmb dsb isb"},
    {JD_DOES_PREFETCH, "prf*"},
    {JD_DOES_NOTHING, "nop"},
    {0},
};

static const struct row others[] = {
    {JD_DOES_OTHER, "lu* li* lsl* lsr* lr lgr lhi lghi la lay larl lvsl lvsr lwsync"},
    {JD_DOES_LOAD, "l* vld* fld* flw xvld*"},
    {JD_DOES_STORE, "st* vst* fst* xvst* sb sh sw sd fsw fsd sc.*"},
    {JD_DOES_MOVE, "mov mov.w movs move mv mr"},
    {JD_DOES_ADD, "add add.* adds addw addi addi.*"},
    {JD_DOES_SUBTRACT, "sub sub.* subs subw"},
    {0},
};

enum jd_action jd_action_named(enum jitdis_arch arch, const char *mnemonic)
{
    bool is_x86 = jd_arch_is_x86(arch);
    const struct row *row = is_x86 ? x86 : arch == JITDIS_ARCH_AARCH64 ? aarch64 : others;
    mnemonic += is_x86 && *mnemonic == 'v';
    while (row->mnemonics && !jd_is_among(row->mnemonics, mnemonic))
        row++;
    return (enum jd_action)row->action;
}

enum jd_condition jd_condition_named(enum jitdis_arch arch, const char *name)
{
    int place = jd_place_in(jd_arch_is_x86(arch) ? "e ne b ae a be l ge g le s ns o no p np"
                                                 : "eq ne lo hs hi ls lt ge gt le mi pl vs vc",
                            name);
    return place < 0 ? JD_IF_UNKNOWN : (enum jd_condition)(JD_IF_EQUAL + place);
}

static uint8_t x86_memory_use(const char *mnemonic, const struct jd_operands *operands)
{
    static const char only_read[] =
        "bt cmps* fld* fild fadd fsub* fmul fdiv* fcom* fiadd fisub* fimul fidiv* ficom* fbld "
        "frstor fxrstor* xrstor* ldmxcsr vldmxcsr";
    static const char only_written[] = "set* stos* vextract* extractps pextr* vpextr* vpmov* fst* "
                                       "fist* fnst* stmxcsr vstmxcsr vmaskmov* vpmaskmov* "
                                       "vscatter* vpscatter* vcompress* vpcompress* vcvtps2ph";
    enum jd_action action = operands->action;
    if (action == JD_DOES_EXCHANGE)
        return JD_IS_READ | JD_IS_WRITTEN;
    if (operands->memory > 0 || action >= JD_DOES_CALL || action == JD_DOES_COMPARE ||
        action == JD_DOES_TEST || action == JD_DOES_PUSH || action == JD_DOES_MULTIPLY ||
        action == JD_DOES_DIVIDE || jd_is_among(only_read, mnemonic))
        return JD_IS_READ;
    return action == JD_DOES_STORE || action == JD_DOES_POP || jd_is_among(only_written, mnemonic)
               ? JD_IS_WRITTEN
               : JD_IS_READ | JD_IS_WRITTEN;
}

static void classify_x86(enum jitdis_arch arch, const char *mnemonic, struct jd_operands *operands)
{
    if (operands->action == JD_DOES_MOVE && operands->memory < operands->count)
        operands->action = operands->memory ? JD_DOES_LOAD : JD_DOES_STORE;
    if (operands->action == JD_DOES_BRANCH || operands->action == JD_DOES_SELECT)
        operands->condition =
            (uint8_t)jd_condition_named(arch, mnemonic + (*mnemonic == 'c'   ? 4
                                                          : *mnemonic == 's' ? 3
                                                                             : 1));
    if (!operands->vector_size)
        return;
    const char *stem = mnemonic + (*mnemonic == 'v'), *end = stem + strlen(stem) - 2;
    bool is_scalar =
        jd_is_among("movd movq movw movlp* movhp* pextr* pinsr* cvtsi2* cvtss2* cvtsd2* cvtts*",
                    stem) ||
        (*stem != 'p' && !jd_is_among("broadcast*", stem) && jd_is_among("ss sd sh", end));
    operands->is_packed = !is_scalar;
}

static uint8_t aarch64_memory_size(const char *mnemonic, const struct jd_operands *operands)
{
    /* An exclusive store's first register only takes its status. */
    size_t first = operands->is_locked && operands->action == JD_DOES_STORE;
    struct jd_reg reg = operands->at[first].reg;
    char last = mnemonic[strlen(mnemonic) - 1];
    unsigned size = last == 'b' ? 1 : last == 'h' ? 2 : last == 'w' ? 4 : reg.size;
    size_t count = operands->memory - first;
    if (jd_is_among("ldraa ldrab", mnemonic))
        return 8;
    /* SVE's size is the CPU's choice, and ld1 to ld4 may reach a single lane. */
    if (!reg.size || (jd_is_digit(mnemonic[2]) && (!operands->is_packed || mnemonic[3])))
        return 0;
    if (operands->action == JD_DOES_COMPARE_AND_SWAP || operands->action == JD_DOES_EXCHANGE)
        count = count == 4 ? 2 : 1;
    return (uint8_t)(size * count);
}

static void classify_aarch64(const char *mnemonic, struct jd_operands *operands)
{
    int place = jd_place_in("cbz cbnz tbz tbnz", mnemonic);
    const char *dot = strchr(mnemonic, '.');
    if (place >= 0)
        operands->condition = (uint8_t)(JD_IF_EQUAL + place % 2);
    else if (dot)
        operands->condition = (uint8_t)jd_condition_named(JITDIS_ARCH_AARCH64, dot + 1);
    operands->sets_flags = jd_is_among("adds subs ands bics", mnemonic);
    operands->is_locked = jd_is_among("ldx* ldax* stx* stlx*", mnemonic);
    if (operands->memory < operands->count && operands->action != JD_DOES_PREFETCH)
        operands->at[operands->memory].size = aarch64_memory_size(mnemonic, operands);
    operands->is_packed |= operands->at[0].reg.size == 16 && jd_memory_operand(operands)->size;
}

void jd_classify(enum jitdis_arch arch, const struct jd_facts *facts, const char *mnemonic,
                 struct jd_operands *operands)
{
    static const uint8_t by_flow[] = {
        [JD_FLOW_CALL] = JD_DOES_CALL, [JD_FLOW_BRANCH] = JD_DOES_BRANCH,
        [JD_FLOW_JUMP] = JD_DOES_JUMP, [JD_FLOW_RETURN] = JD_DOES_RETURN,
        [JD_FLOW_TRAP] = JD_DOES_TRAP, [JD_FLOW_INVALID] = JD_DOES_OTHER,
    };
    operands->action =
        facts->flow ? by_flow[facts->flow] : (uint8_t)jd_action_named(arch, mnemonic);
    if (jd_arch_is_x86(arch))
        classify_x86(arch, mnemonic, operands);
    else if (arch == JITDIS_ARCH_AARCH64)
        classify_aarch64(mnemonic, operands);
    else if ((operands->action == JD_DOES_LOAD || operands->action == JD_DOES_STORE) &&
             operands->memory == operands->count && facts->reference != JD_REFERS_TO_DATA)
        operands->action = JD_DOES_OTHER; /* s390x also calls a copy between registers a load */

    enum jd_action action = operands->action;
    if (operands->memory == operands->count || action == JD_DOES_ADDRESS ||
        action == JD_DOES_NOTHING || action == JD_DOES_PREFETCH)
        return;
    uint8_t *flags = &operands->at[operands->memory].flags;
    if (jd_arch_is_x86(arch))
        *flags |= x86_memory_use(mnemonic, operands);
    else if (action == JD_DOES_LOAD || action == JD_DOES_STORE)
        *flags |= action == JD_DOES_LOAD ? JD_IS_READ : JD_IS_WRITTEN;
    else if (action == JD_DOES_COMPARE_AND_SWAP || action == JD_DOES_EXCHANGE)
        *flags |= JD_IS_READ | JD_IS_WRITTEN;
}
