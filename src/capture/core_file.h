/* An ELF core file of Linux, as the memory and the registers of the process that it was. */
#ifndef JD_CAPTURE_CORE_FILE_H
#define JD_CAPTURE_CORE_FILE_H

#include "base/arena.h"
#include "capture/memory.h"
#include "model/crash.h"

struct jd_core_load;
struct jd_core_origin;

/* All zero is empty. It must not move once it is read. */
struct jd_core_file {
    struct jd_arena arena;
    int fd;
    enum jitdis_arch arch;
    bool has_thread;
    struct jd_crash crash; /* of the thread that took the signal */
    struct jd_process *process;

    JD_VEC(struct jd_core_load) loads;     /* what the file holds, by address */
    JD_VEC(struct jd_core_origin) origins; /* what was mapped from other files, by address */
};

/* Keeps `fd`, and does not close it. `name` is for messages. Call jd_core_file_deinit either way.
 */
enum jitdis_status jd_core_file_read(struct jd_core_file *core, int fd, const char *name,
                                     struct jitdis_error *error);
void jd_core_file_deinit(struct jd_core_file *core);

#endif
