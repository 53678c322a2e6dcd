/* Text that a mail or a web page has encoded. */
#ifndef JD_READ_IO_MAIL_H
#define JD_READ_IO_MAIL_H

#include <stdio.h>

#include "read/io/input.h"
#include "read/io/slice.h"

/* Whether the start of a text shows it to be quoted-printable. */
bool jd_is_quoted_printable(struct jd_slice sample);

/* Reads the whole input, and writes what it stands for. */
void jd_decode_quoted_printable(struct jd_input *input, FILE *copy);

#endif
