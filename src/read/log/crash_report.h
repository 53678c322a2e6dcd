/* What a log has said so far of a crash. All producers of crash reports fill in the same one. */
#ifndef JD_READ_LOG_CRASH_REPORT_H
#define JD_READ_LOG_CRASH_REPORT_H

#include "model/crash.h"
#include "model/method.h"
#include "read/io/text.h"

struct jd_log_producer;

struct jd_crash_report {
    struct jd_arena arena;
    struct jd_buffer window; /* the bytes around the pc */
    /* The producer whose report is being read; NULL once no more lines belong to it. */
    const struct jd_log_producer *open_for;

    struct jd_crash crash;
    const char *name, *signature, *tier; /* of the function that crashed */
    enum jitdis_arch arch;               /* if the report itself tells */
    bool has_pc, awaits_frame, is_in_registers;

    uint64_t window_start;
    uint64_t line; /* the number of the one on which the window's block starts */
    unsigned word_size, address_digits;
    bool starts_with_instruction;
    uint64_t function_offset; /* of the pc from its function's start; 0 if not known */
    unsigned foreign_lines;   /* in the window's block, since its last row */
};

/* Forgets the last report, and starts one of `producer`. */
void jd_report_open(struct jd_crash_report *report, const struct jd_log_producer *producer);
void jd_report_deinit(struct jd_crash_report *report);

static inline bool jd_report_lacks_memory(const struct jd_crash_report *report)
{
    return report->window.failed || report->arena.failed;
}

/* Keeps `name`, which may be NULL if memory ran out. */
void jd_report_add_register(struct jd_crash_report *report, const char *name, uint64_t value);

/* Reads each name that `separator` and a value follow. A value has "0x", or 8 or more digits. */
void jd_report_read_registers(struct jd_crash_report *report, struct jd_slice line, char separator);

/* ARM's status register, or NULL. */
const struct jd_register_value *jd_report_status(const struct jd_crash_report *report);

/* Gives the method a copy of the crash, if it holds the pc. */
void jd_report_attach(const struct jd_crash_report *report, struct jitdis_method *method,
                      bool is_window);

/* Makes an empty method the bytes around the pc, with the crash attached if they hold it. */
void jd_report_fill_method(const struct jd_crash_report *report, struct jitdis_method *method);

#endif
