#include "read/crash/oops.h"

#include "base/arch.h"

enum {
    MOST_LINES_AFTER_CODE = 8, /* x86 prints the registers after it */
    LONGEST_CODE = 4096,
};

/* "BUG: kernel NULL pointer dereference, address: 0000000000000001" */
static void read_cause(struct jd_log *log, struct jd_slice rest)
{
    (void)rest;
    struct jd_slice line = log->marked;
    struct jd_crash_report *report = &log->report;
    if (jd_report_is_anothers(report, &jd_oops_producer))
        return;
    jd_report_open(report, &jd_oops_producer);
    report->crash.signal = jd_copy_tidy(&report->arena, line);
    if (jd_take_through(&line, "address", NULL) || jd_take_through(&line, "at ", NULL)) {
        jd_take(&line, ":");
        jd_take(&line, "0x");
        report->crash.has_fault_address = jd_take_hex(&line, 16, &report->crash.fault_address) >= 8;
    }
}

static void read_function(struct jd_crash_report *report, struct jd_slice text)
{
    struct jd_slice place = jd_take_word(&text), rest = place, name;
    if (jd_take_through(&rest, ":", NULL))
        place = rest;
    report->crash.frame = jd_copy_slice(&report->arena, place);
    if (jd_take_through(&place, "+0x", &name))
        report->name = jd_copy_slice(&report->arena, name);
}

/* "0010:memcpy_erms+0x6/0x10" */
static void read_place(struct jd_log *log, struct jd_slice rest, enum jitdis_arch arch)
{
    struct jd_crash_report *report = &log->report;
    if (jd_report_is_anothers(report, &jd_oops_producer))
        return;
    if (!report->open_for || report->arch)
        jd_report_open(report, &jd_oops_producer);
    report->arch = arch;
    if (jd_arch_is_x86(arch))
        read_function(report, rest);
}

static void read_rip(struct jd_log *log, struct jd_slice rest)
{
    read_place(log, rest, JITDIS_ARCH_X86_64);
}

static void read_eip(struct jd_log *log, struct jd_slice rest)
{
    read_place(log, rest, JITDIS_ARCH_X86);
}

static void read_pstate(struct jd_log *log, struct jd_slice rest)
{
    read_place(log, rest, JITDIS_ARCH_AARCH64);
}

static bool read_line_outside(struct jd_log *log, struct jd_slice *searched)
{
    if (log->report.open_for != &jd_oops_producer)
        return false;
    struct jd_slice line = *searched;
    if (!jd_size(jd_trim(log->text.body)))
        return true;
    if (jd_take_through(&line, "pc : ", NULL))
        read_function(&log->report, line);
    else if (log->report.arch)
        jd_report_read_registers(&log->report, line, ":");
    return true;
}

/* False unless the text is groups of one width, one of them marked. */
static bool read_code(struct jd_crash_report *report, struct jd_slice text, uint64_t base)
{
    unsigned width = 0;
    bool is_marked = false;
    report->window.size = 0;
    while (jd_size(jd_trim(text)) && report->window.size < LONGEST_CODE) {
        uint64_t value;
        bool has_mark = jd_take(&text, "<") || jd_take(&text, "(");
        unsigned digits = jd_take_hex(&text, 16, &value);
        if ((digits != 2 && digits != 4 && digits != 8) || (width && digits != width) ||
            (has_mark && !jd_take(&text, ">") && !jd_take(&text, ")")))
            break;
        if (has_mark && !is_marked)
            report->crash.pc = base + report->window.size;
        is_marked |= has_mark;
        width = digits;
        jd_buffer_add(&report->window, &value, width / 2);
    }
    report->word_size = width / 2;
    return is_marked && report->window.size > 2;
}

static enum jd_line_use read_line(struct jd_log *log)
{
    struct jd_crash_report *report = &log->report;
    struct jd_slice line = log->text.whole;
    if (log->text.number == report->line)
        return report->word_size == 1 ? JD_LINE_TAKEN : JD_LINE_ENDS_BLOCK;
    if (jd_contains(line, "Code:") || jd_contains(line, "IP:") || jd_contains(line, "BUG:") ||
        jd_log_starts_anew(log) ||
        (jd_size(jd_trim(line)) && ++report->foreign_lines > MOST_LINES_AFTER_CODE))
        return JD_LINE_AFTER_BLOCK;
    jd_report_read_registers(report, line, ":");
    return JD_LINE_TAKEN;
}

static void finish(struct jd_log *log)
{
    struct jd_crash_report *report = &log->report;
    log->method->arch = report->arch;
    if (report->word_size == 1)
        log->method->possible_arches = 1 << JITDIS_ARCH_X86_64 | 1 << JITDIS_ARCH_X86;
    report->has_pc = true;
    jd_log_make_crash_window(log);
    report->has_pc = false;
    report->open_for = NULL;
}

static const struct jd_block_reader reader = {JD_BLOCK_OOPS, read_line, finish};

static void start_block(struct jd_log *log, struct jd_slice rest)
{
    struct jd_crash_report *report = &log->report;
    if (log->reading->copier || jd_report_is_anothers(report, &jd_oops_producer))
        return;
    bool was_open = report->open_for;
    if (!was_open)
        jd_report_open(report, &jd_oops_producer);
    report->window_start = log->reading->options->base;
    report->line = log->text.number;
    bool is_code = read_code(report, rest, report->window_start);
    if (!was_open && !is_code)
        report->open_for = NULL;
    if (is_code && jd_log_create_method(log))
        log->block = &reader;
}

static const struct jd_log_marker markers[] = {
    {"BUG: ", read_cause},
    {"Unable to handle kernel", read_cause},
    {"general protection fault", read_cause},
    {"RIP: ", read_rip},
    {"EIP: ", read_eip},
    {"pstate: ", read_pstate},
    {"Code: ", start_block},
};

const struct jd_log_producer jd_oops_producer = {
    .markers = markers,
    .marker_count = JD_COUNT(markers),
    .read_line = read_line_outside,
};
