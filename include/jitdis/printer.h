/* Turning methods into listings. Part of <jitdis.h>. */
#ifndef JITDIS_PRINTER_H
#define JITDIS_PRINTER_H

#include "method.h"

/* Holds the decoders and their caches: keep one per thread, and reuse it. */
struct jitdis_printer;

enum jitdis_format {
    JITDIS_FORMAT_TEXT,
    JITDIS_FORMAT_JSON,
    JITDIS_FORMAT_HCF,
    JITDIS_FORMAT_JITDUMP,
    JITDIS_FORMAT_MARKDOWN,
    JITDIS_FORMAT_HTML,
    JITDIS_FORMAT_COLLAPSED, /* folded stacks, for flame-graph tools */
};

/* What a format may be asked to hold. */
enum jitdis_content {
    JITDIS_CONTENT_NONE,      /* which no format holds */
    JITDIS_CONTENT_LISTINGS,  /* from jitdis_print */
    JITDIS_CONTENT_SUMMARIES, /* the same, with the option `summary` */
    JITDIS_CONTENT_DIFF,      /* from jitdis_differ_print and jitdis_tally_print */
    JITDIS_CONTENT_HOT,       /* from jitdis_hot_print */
};

/* "text", "json", ...; NULL for a value past the last format. The string is static. */
JITDIS_API const char *jitdis_format_name(enum jitdis_format format);

JITDIS_API bool jitdis_format_holds(enum jitdis_format format, enum jitdis_content content);

/* Where output goes. `write` returns false to report a failure, with errno set. */
struct jitdis_sink {
    bool (*write)(void *user, const char *bytes, size_t size);
    void *user;
};

struct jitdis_print_options {
    size_t size;
    enum jitdis_format format;
    enum jitdis_syntax syntax;
    bool bytes;   /* show each instruction's bytes */
    bool color;   /* ANSI colours */
    bool arrows;  /* draw branches in the margin */
    bool linear;  /* a plain linear sweep: no data, labels or loops */
    bool summary; /* one line per method instead of its listing */

    /* Asked about each address outside the method that an instruction refers to or builds, and
     * about 64-bit immediates and pointers in data, which may be plain numbers. Returns NULL, or a
     * name that lasts until the next call; sets `*offset` if the address lies that far inside it.
     */
    const char *(*name_address)(void *user, uint64_t address, uint64_t *offset);
    void *user;
};

/* Keeps `sink`, which may be all zero for a printer that only gives parts. */
JITDIS_API enum jitdis_status jitdis_printer_create(const struct jitdis_print_options *options,
                                                    struct jitdis_sink sink,
                                                    struct jitdis_error *error,
                                                    struct jitdis_printer **out);

/* Writes one method. All of its output has reached the sink when this returns. */
JITDIS_API enum jitdis_status jitdis_print(struct jitdis_printer *printer,
                                           const struct jitdis_method *method,
                                           struct jitdis_error *error);

/* A jitdump has a header, and an HTML page a start and an end; for other formats these write
 * nothing. Call them once for the whole output, on any printer: the first before all methods, with
 * the first of them, and the second after. */
JITDIS_API enum jitdis_status jitdis_print_start(struct jitdis_printer *printer,
                                                 const struct jitdis_method *first,
                                                 struct jitdis_error *error);
JITDIS_API enum jitdis_status jitdis_print_end(struct jitdis_printer *printer,
                                               struct jitdis_error *error);

/* Writes the line that closes a series of methods, in the formats that have one: text, unless it
 * is a single listing, and JSON summaries. Call it before jitdis_print_end. */
JITDIS_API enum jitdis_status jitdis_print_totals(struct jitdis_printer *printer,
                                                  uint64_t method_count, uint64_t code_size,
                                                  struct jitdis_error *error);

JITDIS_API void jitdis_printer_destroy(struct jitdis_printer *printer);

#endif
