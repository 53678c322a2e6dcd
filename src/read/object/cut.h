/* Cutting an executable section into methods, so that each of its bytes is in exactly one. */
#ifndef JD_READ_OBJECT_CUT_H
#define JD_READ_OBJECT_CUT_H

#include "read/object/loaded.h"
#include "read/object/section.h"

/* Where the code is read from. */
struct jd_code_file {
    struct jd_arena *arena;
    int fd;
    uint64_t start, size;                  /* in `fd`, which may be an archive */
    unsigned machine;                      /* ELF's number for it */
    const struct jd_loaded_object *loaded; /* NULL unless the code is read from a process */

    /* Most functions are too small to be worth a system call each. */
    uint8_t *window;
    uint64_t window_offset;
    size_t window_size;
};

/* Starts as all zero but for `section`, `address` and `arch`. */
struct jd_cut {
    const struct jd_section *section;
    uint64_t address; /* the first byte that is in no method yet */
    size_t symbol;    /* the first that no method has passed */
    /* What the mapping symbols so far say of the bytes at `address`. */
    enum jitdis_arch arch;
    bool in_data, is_mapped;
};

static inline bool jd_cut_has_more(const struct jd_cut *cut)
{
    return cut->section && cut->address - cut->section->address < cut->section->size;
}

/* Cuts off the next method. Leaves `*out` NULL if the user did not ask for that one. */
enum jitdis_status jd_cut_function(struct jd_code_file *file, struct jd_cut *cut,
                                   struct jd_reading *reading, struct jitdis_error *error,
                                   struct jitdis_method **out);

/* Whether these bytes are what a toolchain puts between functions. */
bool jd_is_padding(unsigned machine, const uint8_t *bytes, size_t size);

#endif
