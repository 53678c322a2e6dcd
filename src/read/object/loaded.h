/* Object files that describe code which is loaded in a process, as GDB's JIT interface has them. */
#ifndef JD_READ_OBJECT_LOADED_H
#define JD_READ_OBJECT_LOADED_H

#include "model/method.h"

struct jd_loaded_object {
    const void *bytes; /* of the object file */
    size_t size;
    /* Copies a function's code from the process, since the object's own is not relocated, if it has
     * any. Returning false passes over that function. A function may be as large as a whole buffer
     * for code. */
    bool (*read_code)(void *user, uint64_t address, void *to, size_t size);
    /* Gets each function, finished, with its name, source lines and relocations, and owns it. */
    void (*take)(void *user, struct jitdis_method *method);
    void *user;
};

/* Gives each function of the object to `take`, at the address where it runs. */
enum jitdis_status jd_read_loaded_object(const struct jd_loaded_object *object,
                                         struct jitdis_error *error);

#endif
