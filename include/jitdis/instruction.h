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

/* Some bytes of an x86 instruction, counted from its first prefix. Both members are 0 if it has no
 * such field, and on the other instruction sets, whose numbers are not whole bytes. */
struct jitdis_field {
    uint8_t offset, size;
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
    struct jitdis_field displacement; /* of a memory operand, or a branch's distance */
    struct jitdis_field immediate;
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

/* What jitdis_instruction says, without the mnemonic and operands. It comes in arrays, so it will
 * never grow. */
struct jitdis_decoded {
    uint64_t address, target;
    const char *text;
    uint8_t text_size; /* without the NUL */
    uint8_t size;
    uint8_t flow; /* enum jitdis_flow */
    bool has_target;
    struct jitdis_field displacement, immediate;
};

/* Decodes from the start of `bytes`, as many instructions as suits it, and returns their count: 0
 * only if `size` is 0. Call it again for the bytes after the last. The library owns the array and
 * its texts, which hold until the decoder is next used. */
JITDIS_API size_t jitdis_decode_many(struct jitdis_decoder *decoder, const void *bytes, size_t size,
                                     uint64_t address, const struct jitdis_decoded **out);

JITDIS_API void jitdis_decoder_destroy(struct jitdis_decoder *decoder);

/* The listing of some code in one call, with no struct to declare and nothing to free: for callers
 * in other languages. `arch` is a name such as "x86-64", or NULL for that of this program.
 * Returns the listing's length without its NUL, as snprintf does; if that is `capacity` or more,
 * `text` holds the start and "...". On failure returns a status, negated, and `text` says why.
 * Any thread may call it. For many methods, a printer that is kept is far quicker. */
JITDIS_API int64_t jitdis_disassemble(const char *arch, const void *bytes, size_t size,
                                      uint64_t address, char *text, size_t capacity);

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
