/* The decoder keeps no operands, and this runs once for a file, so it reads the text. */
#include "analyse/crash/fault.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "base/arch.h"

enum {
    NO_REGISTER = -1,
    PC = 32,
};

struct part {
    int number;
    unsigned low, width; /* in bits */
};

struct explainer {
    const struct jd_crash *crash;
    enum jitdis_arch arch;
    uint64_t end;
    struct jd_fault *fault;
};

/* The place of `name` among names that each have a blank before and after. */
static int index_in(const char *names, const char *name)
{
    size_t size = strlen(name);
    int index = 0;
    for (const char *at = names; at[1]; at = strchr(at + 1, ' '), index++)
        if (strncasecmp(at + 1, name, size) == 0 && at[1 + size] == ' ')
            return index;
    return NO_REGISTER;
}

/* The number in a name such as "r12", and what follows it. */
static int numbered(const char *name, const char *letters, const char **suffix)
{
    if (!*name || !strchr(letters, tolower((uint8_t)*name)) || !isdigit((uint8_t)name[1]))
        return NO_REGISTER;
    char *end;
    long number = strtol(name + 1, &end, 10);
    *suffix = end;
    return number < 32 ? (int)number : NO_REGISTER;
}

static struct part x86_part(const char *name)
{
    static const struct {
        const char *names;
        unsigned low, width;
    } rows[] = {
        {" rax rcx rdx rbx rsp rbp rsi rdi ", 0, 64},
        {" eax ecx edx ebx esp ebp esi edi ", 0, 32},
        {" ax cx dx bx sp bp si di ", 0, 16},
        {" al cl dl bl spl bpl sil dil ", 0, 8},
        {" ah ch dh bh ", 8, 8},
    };
    for (size_t i = 0; i < JD_COUNT(rows); i++)
        if (index_in(rows[i].names, name) != NO_REGISTER)
            return (struct part){index_in(rows[i].names, name), rows[i].low, rows[i].width};
    const char *suffix = "";
    int number = strcmp(name, "rip") == 0 ? PC : numbered(name, "r", &suffix);
    return (struct part){number, 0, *suffix == 'd' ? 32 : *suffix == 'w' ? 16 : *suffix ? 8 : 64};
}

static struct part part_named(enum jitdis_arch arch, const char *name)
{
    static const struct {
        const char *letters;
        int first;
        const char *names;
    } conventions[JD_ARCH_COUNT] = {
        [JITDIS_ARCH_AARCH64] = {"xwr", 29, " fp lr sp "},
        [JITDIS_ARCH_ARM] = {"r", 9, " sb sl fp ip sp lr "},
        [JITDIS_ARCH_THUMB] = {"r", 9, " sb sl fp ip sp lr "},
        [JITDIS_ARCH_RISCV64] = {"x", 1,
                                 " ra sp gp tp t0 t1 t2 s0 s1 a0 a1 a2 a3 a4 a5 a6 a7 s2 s3 s4 s5 "
                                 "s6 s7 s8 s9 s10 s11 t3 t4 t5 t6 "},
        [JITDIS_ARCH_LOONGARCH64] = {"r", 1,
                                     " ra tp sp a0 a1 a2 a3 a4 a5 a6 a7 t0 t1 t2 t3 t4 t5 t6 t7 t8 "
                                     "rx fp s0 s1 s2 s3 s4 s5 s6 s7 s8 "},
    };
    if (jd_arch_is_x86(arch))
        return x86_part(name);
    const char *names = conventions[arch].names, *suffix = "";
    int index = names ? index_in(names, name) : NO_REGISTER;
    int number = index != NO_REGISTER
                     ? conventions[arch].first + index
                     : numbered(name, names ? conventions[arch].letters : "r", &suffix);
    return (struct part){*suffix ? NO_REGISTER : number, 0, *name == 'w' ? 32 : 64};
}

/* False if the file does not give it. Otherwise it is now among the registers used. */
static bool use_register(const struct explainer *explainer, const char *name, uint64_t *value)
{
    const struct jd_crash *crash = explainer->crash;
    struct jd_fault *fault = explainer->fault;
    struct part part = part_named(explainer->arch, name);
    *value = explainer->end;
    size_t i = 0;
    if (part.number == PC || part.number == NO_REGISTER)
        return part.number == PC;
    while (i < crash->registers.count &&
           part_named(explainer->arch, crash->registers.at[i].name).number != part.number)
        i++;
    if (i == crash->registers.count)
        return false;
    *value = jd_bits(crash->registers.at[i].value, part.low, part.width);
    for (i = 0; i < fault->register_count; i++)
        if (strcmp(fault->registers[i].name, name) == 0)
            return true;
    if (fault->register_count < JD_MOST_USED_REGISTERS) {
        struct jd_used_register *used = &fault->registers[fault->register_count++];
        snprintf(used->name, sizeof used->name, "%.7s", name);
        used->value = *value;
    }
    return true;
}

struct token {
    char word[24];
    bool is_negative, is_scale;
};

/* The next word or number before `end`, or NULL. */
static const char *next_token(const char *at, const char *end, struct token *token)
{
    *token = (struct token){0};
    for (; at < end && !isalnum((uint8_t)*at); at++)
        token->is_negative |= *at == '-';
    size_t size = 0;
    for (; at < end && isalnum((uint8_t)*at); at++)
        if (size + 1 < sizeof token->word)
            token->word[size++] = *at;
    token->is_scale = *at == '*';
    return size ? at : NULL;
}

struct sum {
    struct jd_access access;
    uint64_t last, scale; /* the last term, which a shift may follow; a factor for the next */
    bool is_shifting, has_register;
};

static void add_words(struct sum *sum, const char *joint, const char *word)
{
    size_t used = strlen(sum->access.sum);
    snprintf(sum->access.sum + used, sizeof sum->access.sum - used, "%s%s",
             used || joint[1] == '-' ? joint : "", word);
}

static void change_last(struct sum *sum, uint64_t value)
{
    sum->access.address += value - sum->last;
    sum->last = value;
}

/* False for a term whose value is not known. */
static bool add_term(const struct explainer *explainer, struct sum *sum, const struct token *token)
{
    bool is_number = isdigit((uint8_t)token->word[0]);
    uint64_t value = is_number ? strtoull(token->word, NULL, 0) : 0;
    if (index_in(" lsl uxtw sxtw sxtx ", token->word) != NO_REGISTER) {
        if (strcmp(token->word, "sxtw") == 0)
            change_last(sum, (uint64_t)jd_sign_extend(sum->last, 32));
        sum->is_shifting = true;
    } else if (sum->is_shifting) {
        change_last(sum, sum->last << (value & 63));
        add_words(sum, " shifted by ", token->word);
    } else if (is_number || use_register(explainer, token->word, &value)) {
        add_words(sum, sum->scale ? "*" : token->is_negative ? " - " : " + ", token->word);
        sum->last =
            token->is_scale ? 0 : (token->is_negative ? -value : value) * JD_MAX(sum->scale, 1);
        sum->scale = token->is_scale ? value : 0;
        sum->access.address += sum->last;
        sum->has_register |= !is_number;
    } else {
        return false;
    }
    return true;
}

static bool is_powerpc(enum jitdis_arch arch)
{
    return arch == JITDIS_ARCH_PPC64LE || arch == JITDIS_ARCH_PPC64;
}

/* Adds up the terms from `at` to `end`, and a displacement that stands before a parenthesis. */
static void add_access(const struct explainer *explainer, const char *at, const char *end,
                       const struct token *displacement)
{
    struct sum sum = {0};
    struct token token;
    for (bool is_first = true; (at = next_token(at, end, &token)); is_first = false) {
        bool is_number = isdigit((uint8_t)token.word[0]);
        /* PowerPC's registers are bare numbers, and a base of 0 is none; s390x has lengths. */
        if ((is_powerpc(explainer->arch) && is_first && strcmp(token.word, "0") == 0) ||
            (explainer->arch == JITDIS_ARCH_S390X && is_number) || strcmp(token.word, "zero") == 0)
            continue;
        if (is_powerpc(explainer->arch)) {
            memmove(token.word + 1, token.word, sizeof token.word - 2);
            token.word[0] = 'r';
        }
        if (!add_term(explainer, &sum, &token))
            return;
    }
    if (displacement && isdigit((uint8_t)displacement->word[0]))
        add_term(explainer, &sum, displacement);
    if (jd_arch(explainer->arch)->pointer_size == 4)
        sum.access.address &= UINT32_MAX;
    if (sum.access.sum[0] && explainer->fault->access_count < JD_MOST_ACCESSES)
        explainer->fault->accesses[explainer->fault->access_count++] = sum.access;
}

static void add_accesses(const struct explainer *explainer, const char *text, const char *operands)
{
    const char *end = text + strlen(text), *comma = strchr(operands, ',');
    for (const char *open = operands; (open = strpbrk(open, "[(")); open++) {
        const char *start = open, *close = open + strcspn(open, "])");
        while (start > operands && start[-1] != ' ')
            start--;
        struct token displacement;
        next_token(start, open, &displacement);
        /* Not a vector's lane, nor an offset into a thread's own segment. */
        if (*open == '(' || start == open || (open[-1] == ':' && !strchr("fg", *start)))
            add_access(explainer, open, close, *open == '(' ? &displacement : NULL);
    }
    /* "ldx 9, 3, 4" and "ld.d $a0, $a1, 8" */
    const char *stem = text + strspn(text, "fvx");
    bool is_transfer = *stem == 'l' || strncmp(stem, "st", 2) == 0;
    if (comma && is_transfer && !strpbrk(operands, "[(") &&
        (is_powerpc(explainer->arch)
             ? memchr(text, 'x', (size_t)(operands - text)) != NULL
             : explainer->arch == JITDIS_ARCH_LOONGARCH64 && stem[1] != 'u'))
        add_access(explainer, comma, end, NULL);
}

void jd_explain_fault(const struct jd_crash *crash, enum jitdis_arch arch, const char *text,
                      uint64_t end, struct jd_fault *fault)
{
    *fault = (struct jd_fault){0};
    struct explainer explainer = {crash, arch, end, fault};
    const char *operands = text + strcspn(text, " "), *text_end = text + strlen(text);
    struct token token;
    uint64_t value;
    for (const char *at = operands; (at = next_token(at, text_end, &token));)
        use_register(&explainer, token.word, &value);
    if (is_powerpc(arch) && strncmp(text, "st", 2) == 0 && strchr("bhwd", text[2]) &&
        next_token(operands, text_end, &token)) {
        char name[sizeof token.word + 1];
        snprintf(name, sizeof name, "r%s", token.word);
        use_register(&explainer, name, &value);
    }
    add_accesses(&explainer, text, operands);
}
