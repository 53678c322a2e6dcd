/* Any text with blocks of code in it. log.c finds where a block starts, a line at a time, and hands
 * the lines to the reader of that kind of block. */
#ifndef JD_READ_LOG_H
#define JD_READ_LOG_H

#include "model/crash.h"
#include "read/hotspot/machcode_row.h"
#include "read/io/text.h"
#include "read/reader.h"

/* What a block's reader makes of a line. */
enum jd_line_use {
    JD_LINE_TAKEN,
    JD_LINE_ENDS_BLOCK,
    JD_LINE_AFTER_BLOCK, /* the block has ended before it */
};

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
    bool is_sample; /* read only to tell the instruction set by */
    unsigned address_digits;
    uint64_t start, address; /* of the block, and on the last line that had one */
    uint64_t row_line, missing;
    size_t foreign_lines; /* since the last row */
    /* From these on, entries and notes wait for an address, or for the size of its unit. */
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
    char intruder[8];         /* how the last foreign text in a row began */
    unsigned possible_arches; /* 0: any */
    bool omits_time;          /* in its titles, as GraalVM does */
};

struct jd_hcf {
    struct jd_buffer method, phase; /* from the enclosing .cfg */
    struct jd_buffer *awaited;      /* the one that the next quoted name is for */
    struct jd_buffer text;
    uint64_t first_line;
    size_t first_column, prefix_width;
    bool is_closed, is_prefixed;
};

struct jd_crash_report {
    struct jd_arena arena;
    struct jd_crash crash;
    const char *name, *signature, *tier;
    bool is_open, is_oops, has_pc, awaits_frame, is_in_registers;
    enum jitdis_arch arch; /* of an oops */

    struct jd_buffer window;
    uint64_t window_start, line;
    unsigned word_size, address_digits, foreign_lines;
};

struct jd_log;

struct jd_block_reader {
    enum jd_block_kind kind;
    enum jd_line_use (*read_line)(struct jd_log *log);
    /* Leaves `method` complete, or NULL. */
    void (*finish)(struct jd_log *log);
};

struct jd_log {
    struct jd_reading *reading;
    struct jd_text text;
    const struct jd_block_reader *block; /* NULL between blocks */
    struct jitdis_method *method;
    bool is_complete, repeats_line, is_out_of_memory, arch_is_doubtful;
    enum jitdis_arch arch;   /* if the log names it */
    const char *explanation; /* why there is no code, should there be none */
    uint32_t marker_starts[2][256];

    /* For a copier: the block as it came, and what in it is not the block's. */
    struct jd_buffer held, foreign;
    struct jd_block_style style;

    struct jd_hotspot hotspot;
    struct jd_hcf hcf;
    struct jd_crash_report report;
};

/* log.c */
/* Makes `method`, without a name so far. False if memory ran out. */
bool jd_log_create_method(struct jd_log *log);
void jd_log_drop_method(struct jd_log *log);
/* Whether this line starts something that cannot be inside a block. */
bool jd_log_starts_anew(const struct jd_log *log);
/* Looks for a word such as "linux-amd64". */
void jd_log_read_platform(struct jd_log *log, struct jd_slice text);
/* The instruction sets whose addresses HotSpot prints with this many digits. */
unsigned jd_arches_of_address(unsigned digits);

/* machcode_header.c */
void jd_hotspot_forget_header(struct jd_hotspot_header *header);
void jd_hotspot_read_title(struct jd_log *log, struct jd_slice rest);
void jd_hotspot_read_stub_title(struct jd_log *log);
void jd_hotspot_read_handler_title(struct jd_log *log);
void jd_hotspot_read_identity(struct jd_log *log, struct jd_slice rest);
/* A range, or a row of the constant pool; false for any other line. */
bool jd_hotspot_read_header_line(struct jd_log *log);
/* Gives the method its name, tier and constants. */
void jd_hotspot_apply_header(struct jd_log *log, uint64_t address);

/* machcode.c */
extern const struct jd_block_reader jd_machcode_reader;
bool jd_hotspot_start_block(struct jd_log *log);
/* Keeps the rest of a line for a copier, unless it is blank. */
void jd_hotspot_keep_foreign(struct jd_log *log, struct jd_slice text);
void jd_hotspot_narrow_arch(struct jd_hotspot *hotspot, unsigned arches);
/* Whether this is a row that shows itself to be HotSpot's, without the lines around it. */
bool jd_is_machcode_row(struct jd_slice line);

/* machcode_comments.c */
/* Each is false if the line is not of its kind. */
bool jd_hotspot_read_label(struct jd_log *log, struct jd_slice line);
bool jd_hotspot_continue_comment(struct jd_log *log, struct jd_slice line);
void jd_hotspot_start_comment(struct jd_log *log, struct jd_slice text);
void jd_hotspot_end_comment(struct jd_log *log);
/* Remembers how foreign text began, to know it again in a comment. */
void jd_hotspot_note_intruder(struct jd_hotspot *hotspot, struct jd_slice text);
void jd_hotspot_name_callees(struct jd_log *log);

/* hexcodefile.c */
extern const struct jd_block_reader jd_hcf_reader;
bool jd_hcf_start_block(struct jd_log *log);
/* A line of the enclosing .cfg that may give a name. */
void jd_hcf_read_name(struct jd_log *log);

/* hexcodefile_comments.c */
/* Graal's words for a mark or a reference. */
void jd_hcf_read_graal_comment(struct jitdis_method *method, uint64_t address,
                               struct jd_slice text);
/* Adds a segment of the bytes that `digits` starts with. False if it goes on with something else.
 */
bool jd_hcf_read_segment(struct jitdis_method *method, enum jd_segment_kind kind, uint64_t address,
                         struct jd_slice *digits);
/* What jitdis writes for the parts of a method that the format lacks. False if it is malformed. */
bool jd_hcf_read_extension(struct jitdis_method *method, uint64_t address, struct jd_slice text);

/* hs_err.c */
extern const struct jd_block_reader jd_instructions_reader;
void jd_report_open(struct jd_log *log);
void jd_report_read_fatal_error(struct jd_log *log);
void jd_report_read_signal(struct jd_log *log);
void jd_report_read_line(struct jd_log *log);
void jd_report_read_registers(struct jd_crash_report *report, struct jd_slice line,
                              const char *separator);
bool jd_report_start_window(struct jd_log *log, struct jd_slice rest);
/* Makes the method the bytes around the pc, or drops it if it is not wanted. */
void jd_report_make_window(struct jd_log *log);
/* Gives the method a copy of the crash, if it holds the pc. */
void jd_report_attach(const struct jd_crash_report *report, struct jitdis_method *method,
                      bool is_window);

/* oops.c */
extern const struct jd_block_reader jd_oops_reader;
void jd_oops_read_cause(struct jd_log *log, struct jd_slice line);
void jd_oops_read_place(struct jd_log *log, struct jd_slice rest, enum jitdis_arch arch);
void jd_oops_read_line(struct jd_log *log);
bool jd_oops_start_block(struct jd_log *log, struct jd_slice rest);

#endif
