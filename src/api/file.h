/* One input file as a sequence of finished methods whose instruction set is known. */
#ifndef JD_API_FILE_H
#define JD_API_FILE_H

#include "isa/decoder.h"
#include "read/reader.h"

enum {
    JD_MOST_READ_AHEAD = 64 /* methods, to tell the instruction set by */
};

struct jd_file {
    struct jd_reading reading;
    const struct jd_format *format; /* NULL if the file is in none */
    void *state;

    enum jitdis_arch guessed;    /* for the methods that do not say, or may be wrong */
    struct jd_decoders decoders; /* for the few methods whose bytes are in doubt */
    struct jitdis_method *ahead[JD_MOST_READ_AHEAD];
    size_t ahead_start, ahead_end;

    size_t method_count;
    bool has_ended;
    struct jitdis_error ending; /* what ended it, told after the methods that were read ahead */
};

/* Keeps its arguments. Call jd_file_close even if this fails. */
enum jitdis_status jd_file_open(struct jd_file *file, const char *path,
                                const struct jitdis_open_options *options, struct jd_symbols *maps,
                                struct jitdis_error *error);

/* The same for any text, which `copier` gets but for the blocks that are yielded as methods. */
enum jitdis_status jd_file_open_to_copy(struct jd_file *file, const char *path,
                                        const struct jitdis_open_options *options,
                                        const struct jd_copier *copier, struct jitdis_error *error);

/* As jitdis_source_next. A failure ends the file. */
enum jitdis_status jd_file_next(struct jd_file *file, struct jitdis_error *error,
                                struct jitdis_method **out);

void jd_file_close(struct jd_file *file);

#endif
