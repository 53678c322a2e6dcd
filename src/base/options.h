/* Taking the public interface's option structs from callers that were built for any version. */
#ifndef JD_BASE_OPTIONS_H
#define JD_BASE_OPTIONS_H

#include "base/error.h"
#include "jitdis.h"

/* Each struct's size in the first release, which is the least that a caller can have. */
#define JD_END_OF(type, field) (offsetof(type, field) + sizeof(((type *)0)->field))
#define JD_FIRST_SIZE(full)                                                                        \
    _Generic((full),                                                                               \
        struct jitdis_open_options *: JD_END_OF(struct jitdis_open_options, selector),             \
        struct jitdis_print_options *: JD_END_OF(struct jitdis_print_options, user),               \
        struct jitdis_method_options *: JD_END_OF(struct jitdis_method_options, is_hotspot),       \
        struct jitdis_capture_options *: JD_END_OF(struct jitdis_capture_options, user),           \
        struct jitdis_diff_options *: JD_END_OF(struct jitdis_diff_options, top),                  \
        struct jitdis_pairing_options *: JD_END_OF(struct jitdis_pairing_options, successive),     \
        struct jitdis_hot_options *: JD_END_OF(struct jitdis_hot_options, skip_code))

/* Copies `given`, which may be NULL, to `*full`, with zero for the fields that the caller lacks.
 * Refuses a size that no version has had, and a field from a later version that is set. */
#define JD_TAKE_OPTIONS(full, given, error)                                                        \
    jd_take_options(full, sizeof *(full), JD_FIRST_SIZE(full), given, error)

enum jitdis_status jd_take_options(void *full, size_t full_size, size_t least_size,
                                   const void *given, struct jitdis_error *error);

/* How a message names the field of some options: as the caller's `spell_option` does, if it has
 * one. */
#define JD_SPELL_OPTION(options, field)                                                            \
    ((options)->spell_option ? (options)->spell_option(#field) : "the option " #field)

#endif
