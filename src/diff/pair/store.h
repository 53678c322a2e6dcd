/* Methods that wait for their partner: packed, and past a few megabytes in a temporary file.
 * Their notes and crash reports, which no comparison reads, are left out. */
#ifndef JD_DIFF_PAIR_STORE_H
#define JD_DIFF_PAIR_STORE_H

#include <stdio.h>

#include "model/method.h"

/* All zero is empty. */
struct jd_store {
    uint8_t *buffer; /* what lies after the file's bytes */
    size_t buffered;
    FILE *file;
    uint64_t file_size;
    int error_number; /* stays set */
};

struct jd_stored {
    uint64_t offset, size;
    struct jd_symbols *symbols; /* these two are retained until jd_stored_release */
    struct jd_image *image;
};

enum jitdis_status jd_store_put(struct jd_store *store, const struct jitdis_method *method,
                                struct jitdis_error *error, struct jd_stored *out);
/* Makes a copy, which the caller owns. */
enum jitdis_status jd_store_get(struct jd_store *store, const struct jd_stored *stored,
                                struct jitdis_error *error, struct jitdis_method **out);
void jd_stored_release(struct jd_stored *stored);
void jd_store_deinit(struct jd_store *store);

#endif
