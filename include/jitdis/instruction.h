/* Single instructions, and listings in parts. Part of <jitdis.h>. */
#ifndef JITDIS_INSTRUCTION_H
#define JITDIS_INSTRUCTION_H

#include "printer.h"

enum jitdis_flow {
    JITDIS_FLOW_NEXT,
    JITDIS_FLOW_CALL,
    JITDIS_FLOW_BRANCH, /* conditional */
    JITDIS_FLOW_JUMP,
    JITDIS_FLOW_RETURN,
    JITDIS_FLOW_TRAP,
    JITDIS_FLOW_INVALID, /* no instruction; the size is the step that keeps decoding aligned */
};

/* The library owns these structs, and only ever appends fields. */
struct jitdis_instruction {
    uint64_t address;
    const uint8_t *bytes;
    size_t size;
    enum jitdis_flow flow;
    bool has_target; /* it branches to an address, reads one or takes one */
    uint64_t target;
    const char *text;     /* "lock add qword ptr [rax], 0x1" */
    const char *mnemonic; /* with its prefixes: "lock add" */
    const char *const *operands;
    size_t operand_count;
};

/* Holds a cache: keep one per thread, and reuse it. */
struct jitdis_decoder;

JITDIS_API enum jitdis_status jitdis_decoder_create(enum jitdis_arch arch,
                                                    enum jitdis_syntax syntax,
                                                    struct jitdis_error *error,
                                                    struct jitdis_decoder **out);

/* The instruction at `bytes`, of which no more than `size` are read; NULL only if that is 0. It
 * holds until the next call. A Thumb IT block goes on if this instruction follows the last. */
JITDIS_API const struct jitdis_instruction *
jitdis_decode(struct jitdis_decoder *decoder, const void *bytes, size_t size, uint64_t address);

JITDIS_API void jitdis_decoder_destroy(struct jitdis_decoder *decoder);

/* In the order in which those of one address come. */
enum jitdis_part_kind {
    JITDIS_PART_LABEL,        /* "L1" */
    JITDIS_PART_ENTRY,        /* the name of an entry point, handler or label */
    JITDIS_PART_COMMENT,      /* belongs above the instruction */
    JITDIS_PART_SOURCE,       /* a chain of frames, where it changes */
    JITDIS_PART_INSTRUCTION,  /* has `instruction` */
    JITDIS_PART_DATA,         /* has `instruction`, with a directive such as ".quad" */
    JITDIS_PART_SYMBOL,       /* the name of what that refers to */
    JITDIS_PART_SIDE_COMMENT, /* all else that belongs beside it */
    JITDIS_PART_TABLE,        /* after the code: a title, with the columns' names as `cells` */
    JITDIS_PART_ROW,          /* its place, and `cells` */
};

/* Text that the VM or a file gave is as they gave it, but for the escapes of a terminal in sources,
 * symbols and side comments. */
struct jitdis_part {
    enum jitdis_part_kind kind;
    uint64_t address;
    const char *text;
    const struct jitdis_instruction *instruction;
    uint32_t target_label; /* N if the instruction's target is "LN"; else 0 */
    uint64_t samples;      /* of the instruction */
    const char *const *cells;
    size_t cell_count;
    uint64_t weight;  /* the sum of the periods of `samples`, which shares go by */
    const char *role; /* of the instruction, as in JSON: "range-check"; NULL if it has none */
};

/* Hands the listing to `take` instead of the printer's sink. A part holds until `take` returns,
 * which must not use this printer. Returning false ends the listing, and is no failure. */
JITDIS_API enum jitdis_status
jitdis_print_parts(struct jitdis_printer *printer, const struct jitdis_method *method,
                   bool (*take)(void *user, const struct jitdis_part *part), void *user,
                   struct jitdis_error *error);

#endif
