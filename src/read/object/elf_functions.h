/* Cutting an executable section into methods, so that each of its bytes is in exactly one. */
#ifndef JD_READ_OBJECT_ELF_FUNCTIONS_H
#define JD_READ_OBJECT_ELF_FUNCTIONS_H

#include "read/object/elf_file.h"

/* Starts as all zero but for `section`, `address` and `arch`. */
struct jd_elf_cut {
    const struct jd_elf_section *section;
    uint64_t address; /* the first byte that is in no method yet */
    size_t symbol;    /* the first that no method has passed */
    /* What the mapping symbols so far say of the bytes at `address`. */
    enum jitdis_arch arch;
    bool in_data, is_mapped;
};

/* Cuts off the next method. Leaves `*out` NULL if the user did not ask for that one. */
enum jitdis_status jd_elf_cut_method(struct jd_elf_file *file, struct jd_elf_cut *cut,
                                     struct jd_reading *reading, struct jitdis_error *error,
                                     struct jitdis_method **out);

#endif
