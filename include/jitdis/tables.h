/* A VM's tables. Part of <jitdis.h>; the rules of builder.h hold.
 * Each table is printed after the code, and each row is also noted at the instruction that it is
 * about. Any text may be NULL. */
#ifndef JITDIS_TABLES_H
#define JITDIS_TABLES_H

#include "builder.h"

/* Which instruction an offset means. */
enum jitdis_place {
    JITDIS_AT,        /* the one that holds it */
    JITDIS_ENDING_AT, /* the one before it: the offset is a return address */
    JITDIS_NOWHERE,   /* none: the row is only in its table */
};

JITDIS_API void jitdis_add_entry_point(struct jitdis_builder *builder, int64_t offset,
                                       const char *kind);

/* What the code from `start` up to `end` throws goes to `handler`. */
JITDIS_API void jitdis_add_handler(struct jitdis_builder *builder, int64_t start, int64_t end,
                                   int64_t handler, const char *catches);

/* diff takes two calls with the same target for the same, wherever that lies. */
JITDIS_API void jitdis_add_call_site(struct jitdis_builder *builder, enum jitdis_place place,
                                     int64_t offset, const char *kind, const char *target);

JITDIS_API void jitdis_add_stack_map(struct jitdis_builder *builder, enum jitdis_place place,
                                     int64_t offset, const char *live);

JITDIS_API void jitdis_add_deopt_point(struct jitdis_builder *builder, enum jitdis_place place,
                                       int64_t offset, uint64_t id, const char *reason);

JITDIS_API void jitdis_add_pc_descriptor(struct jitdis_builder *builder, enum jitdis_place place,
                                         int64_t offset, const char *kind, const char *details);

/* From `start` up to `end`, the variable is in `location`: a register or a slot. */
JITDIS_API void jitdis_add_variable(struct jitdis_builder *builder, int64_t start, int64_t end,
                                    const char *name, const char *location);

/* The field at `offset` holds the address of `object`. diff goes by that description. */
JITDIS_API void jitdis_add_embedded_pointer(struct jitdis_builder *builder, int64_t offset,
                                            const char *object);

/* `object` is shown beside each instruction that uses the memory at `displacement` from the
 * register `base`, which is spelt as in the listing without % or $: "r15", "x27". */
JITDIS_API void jitdis_add_pool_entry(struct jitdis_builder *builder, const char *base,
                                      int64_t displacement, const char *object);

/* A table of the caller's own design, with up to 64 columns. Returns its number. With a `base`
 * register, its rows' offsets are displacements, as in the pool; that suits a thread's fields. */
JITDIS_API size_t jitdis_add_table(struct jitdis_builder *builder, const char *title,
                                   const char *base, const char *const *columns,
                                   size_t column_count);

/* `cells` has a text for each column. */
JITDIS_API void jitdis_add_row(struct jitdis_builder *builder, size_t table,
                               enum jitdis_place place, int64_t offset, const char *const *cells);

/* Listings say `alias` for the register `name`. Both are up to 31 letters, digits or underscores.
 */
JITDIS_API void jitdis_add_register_alias(struct jitdis_builder *builder, const char *name,
                                          const char *alias);

#endif
