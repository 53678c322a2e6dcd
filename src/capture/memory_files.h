/* The ELF files that a process has mapped, for memory.c. */
#ifndef JD_CAPTURE_MEMORY_FILES_H
#define JD_CAPTURE_MEMORY_FILES_H

#include "base/arena.h"
#include "capture/memory.h"

struct jd_mapped_file;

/* All zero is an empty set. */
struct jd_mapped_files {
    struct jd_arena arena;
    JD_VEC(struct jd_mapped_file *) known;  /* every one that was ever mapped */
    JD_VEC(struct jd_mapped_file *) mapped; /* by address */
    bool is_current;                        /* `mapped` fits the process's mappings */
};

struct jd_mapped_files *jd_process_files(struct jd_process *process);

#endif
