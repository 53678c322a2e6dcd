#include "read/log/crash_report.h"

enum {
    MOST_REGISTERS = 128,
    LONGEST_REGISTER_NAME = 7,
    THUMB_BIT = 0x20, /* of ARM's status register */
};

void jd_report_open(struct jd_crash_report *report, const struct jd_log_producer *producer)
{
    if (!report->arena.failed)
        jd_arena_reset(&report->arena);
    report->window.size = 0;
    *report = (struct jd_crash_report){report->arena, report->window, producer};
}

void jd_report_deinit(struct jd_crash_report *report)
{
    jd_arena_deinit(&report->arena);
    jd_buffer_deinit(&report->window);
}

void jd_report_add_register(struct jd_crash_report *report, const char *name, uint64_t value)
{
    if (name && report->crash.registers.count < MOST_REGISTERS)
        JD_APPEND(&report->arena, report->crash.registers, (struct jd_register_value){name, value});
}

static bool is_in_name(char c)
{
    return jd_is_alphanumeric(c) || c == '_';
}

/* After the name in "RAX=0x1", "r0  = 0x1", "x1(ra) =0x1" or "RSP: 0018:ffffb7c1816f3e60". */
static bool take_value(struct jd_slice *line, char separator, uint64_t *value)
{
    struct jd_slice rest = *line;
    if (jd_peek(rest) == '(') {
        rest.at++;
        while (is_in_name(jd_peek(rest)) || jd_peek(rest) == '/')
            rest.at++;
        jd_take(&rest, ")");
    }
    if (separator != ' ' && !jd_take(&rest, (char[]){separator, 0}))
        return false;
    struct jd_slice after_selector = rest;
    if (jd_take_hex(&after_selector, 16, value) == 4 && jd_take(&after_selector, ":"))
        rest = after_selector;
    if ((!jd_take_address(&rest, 16, value) && jd_take_hex(&rest, 16, value) < 8) ||
        is_in_name(jd_peek(rest)))
        return false;
    *line = rest;
    return true;
}

void jd_report_read_registers(struct jd_crash_report *report, struct jd_slice line, char separator)
{
    while (line.at < line.end && report->crash.registers.count < MOST_REGISTERS) {
        struct jd_slice name = {line.at, line.at};
        while (is_in_name(jd_peek(line)))
            name.end = ++line.at;
        line.at += !jd_size(name);
        uint64_t value;
        if (!jd_size(name) || jd_size(name) > LONGEST_REGISTER_NAME || jd_is_digit(*name.at) ||
            !take_value(&line, separator, &value))
            continue;
        /* Linux writes "R08" and "R09". */
        bool has_zero = jd_size(name) == 3 && name.at[1] == '0';
        jd_report_add_register(report,
                               has_zero
                                   ? jd_arena_printf(&report->arena, "%c%c", *name.at, name.at[2])
                                   : jd_copy_slice(&report->arena, name),
                               value);
    }
}

const struct jd_register_value *jd_report_status(const struct jd_crash_report *report)
{
    for (size_t i = 0; i < report->crash.registers.count; i++) {
        struct jd_slice name = jd_slice_of(report->crash.registers.at[i].name);
        if (jd_equals(name, "cpsr") || jd_equals(name, "psr"))
            return &report->crash.registers.at[i];
    }
    return NULL;
}

void jd_report_attach(const struct jd_crash_report *report, struct jitdis_method *method,
                      bool is_window)
{
    struct jd_arena *arena = &method->arena;
    if (!report->has_pc || !jd_method_segment_at(method, report->crash.pc))
        return;
    struct jd_crash *crash = jd_arena_copy(arena, &report->crash, sizeof *crash);
    if (!crash)
        return;
    crash->signal = jd_arena_string(arena, crash->signal);
    crash->frame = jd_arena_string(arena, crash->frame);
    crash->cpu_features = jd_arena_string(arena, crash->cpu_features);
    crash->is_window = is_window;
    memset(&crash->registers, 0, sizeof crash->registers);
    for (size_t i = 0; i < report->crash.registers.count; i++)
        JD_APPEND(
            arena, crash->registers,
            (struct jd_register_value){jd_arena_string(arena, report->crash.registers.at[i].name),
                                       report->crash.registers.at[i].value});
    method->crash = crash;
}

void jd_report_fill_method(const struct jd_crash_report *report, struct jitdis_method *method)
{
    struct jd_arena *arena = &method->arena;
    const char *name = jd_arena_string(arena, report->name);
    method->name = name ? name : "code at the pc";
    method->signature = jd_arena_string(arena, report->signature);
    method->tier = jd_arena_string(arena, report->tier);
    method->is_fragment = true;
    jd_method_add_words(method, JD_SEGMENT_CODE, report->window_start,
                        jd_buffer_slice(&report->window).at, report->window.size,
                        report->word_size);
    if (report->starts_with_instruction)
        JD_APPEND(arena, method->entries, (struct jd_entry){report->window_start});
    if (report->has_pc && report->function_offset &&
        jd_method_segment_at(method, report->crash.pc - report->function_offset))
        JD_APPEND(arena, method->entries,
                  (struct jd_entry){report->crash.pc - report->function_offset});
    if (report->has_pc && jd_method_segment_at(method, report->crash.pc))
        JD_APPEND(arena, method->entries, (struct jd_entry){report->crash.pc});
    const struct jd_register_value *status = jd_report_status(report);
    if (method->arch == JITDIS_ARCH_ARM && status && status->value & THUMB_BIT)
        method->arch = JITDIS_ARCH_THUMB;
    if (!arena->failed)
        jd_report_attach(report, method, true);
}
