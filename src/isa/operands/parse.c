/* One grammar serves every ISA: operands have commas between them, and memory is in brackets or,
 * after its displacement, in parentheses. */
#include "isa/operands/parse.h"

#include <stdlib.h>

#include "isa/text.h"

enum {
    WORD_ROOM = 32
};

struct parser {
    enum jitdis_arch arch;
    const char *at;
    char word[WORD_ROOM]; /* the last one taken */
    struct jd_operands *operands;
};

static bool is_in_word(char c)
{
    return jd_is_digit(c) || (unsigned)((c | 0x20) - 'a') < 26 || c == '.' || c == '_';
}

static void take_word(struct parser *parser, char word[WORD_ROOM])
{
    size_t size = 0;
    for (; is_in_word(*parser->at); parser->at++)
        if (size + 1 < WORD_ROOM)
            word[size++] = *parser->at;
    word[size] = '\0';
}

static void take_mnemonic(struct parser *parser, char mnemonic[WORD_ROOM])
{
    const char *text = parser->at, *end = text + jd_mnemonic_end(text);
    for (parser->at = end; parser->at > text && parser->at[-1] > ' ';)
        parser->at--;
    parser->operands->is_locked = memmem(text, (size_t)(parser->at - text), "lock", 4) != NULL;
    take_word(parser, mnemonic);
    parser->at = end;
}

/* AArch64 writes "v0.4s" for a whole vector, and "v0.s[1]" for one lane. */
static struct jd_reg register_of_word(struct parser *parser)
{
    char *dot = strchr(parser->word, '.');
    if (dot)
        *dot = '\0';
    struct jd_reg reg = jd_reg_named(parser->arch, parser->word);
    if (dot && reg.kind == JD_REG_VECTOR && *parser->at != '[') {
        reg.size = jd_is_among("8b 4h 2s 1d", dot + 1) ? 8 : reg.size;
        parser->operands->is_packed |= !reg.size || jd_is_digit(dot[1]);
    }
    return reg;
}

static void add_register(struct parser *parser, struct jd_operand *operand, struct jd_reg reg,
                         bool is_index)
{
    if (operand->kind != JD_OPERAND_MEMORY) {
        operand->kind = JD_OPERAND_REGISTER;
        operand->reg = reg;
    } else if (reg.kind != JD_REG_ZERO) {
        *(is_index || operand->reg.kind || reg.kind == JD_REG_VECTOR ? &operand->index
                                                                     : &operand->reg) = reg;
    }
    if (reg.kind == JD_REG_VECTOR)
        parser->operands->vector_size = JD_MAX(parser->operands->vector_size, reg.size);
}

/* What is known while one operand is being read. */
struct term {
    struct jd_operand operand;
    bool is_inside; /* brackets or parentheses */
    bool is_negative, is_scaled;
    bool is_shifting; /* the next number is the count of a shift */
    bool is_modifier; /* it only shifts or extends the operand before */
};

static void add_number(struct parser *parser, struct term *term)
{
    struct jd_operand *operand = &term->operand;
    char *end;
    uint64_t number = strtoull(parser->word, &end, 0);
    bool is_powerpc = jd_is_powerpc(parser->arch);
    if (*end) {
        operand->kind = JD_OPERAND_OTHER; /* a float */
    } else if (term->is_shifting) {
        operand->shift = (uint8_t)number;
    } else if (*parser->at == '*') {
        operand->shift = (uint8_t)__builtin_ctzll(number);
        term->is_scaled = true;
    } else if (term->is_inside && is_powerpc) {
        if (number)
            operand->reg = (struct jd_reg){JD_REG_GENERAL, (uint8_t)number, 8};
    } else if (!term->is_inside || parser->arch != JITDIS_ARCH_S390X) { /* there it is a length */
        operand->value = (int64_t)(term->is_negative ? -number : number);
        if (!term->is_inside)
            operand->kind = is_powerpc ? JD_OPERAND_OTHER : JD_OPERAND_IMMEDIATE;
    }
}

static void add_word(struct parser *parser, struct term *term)
{
    static const uint8_t sizes[] = {0, 1, 2, 4, 6, 8, 10, 16, 32, 64};
    struct jd_operand *operand = &term->operand;
    bool is_x86 = jd_arch_is_x86(parser->arch);
    bool may_be_size = is_x86 && (*parser->word == 'p' || strlen(parser->word) > 3);
    int place = may_be_size
                    ? jd_place_in("ptr byte word dword fword qword tbyte xmmword ymmword zmmword",
                                  parser->word)
                    : -1;
    if (place >= 0) {
        operand->size |= sizes[place];
        return;
    }
    struct jd_reg reg = register_of_word(parser);
    if (reg.kind) {
        if (term->is_modifier)
            term->is_modifier = false; /* A32 can shift by a register */
        add_register(parser, operand, reg, term->is_scaled);
        operand->flags |= term->is_negative && term->is_inside ? JD_SUBTRACTS_INDEX : 0;
    } else if (*parser->at == ':') {
        operand->flags |= jd_is_among("fs gs", parser->word) ? JD_IS_PER_THREAD : 0;
    } else if (!is_x86 && (place = jd_place_in("sxt* lsl uxt* lsr asr ror", parser->word)) >= 0) {
        operand->flags |= place == 0 ? JD_IS_SIGN_EXTENDED : place > 2 ? JD_IS_SHIFTED_RIGHT : 0;
        term->is_shifting = true;
        term->is_modifier = !term->is_inside;
    } else if (term->is_inside || !operand->kind) {
        /* An address with a part that is not understood, such as "mul vl", is no plain sum. */
        operand->kind = JD_OPERAND_OTHER;
        if (parser->arch == JITDIS_ARCH_AARCH64 && !term->is_inside)
            parser->operands->condition |= (uint8_t)jd_condition_named(parser->arch, parser->word);
    }
}

static struct term take_term(struct parser *parser)
{
    struct term term = {0};
    bool is_x86 = jd_arch_is_x86(parser->arch);
    for (char c; (c = *parser->at) && (c != ',' || term.is_inside);) {
        if (is_in_word(c)) {
            take_word(parser, parser->word);
            (jd_is_digit(c) ? add_number : add_word)(parser, &term);
            term.is_negative = false;
            continue;
        }
        bool follows_name = is_in_word(parser->at[-1]) || parser->at[-1] == '}';
        parser->at++;
        if ((c == '[' && follows_name) || (c == '{' && is_x86) ||
            (c == '(' && term.operand.kind == JD_OPERAND_OTHER && is_x86)) {
            parser->at += strcspn(parser->at, "]})"); /* a lane, a mask or "st(1)" */
        } else if (c == ':' && term.is_inside) {
            parser->at += strcspn(parser->at, "]"); /* A32's alignment */
        } else if (c == '[' || c == '(') {
            term.operand.kind = JD_OPERAND_MEMORY;
            term.is_inside = true;
        }
        term.is_inside &= c != ']' && c != ')';
        term.is_negative |= c == '-';
        term.operand.flags |= c == '!' ? JD_WRITES_BACK : 0;
    }
    parser->at += *parser->at == ',';
    return term;
}

/* ARM's shifts and post-indexes are written as operands, but belong to the one before. */
static bool join_to_last(enum jitdis_arch arch, const struct term *term, struct jd_operand *last)
{
    const struct jd_operand *operand = &term->operand;
    if (term->is_modifier) {
        if (last->kind == JD_OPERAND_IMMEDIATE) {
            last->value = (int64_t)((uint64_t)last->value << (operand->shift & 63));
            last->shift = operand->shift;
        } else if (last->kind == JD_OPERAND_REGISTER) {
            last->shift = operand->shift;
            last->flags |= operand->flags;
        }
        return true;
    }
    if (last->kind != JD_OPERAND_MEMORY ||
        (arch != JITDIS_ARCH_AARCH64 && arch != JITDIS_ARCH_ARM && arch != JITDIS_ARCH_THUMB) ||
        (operand->kind != JD_OPERAND_IMMEDIATE && operand->kind != JD_OPERAND_REGISTER))
        return false;
    last->flags |= JD_WRITES_BACK | JD_IS_POST_INDEXED;
    last->value = operand->value;
    return operand->kind == JD_OPERAND_IMMEDIATE;
}

static struct jd_reg powerpc_register(const struct jd_operand *operand)
{
    return (struct jd_reg){JD_REG_GENERAL, (uint8_t)operand->value, 8};
}

/* "ldx 9, 3, 4" and "ld.d $a0, $a1, 8" have no brackets around their address. */
static void gather_address(enum jitdis_arch arch, const char *mnemonic,
                           struct jd_operands *operands)
{
    struct jd_operand *at = operands->at, memory = {.kind = JD_OPERAND_MEMORY};
    enum jd_action action = jd_action_named(arch, mnemonic);
    if (jd_is_powerpc(arch) && jd_is_among("stb* sth* stw* std*", mnemonic))
        at[0] = (struct jd_operand){.kind = JD_OPERAND_REGISTER, .reg = powerpc_register(at)};
    if ((action != JD_DOES_LOAD && action != JD_DOES_STORE) || operands->count < 3 ||
        at[1].kind == JD_OPERAND_MEMORY)
        return;
    if (jd_is_powerpc(arch)) {
        if (!strchr(mnemonic, 'x'))
            return;
        memory.reg = at[1].value ? powerpc_register(&at[1]) : memory.reg;
        memory.index = powerpc_register(&at[2]);
    } else {
        memory.reg = at[1].reg.kind == JD_REG_GENERAL ? at[1].reg : memory.reg;
        memory.index = at[2].reg.kind == JD_REG_GENERAL ? at[2].reg : memory.index;
        memory.value = at[2].value;
    }
    at[1] = memory;
    memmove(&at[2], &at[3], (JD_OPERAND_LIMIT - 2) * sizeof *at);
    operands->count--;
}

void jd_parse_operands(enum jitdis_arch arch, const struct jd_facts *facts, const char *text,
                       struct jd_operands *operands)
{
    struct parser parser = {.arch = arch, .at = text, .operands = operands};
    char mnemonic[WORD_ROOM];
    memset(operands, 0, sizeof *operands);
    take_mnemonic(&parser, mnemonic);
    while (*parser.at) {
        struct term term = take_term(&parser);
        if (operands->count && join_to_last(arch, &term, &operands->at[operands->count - 1]))
            continue;
        if (term.operand.kind && operands->count < JD_OPERAND_LIMIT)
            operands->at[operands->count++] = term.operand;
    }
    if (facts->flags & JD_TEXT_ENDS_IN_TARGET && operands->count)
        operands->at[operands->count - 1] = (struct jd_operand){.kind = JD_OPERAND_TARGET};
    else if (jd_is_powerpc(arch) || arch == JITDIS_ARCH_LOONGARCH64)
        gather_address(arch, mnemonic, operands);
    for (size_t i = 1; facts->flags & JD_TEXT_HAS_TARGETS && i < operands->count; i++)
        if (operands->at[i].kind == JD_OPERAND_IMMEDIATE)
            operands->at[i] =
                (struct jd_operand){.kind = i == 1 ? JD_OPERAND_TARGET : JD_OPERAND_OTHER};
    while (operands->memory < operands->count &&
           jd_memory_operand(operands)->kind != JD_OPERAND_MEMORY)
        operands->memory++;
    jd_classify(arch, facts, mnemonic, operands);
}
