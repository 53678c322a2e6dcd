/* What a listing says beside an instruction: comments, and the names of what it refers to. */
#ifndef JD_READ_LISTING_REFERENCES_H
#define JD_READ_LISTING_REFERENCES_H

#include "model/method.h"
#include "read/io/slice.h"

/* `text` is what follows the bytes of the instruction at `address`, or a line of comment on it.
 * `is_unplaced` says that the runtime lists its code at no address. */
void jd_read_row_text(struct jitdis_method *method, uint64_t address, struct jd_slice text,
                      bool is_unplaced);

/* The constants that .NET lists after a method, as in "RWD08  dq  3FE0000000000000h". */
struct jd_listed_constants {
    struct jd_buffer bytes;
    JD_VEC(size_t) starts; /* in the method's arena */
};

/* False if the line holds none. */
bool jd_read_constants_line(struct jd_listed_constants *constants, struct jitdis_method *method,
                            struct jd_slice line);

/* Gives each relocation that names one of the constants its content. */
void jd_attach_constants(const struct jd_listed_constants *constants, struct jitdis_method *method);

#endif
