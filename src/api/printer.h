/* The printer, for the rest of the library. */
#ifndef JD_API_PRINTER_H
#define JD_API_PRINTER_H

#include "render/render.h"

/* As jitdis_print, but `write` makes the listing. */
enum jitdis_status jd_print_with(struct jitdis_printer *printer, const struct jitdis_method *method,
                                 void (*write)(const struct jd_rendering *rendering),
                                 struct jitdis_error *error);

/* The same in two halves, with the writing between them. `rendering` keeps `analysis`. */
enum jitdis_status jd_start_printing(struct jitdis_printer *printer,
                                     const struct jitdis_method *method, struct jitdis_error *error,
                                     struct jd_analysis *analysis, struct jd_rendering *rendering);
enum jitdis_status jd_end_printing(struct jitdis_printer *printer,
                                   const struct jitdis_method *method, struct jitdis_error *error);

/* For what stands between methods. */
struct jd_output *jd_printer_output(struct jitdis_printer *printer);

#endif
