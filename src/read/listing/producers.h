/* Runtimes' own listings with bytes in them, amid any other text. */
#ifndef JD_READ_LISTING_PRODUCERS_H
#define JD_READ_LISTING_PRODUCERS_H

#include "read/log/log.h"

/* Listings that have a title and then rows of bytes and text: .NET's and V8's. */
extern const struct jd_log_producer jd_titled_listing_producer;
/* HotSpot's, with a plug-in and hsdis-print-bytes. */
extern const struct jd_log_producer jd_hsdis_producer;
extern const struct jd_log_producer jd_pypy_producer;

bool jd_is_listing_title(struct jd_slice line);

#endif
