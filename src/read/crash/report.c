/* A whole report is one block of the log. It opens at a clue, and ends at the next report or when
 * its dialect's patience has run out. */
#include "read/crash/report.h"

#include <inttypes.h>

#include "base/arch.h"
#include "read/crash/dialects.h"
#include "read/crash/marked_code.h"
#include "read/crash/phrases.h"

enum {
    LONGEST_LINE = 8192,
    LONGEST_CODE_TEXT = 16384,
    FURTHEST_ROW = 4096, /* from the pc */
    MOST_LISTED_REGISTERS = 32,
    S390_REGISTERS = 16,
    SEGMENT_IS_32_OR_64_BIT = 0x600000,
};

struct progress {
    const struct jd_dialect *dialect;
    uint64_t first_line, cause_line;
    unsigned idle_lines;
    bool has_place, awaits_frame, is_in_registers, is_in_trace, pc_is_past, is_16_bit;
    unsigned next_register; /* of a list that goes on in the next line; 0: none */
    unsigned code_kind;     /* what the code's clue tells; 0 before it */
    bool is_in_code, has_text_column;
    /* A second place is a frame in the call trace, unless the code follows at once. */
    const struct jd_clue *later_clue;
    unsigned lines_since_later_place;
};

struct reader {
    struct jd_log_marker markers[JD_MOST_MARKERS];
    struct jd_crash_report report;
    struct jd_buffer code_text, later_place;
    struct progress now;
};

static void set_frame(struct jd_crash_report *report, struct jd_slice frame)
{
    if (report->crash.frame || !jd_size(jd_trim(frame)))
        return;
    report->crash.frame = jd_copy_tidy(&report->arena, frame);
    struct jd_slice name = jd_function_in_frame(frame);
    report->name = jd_size(name) ? jd_copy_slice(&report->arena, name) : NULL;
}

/* Leaves out what a backtrace puts before a frame's description: its number and its address. */
static void read_frame(struct jd_crash_report *report, struct jd_slice text)
{
    struct jd_slice rest = text;
    uint64_t address;
    jd_take_through(&rest, "at ", NULL);
    if (jd_take_address(&rest, 16, &address) && jd_take(&rest, ":"))
        text = rest;
    rest = text;
    if (jd_take_hex(&rest, 16, &address) && (jd_is_blank(jd_peek(rest)) || jd_take(&rest, "]")))
        text = rest;
    set_frame(report, text);
}

static void read_place(struct reader *reader, const struct jd_clue *clue, struct jd_slice rest)
{
    struct jd_crash_report *report = &reader->report;
    struct progress *now = &reader->now;
    struct jd_place place = jd_read_place(rest);
    if (!place.has_pc && !jd_size(place.frame) && !jd_arch_is_x86(clue->arch))
        return;
    /* RISC-V names the function and the pc in two lines. */
    if (now->has_place && (report->has_pc || !place.has_pc || jd_arch_is_x86(clue->arch))) {
        now->later_clue = clue;
        now->lines_since_later_place = 0;
        now->is_in_registers = false;
        now->is_in_trace = true;
        reader->later_place.size = 0;
        jd_buffer_add_slice(&reader->later_place, rest);
        return;
    }
    /* Another CPU's lines may come in between: a cause in the kernel has no pc in a user's code. */
    if (jd_starts_with(rest, "0033:") || jd_starts_with(rest, "0023:")) {
        report->crash.signal = NULL;
        report->crash.has_fault_address = false;
    }
    now->has_place = true;
    now->is_in_trace = false;
    report->has_pc = place.has_pc;
    report->crash.pc = place.pc;
    set_frame(report, place.frame);
    /* The kernel's "name+0x6/0x10" shows where an instruction starts. */
    uint64_t offset;
    if (jd_take_through(&place.frame, "+", NULL) && jd_take_address(&place.frame, 16, &offset) &&
        jd_take(&place.frame, "/") && jd_arch_is_x86(clue->arch))
        report->function_offset = offset;
}

static void restart_at_later_place(struct reader *reader)
{
    const struct jd_clue *clue = reader->now.later_clue;
    jd_report_open(&reader->report, &jd_crash_report_producer);
    reader->now = (struct progress){reader->now.dialect, reader->now.first_line};
    read_place(reader, clue, jd_buffer_slice(&reader->later_place));
    reader->report.arch = jd_starts_with(jd_buffer_slice(&reader->later_place), "0023:")
                              ? JITDIS_ARCH_X86
                              : clue->arch;
    reader->now.is_in_registers = true;
}

static void read_register_list(struct reader *reader, struct jd_slice values, unsigned number)
{
    struct jd_crash_report *report = &reader->report;
    unsigned first = number;
    for (uint64_t value; number < MOST_LISTED_REGISTERS && jd_take_hex(&values, 16, &value) >= 8;)
        jd_report_add_register(report, jd_arena_printf(&report->arena, "r%u", number++), value);
    bool goes_on = report->arch == JITDIS_ARCH_S390X && number > first && number < S390_REGISTERS;
    reader->now.next_register = goes_on ? number : 0;
}

static void read_cause(struct jd_log *log, const struct jd_clue *clue, struct jd_slice line,
                       struct jd_slice from, struct jd_slice rest)
{
    struct reader *reader = log->state;
    struct jd_crash_report *report = &reader->report;
    bool is_oops = jd_contains(line, "Oops");
    reader->now.pc_is_past |= clue->tells & JD_PC_IS_PAST && !is_oops;
    if (report->crash.signal)
        return;
    if (clue->tells & JD_PC_IS_PAST)
        from = jd_before_last(jd_without_log_prefix((struct jd_slice){line.at, from.at}), ':');
    else if (from.at < rest.at && rest.at[-1] == ':')
        from = rest; /* the clue is only a label */
    struct jd_slice before;
    if (jd_take_through(&(struct jd_slice){from.at, from.end}, "[#", &before))
        from = before; /* the kernel's count of oopses, and its build options */
    report->crash.signal = clue->cause               ? clue->cause
                           : clue->tells & JD_SIGNAL ? jd_read_signal(&report->arena, line, rest)
                                                     : jd_copy_tidy(&report->arena, from);
    if (!(clue->tells & JD_LESSER_CAUSE) || clue->cause)
        reader->now.cause_line = log->text.number;
}

static bool read_row(struct jd_log *log, struct jd_slice line)
{
    struct reader *reader = log->state;
    struct jd_crash_report *report = &reader->report;
    bool is_instruction = reader->now.code_kind & JD_INSTRUCTION_ROWS;
    struct jd_code_row row;
    while (jd_take_code_row(&line, is_instruction, &row)) {
        uint64_t near = report->has_pc        ? report->crash.pc
                        : report->window.size ? report->window_start
                                              : row.address;
        if (row.address - near + FURTHEST_ROW > 2 * (uint64_t)FURTHEST_ROW)
            continue;
        size_t old_size = report->window.size;
        jd_buffer_add(&report->window, row.bytes, row.size);
        jd_report_join_row(log, report, row.address, old_size);
        report->starts_with_instruction = is_instruction;
        /* s390x marks the pc with ">", and the instruction before it with "#" or "*". */
        if (is_instruction && (reader->now.pc_is_past ? row.mark == '#' || row.mark == '*'
                                                      : row.mark == '>' && !report->has_pc)) {
            report->has_pc = true;
            report->crash.pc = row.address;
        }
        return true;
    }
    return false;
}

static void add_code_text(struct reader *reader, struct jd_slice text)
{
    if (reader->code_text.size > LONGEST_CODE_TEXT)
        return;
    jd_buffer_add_slice(&reader->code_text, text);
    jd_buffer_add(&reader->code_text, " ", 1);
}

static void start_code(struct jd_log *log, const struct jd_clue *clue, struct jd_slice rest)
{
    struct reader *reader = log->state;
    struct progress *now = &reader->now;
    if (now->later_clue && now->lines_since_later_place <= 1 && clue->tells & JD_MARKED_CODE)
        restart_at_later_place(reader);
    now->code_kind = clue->tells & JD_ANY_CODE;
    now->is_in_code = !(clue->tells & JD_CODE_AT_PC);
    now->has_text_column = clue->tells & JD_HAS_TEXT_COLUMN;
    reader->report.line = log->text.number;
    if (clue->tells & JD_CODE_AT_PC) {
        reader->report.word_size = jd_arch(clue->arch)->unit;
        jd_read_numbers(rest, reader->report.word_size, &reader->report.window);
    } else if (clue->tells & JD_MARKED_CODE) {
        add_code_text(reader, rest);
    } else {
        read_row(log, rest);
    }
}

/* Whether this line goes on with the code: another row, or what a mail has wrapped. */
static bool continue_code(struct jd_log *log, struct jd_slice line)
{
    struct reader *reader = log->state;
    if (!(reader->now.code_kind & JD_MARKED_CODE))
        return read_row(log, line) || jd_contains(line, "--------");
    /* The mark in round brackets is on the last instruction. */
    if (!reader->now.has_text_column && jd_contains(jd_buffer_slice(&reader->code_text), ")"))
        return false;
    line = jd_without_log_prefix(line);
    jd_take(&line, "code: ");
    struct jd_slice groups = jd_leading_groups(line, reader->now.has_text_column);
    if (!jd_size(groups) || (groups.end != line.end && !reader->now.has_text_column))
        return false;
    add_code_text(reader, groups);
    return true;
}

static void read_arch(struct reader *reader, const struct jd_clue *clue, struct jd_slice rest)
{
    struct jd_crash_report *report = &reader->report;
    struct jd_slice name;
    if (clue->tells & JD_ARCH_NAME && jd_take_through(&rest, "'", &name)) {
        const char *copy = jd_copy_slice(&report->arena, name);
        report->arch = copy ? jitdis_arch_from_name(copy) : JITDIS_ARCH_UNKNOWN;
    }
    if (clue->arch && !reader->now.is_in_trace)
        report->arch = clue->arch;
    uint64_t flags = 0;
    unsigned fields = 0;
    while (clue->tells & JD_SEGMENT && fields < 4 && jd_take_hex(&rest, 16, &flags))
        fields++;
    reader->now.is_16_bit |= fields == 4 && flags && !(flags & SEGMENT_IS_32_OR_64_BIT);
}

static void read_clue(struct jd_log *log, const struct jd_clue *clue, struct jd_slice line,
                      struct jd_slice from, struct jd_slice rest)
{
    struct reader *reader = log->state;
    struct jd_crash *crash = &reader->report.crash;
    struct progress *now = &reader->now;
    unsigned tells = clue->tells;
    if (tells & (JD_CAUSE | JD_LESSER_CAUSE | JD_SIGNAL | JD_PC_IS_PAST))
        read_cause(log, clue, line, from, rest);
    if (tells & JD_FAULT && !crash->has_fault_address)
        crash->has_fault_address =
            jd_read_fault_address(rest, tells & JD_BESIDE_CAUSE, &crash->fault_address);
    if (tells & JD_PLACE && !(now->is_in_trace && tells & JD_NEEDS_NUMBER))
        read_place(reader, clue, rest);
    if (tells & JD_FRAME)
        read_frame(&reader->report, rest);
    now->awaits_frame |= (tells & JD_FRAME_BELOW) != 0;
    read_arch(reader, clue, rest);
    now->is_in_registers |= tells & JD_REGISTERS && !now->is_in_trace;
    if (tells & JD_REGISTER_LIST && now->is_in_registers) {
        int64_t first = 0;
        jd_take_decimal(&rest, &first);
        if (jd_take_through(&rest, ":", NULL) && first >= 0 && first < MOST_LISTED_REGISTERS)
            read_register_list(reader, rest, (unsigned)first);
    }
    if (tells & JD_TRACE) {
        now->is_in_registers = false;
        now->is_in_trace = true;
    }
    if (tells & JD_ANY_CODE && !now->code_kind)
        start_code(log, clue, rest);
}

/* Whether a line with this clue cannot be part of the report so far. */
static bool ends_report(const struct reader *reader, unsigned tells)
{
    const struct progress *now = &reader->now;
    if (tells & (JD_CAUSE | JD_SIGNAL) && reader->report.crash.signal)
        return true;
    if (tells & (JD_CAUSE | JD_SIGNAL | JD_LESSER_CAUSE | JD_HEADING))
        return now->has_place || now->code_kind || now->is_in_trace;
    /* A trace that no place has come before is of a report without code. */
    if (tells & JD_TRACE)
        return !now->has_place && now->dialect->patience_after_code;
    return now->code_kind && (tells & JD_ANY_CODE || (tells & JD_PLACE && tells & JD_OPENS));
}

static bool starts_another(const struct jd_log *log, struct jd_slice line)
{
    const struct reader *reader = log->state;
    const struct jd_dialect *dialect = reader->now.dialect;
    struct jd_slice from, rest;
    bool is_own = false;
    for (const struct jd_clue *clue = dialect->clues; clue->text; clue++) {
        if (clue->tells & JD_BESIDE_CAUSE || !jd_find_clue(clue, line, &from, &rest))
            continue;
        if (ends_report(reader, clue->tells))
            return true;
        is_own = true;
    }
    return jd_log_starts_anew(log) ||
           (!is_own && jd_dialect_of(line, JD_OPENS, JD_CAUSE | JD_SIGNAL | JD_ANY_CODE));
}

/* Whether the line tells anything. */
static bool read_clues(struct jd_log *log, struct jd_slice line)
{
    struct reader *reader = log->state;
    struct progress *now = &reader->now;
    size_t register_count = reader->report.crash.registers.count;
    bool tells = now->awaits_frame;
    if (now->awaits_frame)
        read_frame(&reader->report, jd_without_log_prefix(line));
    now->awaits_frame = false;
    if (now->next_register)
        read_register_list(reader, jd_without_log_prefix(line), now->next_register);
    /* Clues that only count beside the cause wait for it, wherever they are in the list. */
    for (unsigned pass = 0; pass <= (now->cause_line == log->text.number); pass++)
        for (const struct jd_clue *clue = now->dialect->clues; clue->text; clue++) {
            struct jd_slice from, rest;
            bool waits = clue->tells & JD_BESIDE_CAUSE;
            if (waits != pass || !jd_find_clue(clue, line, &from, &rest))
                continue;
            read_clue(log, clue, line, from, rest);
            tells = true;
        }
    if (now->is_in_registers && reader->report.line != log->text.number &&
        !jd_contains(line, "GPR") && now->cause_line != log->text.number)
        jd_report_read_registers(&reader->report, line, now->dialect->separator);
    return tells || reader->report.crash.registers.count > register_count;
}

static struct jd_slice start_of_line(const struct jd_log *log)
{
    struct jd_slice line = log->text.whole;
    return (struct jd_slice){line.at, line.at + JD_MIN(jd_size(line), (size_t)LONGEST_LINE)};
}

static enum jd_line_use read_line(struct jd_log *log)
{
    struct reader *reader = log->state;
    struct progress *now = &reader->now;
    struct jd_slice line = start_of_line(log);
    bool is_first = log->text.number == now->first_line;
    if (!is_first && !jd_size(jd_without_log_prefix(line)))
        return JD_LINE_TAKEN;
    if (now->is_in_code && continue_code(log, line))
        return JD_LINE_TAKEN;
    now->is_in_code = false;
    now->lines_since_later_place++;
    const struct jd_dialect *dialect = now->dialect;
    if (!is_first &&
        ((now->code_kind && !dialect->patience_after_code) || starts_another(log, line)))
        return JD_LINE_AFTER_BLOCK;
    now->idle_lines = read_clues(log, line) ? 0 : now->idle_lines + 1;
    return now->idle_lines > (now->code_kind ? dialect->patience_after_code : dialect->patience)
               ? JD_LINE_ENDS_BLOCK
               : JD_LINE_TAKEN;
}

/* Puts code that came without addresses around the pc or, if there is none, at the user's base. */
static void place_code(struct jd_log *log)
{
    struct reader *reader = log->state;
    struct jd_crash_report *report = &reader->report;
    struct jd_marked_code code = {report->word_size};
    if (reader->now.code_kind & JD_MARKED_CODE) {
        code = jd_read_marked_code(jd_buffer_slice(&reader->code_text), &report->window);
        report->word_size = code.word_size;
        if (code.word_size == 1)
            log->method->possible_arches = 1 << JITDIS_ARCH_X86_64 | 1 << JITDIS_ARCH_X86;
    }
    if (code.is_spoilt)
        jd_reading_warn(log->reading,
                        "line %" PRIu64 ": some of the code is not in hex, and is left out",
                        report->line);
    if (!report->has_pc || report->crash.pc < code.pc) {
        report->crash.is_unplaced = !log->reading->options->base;
        report->crash.pc = log->reading->options->base + code.pc;
    }
    report->has_pc = true;
    report->window_start = report->crash.pc - code.pc;
    if (report->arch == JITDIS_ARCH_ARM && code.word_size == 2)
        report->arch = JITDIS_ARCH_THUMB;
}

static void finish(struct jd_log *log)
{
    struct reader *reader = log->state;
    struct jd_crash_report *report = &reader->report;
    const struct progress *now = &reader->now;
    if (now->code_kind & (JD_MARKED_CODE | JD_CODE_AT_PC))
        place_code(log);
    if (now->is_16_bit && report->window.size)
        log->explanation = "the guest was running 16-bit code, which jitdis does not decode";
    else if (!report->window.size && (now->has_place || report->crash.has_fault_address) &&
             now->dialect->without_code)
        log->explanation = now->dialect->without_code;
    if (now->is_16_bit || !report->window.size) {
        jd_log_drop_method(log);
        return;
    }
    log->method->arch = report->arch;
    log->method->arch_is_doubtful = false;
    /* A row does not show by its groups whether it is A32 or Thumb. */
    if (report->arch == JITDIS_ARCH_ARM && !report->word_size && !jd_report_status(report)) {
        log->method->arch = report->crash.pc & 2 ? JITDIS_ARCH_THUMB : JITDIS_ARCH_UNKNOWN;
        log->method->possible_arches = 1 << JITDIS_ARCH_ARM | 1 << JITDIS_ARCH_THUMB;
    }
    jd_log_make_crash_window(log, report);
}

static const struct jd_block_reader block_reader = {JD_BLOCK_REPORT, read_line, finish};

static void start_report(struct jd_log *log, struct jd_slice rest)
{
    (void)rest;
    struct reader *reader = log->state;
    if (log->reading->copier || log->report.open_for)
        return;
    const struct jd_dialect *dialect = jd_dialect_of(start_of_line(log), JD_OPENS, JD_OPENS);
    if (!dialect || !jd_log_create_method(log))
        return;
    jd_report_open(&reader->report, &jd_crash_report_producer);
    reader->now = (struct progress){dialect, log->text.number};
    reader->code_text.size = 0;
    log->block = &block_reader;
}

static const struct jd_log_marker *make_markers(void *state, size_t *count)
{
    struct reader *reader = state;
    *count = 0;
    for (size_t i = 0; i < jd_dialect_count; i++)
        for (const struct jd_clue *clue = jd_dialects[i].clues; clue->text; clue++)
            if (clue->tells & JD_OPENS && *count < JD_COUNT(reader->markers))
                reader->markers[(*count)++] = (struct jd_log_marker){clue->text, start_report};
    return reader->markers;
}

static bool lacks_memory(const void *state)
{
    const struct reader *reader = state;
    return reader->code_text.failed || reader->later_place.failed ||
           jd_report_lacks_memory(&reader->report);
}

static void close_state(void *state)
{
    struct reader *reader = state;
    jd_report_deinit(&reader->report);
    jd_buffer_deinit(&reader->code_text);
    jd_buffer_deinit(&reader->later_place);
}

const struct jd_log_producer jd_crash_report_producer = {
    .make_markers = make_markers,
    .state_size = sizeof(struct reader),
    .lacks_memory = lacks_memory,
    .close = close_state,
};
