/* The functions of an executable or a library on disk, at the addresses that the file gives them.
 */
#ifndef JD_CAPTURE_NATIVE_FILE_H
#define JD_CAPTURE_NATIVE_FILE_H

#include "capture/memory.h"
#include "model/method.h"

struct jd_native_file;

/* NULL unless `path` is an ELF file with that inode, which has not changed since `date`, in
 * nanoseconds since 1970. Also NULL if memory ran out. */
struct jd_native_file *jd_native_file_open(const char *path, uint64_t inode, uint64_t date);
/* Accepts NULL. */
void jd_native_file_close(struct jd_native_file *file);

/* The address of the code at an offset in the file; 0 if there is none. */
uint64_t jd_native_file_address(const struct jd_native_file *file, uint64_t offset);

/* False unless a symbol with a size, or an unwind record, covers the address. */
bool jd_native_file_function(struct jd_native_file *file, uint64_t address,
                             struct jd_native_symbol *out);

/* The function as a finished method called `name`, with what it refers to named; or NULL. */
struct jitdis_method *jd_native_file_method(struct jd_native_file *file,
                                            const struct jd_native_symbol *function,
                                            const char *name);

#endif
