/* Describing code that is in memory. Part of <jitdis.h>; docs/library.md has examples.
 *
 * Code is never copied: it must stay readable and unchanged for as long as the method is used.
 * Strings are copied. An `offset` counts from the start of the main code, so that of another
 * segment may be negative. Things may be added in any order.
 *
 * A builder remembers its first failure and every function accepts a NULL builder, so only the
 * result of jitdis_builder_finish needs a check. */
#ifndef JITDIS_BUILDER_H
#define JITDIS_BUILDER_H

#include "method.h"

struct jitdis_builder;

struct jitdis_method_options {
    size_t size;
    enum jitdis_arch arch; /* unknown: that of this program */
    uint64_t address;      /* where the code will run; 0: where it is, unless `starts_at_zero` */
    const char *signature; /* shown right after the name */
    const char *tier;
    uint64_t time; /* of loading, in CLOCK_MONOTONIC nanoseconds; 0: not known */
    uint32_t pid;  /* 0: not known */
    bool starts_at_zero;
    bool is_hotspot; /* HotSpot made the code, so its idioms are named */
    char unused[2];  /* never read */
};

/* NULL if memory ran out. */
JITDIS_API struct jitdis_builder *
jitdis_builder_create(const char *name, const void *code, size_t size,
                      const struct jitdis_method_options *options);

/* Ends the builder, whatever the result. On success the caller owns `*out`. */
JITDIS_API enum jitdis_status jitdis_builder_finish(struct jitdis_builder *builder,
                                                    struct jitdis_error *error,
                                                    struct jitdis_method **out);

/* For a builder that will not be finished. */
JITDIS_API void jitdis_builder_destroy(struct jitdis_builder *builder);

/* ---- Bytes ---- */

enum jitdis_segment_kind {
    JITDIS_SEGMENT_CODE,
    JITDIS_SEGMENT_COLD,
    JITDIS_SEGMENT_CONSTANTS,
};

/* More of the method, apart from its main code. Keeps `bytes`. */
JITDIS_API void jitdis_add_segment(struct jitdis_builder *builder, enum jitdis_segment_kind kind,
                                   int64_t offset, const void *bytes, size_t size);

/* Bytes that are no code. `entry_size` is 1, 2, 4 or 8, or 0 to go by the loads that read them. */
JITDIS_API void jitdis_add_data(struct jitdis_builder *builder, int64_t offset, size_t size,
                                unsigned entry_size);

/* One value of `size` bytes, with a description beside it. */
JITDIS_API void jitdis_add_constant(struct jitdis_builder *builder, int64_t offset, size_t size,
                                    const char *text);

/* `count` addresses, for the cases from `first_case` up. */
JITDIS_API void jitdis_add_jump_table(struct jitdis_builder *builder, int64_t offset, size_t count,
                                      int64_t first_case);

/* The same for signed distances of `entry_size` bytes, which count from the offset `base`. */
JITDIS_API void jitdis_add_relative_jump_table(struct jitdis_builder *builder, int64_t offset,
                                               size_t count, int64_t first_case,
                                               unsigned entry_size, int64_t base);

/* ---- Annotations ---- */

/* Lines above the instruction. */
JITDIS_API void jitdis_add_comment(struct jitdis_builder *builder, int64_t offset,
                                   const char *text);

/* Beside the instruction that holds `offset`. */
JITDIS_API void jitdis_add_operand_comment(struct jitdis_builder *builder, int64_t offset,
                                           const char *text);

/* Names the place where an instruction starts. */
JITDIS_API void jitdis_add_label(struct jitdis_builder *builder, int64_t offset, const char *name);

struct jitdis_frame {
    const char *function, *file; /* either may be NULL */
    uint32_t line, column;       /* 0: not known */
    int32_t bytecode_index;      /* negative: not known */
};

/* The source of the code from `offset` up to the next position. The innermost frame comes first,
 * and each was inlined into the one after it. */
JITDIS_API void jitdis_add_position(struct jitdis_builder *builder, int64_t offset,
                                    const struct jitdis_frame *frames, size_t count);

/* The instruction or data that holds `offset` refers to `symbol` plus `addend`. `kind` is the VM's
 * own word. Either string may be NULL. */
JITDIS_API void jitdis_add_relocation(struct jitdis_builder *builder, int64_t offset,
                                      const char *kind, const char *symbol, int64_t addend);

/* Names `size` bytes outside the method, wherever an instruction refers to them. */
JITDIS_API void jitdis_add_symbol(struct jitdis_builder *builder, uint64_t address, uint32_t size,
                                  const char *name);

JITDIS_API void jitdis_add_samples(struct jitdis_builder *builder, int64_t offset, uint64_t count);

/* The samples of all code, which percentages are of. By default, just those of this method. */
JITDIS_API void jitdis_set_profile_total(struct jitdis_builder *builder, uint64_t count);

/* ---- Names from the caller's own process ---- */

/* Keeps the symbols of the process's files from one method to the next. One thread at a time may
 * use it. NULL if memory ran out. */
struct jitdis_resolver;
JITDIS_API struct jitdis_resolver *jitdis_resolver_create(void);
/* Accepts NULL. */
JITDIS_API void jitdis_resolver_destroy(struct jitdis_resolver *resolver);

/* Has jitdis_builder_finish look up what the code refers to in this process: native functions and
 * variables, the callees behind stubs, and constants and switch tables that lie outside the code.
 * What the caller has named keeps its name. With a NULL `resolver`, the symbols are read for this
 * method alone, which takes milliseconds. Reads /proc/self, and is not for signal handlers. */
JITDIS_API void jitdis_resolve_references(struct jitdis_builder *builder,
                                          struct jitdis_resolver *resolver);

#endif
