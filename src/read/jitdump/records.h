/* Walking the records of a jitdump, past the wrong sizes and broken writes of real runtimes. */
#ifndef JD_READ_JITDUMP_RECORDS_H
#define JD_READ_JITDUMP_RECORDS_H

#include "base/cursor.h"
#include "model/jitdump_layout.h"
#include "read/reader.h"

struct jd_record_walk {
    struct jd_reading *reading;
    bool big_endian;
    bool quiet;    /* for the indexing pass: the second one warns */
    uint64_t time; /* of the last record */
};

struct jd_record {
    uint32_t id;
    uint64_t time;
    struct jd_cursor body; /* what follows the header; holds until the next record */
};

/* False at the end of the input. */
bool jd_next_record(struct jd_record_walk *walk, struct jd_record *record);

struct jd_load_record {
    uint32_t pid;
    uint64_t address, size, index;
    const char *name;
    const uint8_t *code;
};

/* For the body of a load record that jd_next_record gave. */
struct jd_load_record jd_parse_load(struct jd_cursor body);

/* The name of a load as people read it: demangled, and in UTF-8. It may be `name` itself. */
const char *jd_readable_load_name(struct jd_arena *arena, const char *name);

#endif
