/* A process as jitdis reads it: its memory, its mappings, and the symbols of its native files.
 * Memory is read through one callback, so a running process, our own and a core file are alike.
 * Nothing here stops or changes the process. One thread at a time may use a jd_process. */
#ifndef JD_CAPTURE_MEMORY_H
#define JD_CAPTURE_MEMORY_H

#include "base/error.h"

struct jd_mapping {
    uint64_t start, end;
    uint64_t offset;  /* in the file */
    uint64_t inode;   /* 0 if there is no file */
    const char *path; /* as the process sees it, or such as "[stack]"; "" if anonymous */
    bool is_readable, is_writable, is_executable, is_shared;
};

/* Where a process's bytes come from. */
struct jd_memory {
    /* Returns how many bytes from `address` on it could copy. */
    size_t (*read)(void *user, uint64_t address, void *out, size_t size);
    void *user;
};

struct jd_process;

/* A running process; 0 is our own. It stays bound to the program that runs now: once that exits or
 * calls exec, every read fails, even if the number is given to another process.
 * A refusal's message names the permission that is missing. */
enum jitdis_status jd_process_open(uint32_t pid, struct jitdis_error *error,
                                   struct jd_process **out);
/* Any other memory, such as a core file's. Copies `mappings`, which are sorted by address. Their
 * paths are opened as they are. */
enum jitdis_status jd_process_create(struct jd_memory memory, const struct jd_mapping *mappings,
                                     size_t count, struct jitdis_error *error,
                                     struct jd_process **out);
/* Accepts NULL. */
void jd_process_close(struct jd_process *process);

/* Returns how many bytes from `address` on it could copy. A system call each time. */
size_t jd_process_read(const struct jd_process *process, uint64_t address, void *out, size_t size);

/* Reads the mappings anew, which takes about a microsecond for each. False, and the old ones stay,
 * if the process is gone or memory ran out. Earlier pointers to mappings end here. */
bool jd_process_refresh(struct jd_process *process);
/* Sorted by address. */
const struct jd_mapping *jd_process_mappings(const struct jd_process *process, size_t *count);
/* NULL if none holds `address`. */
const struct jd_mapping *jd_process_mapping_at(const struct jd_process *process, uint64_t address);

/* Opens a file by the path that the process knows it by, also inside a container. Returns a
 * descriptor to read from, or -1 unless it is a regular file. */
int jd_process_open_file(const struct jd_process *process, const char *path);

/* ---- Native symbols ----
 * A file's symbols are read when first needed, from .symtab and .dynsym, and are kept until the
 * process is closed: about 100 bytes each. A file that differs from what is mapped gives none. */

struct jd_native_symbol {
    const char *library;   /* the file's name, without its folder */
    uint64_t library_base; /* what was added to the file's addresses */
    const char *name;      /* as in the file, so not demangled; NULL if no symbol covers it */
    uint64_t address, size;
    bool is_local;
    bool has_namesakes; /* in its file; only jd_process_symbol_at tells */
    bool is_picker;     /* an indirect function: its code only picks the variant for this CPU */
};

/* False unless `address` lies in a mapped ELF file, or in its zero-filled data. */
bool jd_process_symbol_at(struct jd_process *process, uint64_t address,
                          struct jd_native_symbol *out);

/* Calls `visit` for each symbol whose name starts with `prefix`, until it returns false. It looks
 * in the files whose name, without the folder, matches the fnmatch pattern `library`.
 * One pass over their symbols. */
void jd_process_each_symbol(struct jd_process *process, const char *library, const char *prefix,
                            bool (*visit)(void *user, const struct jd_native_symbol *symbol),
                            void *user);

/* The address of the first symbol of just that name in such a file, or 0. */
uint64_t jd_process_find_symbol(struct jd_process *process, const char *library, const char *name);

#endif
