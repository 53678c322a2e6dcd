/* Reading operands from LLVM's text. */
#ifndef JD_ISA_OPERANDS_PARSE_H
#define JD_ISA_OPERANDS_PARSE_H

#include "isa/operands.h"

/* `text` is in Intel's syntax on x86; its spacing and the base of its numbers do not matter. */
void jd_parse_operands(enum jitdis_arch arch, const struct jd_facts *facts, const char *text,
                       struct jd_operands *operands);

/* The action that the mnemonic alone suggests. */
enum jd_action jd_action_named(enum jitdis_arch arch, const char *mnemonic);
/* JD_IF_UNKNOWN unless `name` is a condition such as "ne". */
enum jd_condition jd_condition_named(enum jitdis_arch arch, const char *name);
/* Given the operands themselves, works out the action, the condition and how memory is used. */
void jd_classify(enum jitdis_arch arch, const struct jd_facts *facts, const char *mnemonic,
                 struct jd_operands *operands);

/* The place of `word` in a list of words with a blank between them, or -1. A listed word that ends
 * in "*" stands for all that start with it. */
static inline int jd_place_in(const char *list, const char *word)
{
    for (int place = 0; *list; place++) {
        const char *at = word;
        for (; *at && *at == *list; at++)
            list++;
        if (*list == '*' || (!*at && *list <= ' '))
            return place;
        while (*list > ' ')
            list++;
        list += *list == ' ';
    }
    return -1;
}

static inline bool jd_is_among(const char *list, const char *word)
{
    return jd_place_in(list, word) >= 0;
}

static inline bool jd_is_powerpc(enum jitdis_arch arch)
{
    return arch == JITDIS_ARCH_PPC64LE || arch == JITDIS_ARCH_PPC64;
}

#endif
