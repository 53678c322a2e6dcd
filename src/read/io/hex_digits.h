#ifndef JD_READ_IO_HEX_DIGITS_H
#define JD_READ_IO_HEX_DIGITS_H

#include "read/io/slice.h"

/* Takes pairs of digits, which blanks may part, as far as they go. The bytes are followed by a NUL;
 * NULL if memory ran out. */
const uint8_t *jd_take_hex_bytes(struct jd_arena *arena, struct jd_slice *digits, size_t *size);

#endif
