/* Judging an item of the old method against one of the new. Whoever pairs the items, this alone
 * decides, so a poor alignment can make a diff longer but never makes code the same. */
#ifndef JD_DIFF_JUDGE_JUDGE_H
#define JD_DIFF_JUDGE_JUDGE_H

#include "analyse/walk.h"
#include "diff/judge/naming.h"
#include "jitdis/diff.h"
#include "runtime/runtime.h"

enum {
    JD_MOST_SHIFTS = 8,
    JD_PAGE_SIZE = 0x1000,
};

/* One for each byte of a side. */
enum {
    JD_FINDING_REASON = 0x1f,
    JD_FINDING_SETTLED = 0x20, /* a literal or a part of a constant, judged with its instruction */
    JD_FINDING_TARGET = 0x40,  /* the sweep's: something leads here */
    JD_FINDING_START = 0x80,   /* the sweep's: an instruction starts, or a literal lies, here */
};

struct jd_side {
    struct jd_analysis analysis; /* in a sweep, only the method, the decoder and the spans */
    uint8_t *findings;

    /* NULL in a sweep or a mirror, where equal positions correspond. Else the items that start at
     * `starts` have a group each, and those of one group correspond. */
    uint32_t *groups;
    struct jd_ranked starts;
    uint32_t item_count, instruction_count;
};

struct jd_judge {
    struct jd_side sides[2];
    struct jd_namings *namings;
    const struct jd_arch *arch;
    const struct jd_runtime *runtime; /* that of `namings` */

    /* How far things have moved that are known to be addresses. */
    uint64_t shifts[JD_MOST_SHIFTS];
    size_t shift_count;

    bool takes_data_address; /* so the order of literals matters */
    bool is_in_content;      /* addresses in there are not followed: they may form a cycle */
    uint64_t value_memo[JD_VALUE_MEMO_SIZE];
};

enum jd_usage {
    JD_USED_AS_NUMBER, /* or so it seems */
    JD_USED_AS_FLOAT,
    JD_USED_AS_OFFSET, /* added to a register, to reach memory */
    JD_USED_AS_ADDRESS,
    JD_USED_AS_CONSTANT, /* the address of something whose content may matter */
    JD_USED_AS_CODE,
};

/* A field or a built constant, as both sides have it. */
struct jd_operand {
    uint64_t values[2];
    const struct jd_relocation *relocations[2];
    uint64_t ends[2]; /* the addresses after the instructions */
    enum jd_usage usage;
    uint8_t size;                 /* of the field */
    uint8_t data_size, data_type; /* of what is loaded from there */
};

static inline enum jitdis_reason jd_worse(enum jitdis_reason one, enum jitdis_reason other)
{
    return one > other ? one : other;
}

static inline enum jitdis_verdict jd_verdict_of(enum jitdis_reason reason)
{
    return reason == JITDIS_REASON_NONE      ? JITDIS_SAME
           : reason < JITDIS_REASON_ENCODING ? JITDIS_UNPROVEN
           : reason < JITDIS_REASON_ADDED    ? JITDIS_DIFFERENT
           : reason == JITDIS_REASON_ADDED   ? JITDIS_ADDED
                                             : JITDIS_REMOVED;
}

static inline const struct jitdis_method *jd_method_of(const struct jd_judge *judge, size_t side)
{
    return judge->sides[side].analysis.method;
}

static inline uint32_t jd_group_at(const struct jd_side *side, uint32_t position)
{
    return side->groups[jd_ranked_through(&side->starts, position) - 1];
}

/* judge.c. Instructions must be judged in order, and before the data. */
enum jitdis_reason jd_judge_items(struct jd_judge *judge, const struct jd_item items[2]);
/* An x86 jump's condition, the same for its short and near forms; 0 for any other instruction. */
unsigned jd_x86_jump_kind(const struct jd_item *item);
/* Whether every bit in which two instructions differ is one of a number or a distance. */
bool jd_only_numbers_differ(const struct jd_decoder *decoder, const struct jd_insn *one,
                            const struct jd_insn *other);

/* constant.c: the value that starts here and that later instructions complete. */
enum jitdis_reason jd_judge_constant(struct jd_judge *judge, const struct jd_item items[2],
                                     struct jd_operand operand);

/* operand.c */
bool jd_positions_correspond(const struct jd_judge *judge, uint32_t old_position,
                             uint32_t new_position);
enum jitdis_reason jd_judge_operand(struct jd_judge *judge, const struct jd_operand *operand);

/* A page whose uses were not found: it may be for anything that lies there. */
enum jitdis_reason jd_judge_page(struct jd_judge *judge, const uint64_t pages[2]);
/* The bytes that a load gets. */
enum jitdis_reason jd_judge_literal(struct jd_judge *judge, const struct jd_operand *load,
                                    const uint8_t *const bytes[2]);

/* content.c */
/* Whether whatever is read-only in these two ranges is equal. */
bool jd_have_equal_content(const struct jd_judge *judge, const uint64_t starts[2], size_t size);
/* False unless both values lie in the read-only data of a linked file. */
bool jd_judge_read_only(struct jd_judge *judge, const struct jd_operand *operand,
                        enum jitdis_reason *reason);

/* relocation.c */
/* Whether it is about an operand, rather than marking the instruction for some other end. */
static inline bool jd_is_reference(const struct jd_relocation *relocation)
{
    return relocation->symbol || !(relocation->traits & JD_RELOCATION_IS_MARK);
}

/* Both have a symbol. */
enum jitdis_reason jd_judge_symbols(const struct jd_judge *judge, const struct jd_operand *operand);
/* Some side has no symbol; what that leaves unproven even where the values are equal. */
enum jitdis_reason jd_judge_nameless(const struct jd_judge *judge, const struct jd_operand *operand,
                                     bool is_inside);

/* evidence.c, for values that differ and have no name. */
void jd_learn_shift(struct jd_judge *judge, const uint64_t values[2]);
/* JITDIS_REASON_NUMBER unless there is evidence that they are no part of the program. */
enum jitdis_reason jd_weigh_values(struct jd_judge *judge, const struct jd_operand *operand);

#endif
