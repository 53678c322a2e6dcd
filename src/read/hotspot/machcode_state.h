/* What the three parts of the reader of HotSpot's [MachCode] blocks share. */
#ifndef JD_READ_HOTSPOT_MACHCODE_STATE_H
#define JD_READ_HOTSPOT_MACHCODE_STATE_H

#include "read/hotspot/machcode_row.h"
#include "read/log/log.h"

/* What HotSpot printed ahead of a [MachCode] block. */
struct jd_hotspot_header {
    struct jd_arena arena;
    const char *name, *signature, *tier, *remark;
    bool is_open; /* its ranges and constant pool may follow */
    bool is_method;
    uint64_t start, stubs, end; /* all 0 if not known */

    bool is_in_pool, awaits_pool_value;
    uint64_t pool_start, pool_end;
    struct jd_buffer pool;
    JD_VEC(uint64_t) lost_pool_words;
};

struct jd_hotspot_block {
    bool is_begun, has_opener, has_code, is_wanted, is_closed;
    bool is_sample; /* not selected, but read to help guess the instruction set */
    unsigned address_digits;
    uint64_t start, address; /* of the block, and on the last line that had one */
    uint64_t row_line, missing;
    size_t foreign_lines; /* since the last row */
    /* Counts of the method's entries, notes and relocations that have their address, and their
     * size. The others wait for the next row. */
    size_t placed_entries, placed_notes, sized_notes, sized_relocations;
    struct jd_frame *outermost; /* of the last note, while more frames may follow */
    bool is_in_debug_info, has_map, is_in_layout, is_comment_torn;
    JD_VEC(struct jd_entry) callees; /* where a Java call returns, and the name in its bytecode */
};

struct jd_hotspot {
    struct jd_hotspot_header header;
    struct jd_hotspot_block block;
    struct jd_row row;
    struct jd_buffer code, sample;
    struct jd_buffer comment; /* the last, which may go on in the next line */
    char intruder[8];         /* the start of the last text that another thread wrote into a row */
    unsigned possible_arches; /* 0: any */
    bool omits_time;          /* the log's titles have no time stamp, as in GraalVM */
};

static inline struct jd_hotspot *jd_hotspot_of(const struct jd_log *log)
{
    return log->state;
}

/* `arches` has a bit for each instruction set that some evidence allows. */
static inline void jd_hotspot_narrow_arch(struct jd_hotspot *hotspot, unsigned arches)
{
    unsigned both = hotspot->possible_arches & arches;
    hotspot->possible_arches = both ? both : arches;
}

#endif
