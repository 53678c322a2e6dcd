/* The printer, for the rest of the library. */
#ifndef JD_API_PRINTER_H
#define JD_API_PRINTER_H

#include "render/render.h"

/* As jitdis_print, but `write` makes the listing. */
enum jitdis_status jd_print_with(struct jitdis_printer *printer, const struct jitdis_method *method,
                                 void (*write)(const struct jd_rendering *rendering),
                                 struct jitdis_error *error);

#endif
