#include "read/log/crash_report.h"

enum {
    MOST_REGISTERS = 128,
    LONGEST_REGISTER_NAME = 7,
};

void jd_report_open(struct jd_crash_report *report, const struct jd_log_producer *producer)
{
    if (!report->arena.failed)
        jd_arena_reset(&report->arena);
    *report = (struct jd_crash_report){report->arena, report->window, producer};
}

void jd_report_deinit(struct jd_crash_report *report)
{
    jd_arena_deinit(&report->arena);
    jd_buffer_deinit(&report->window);
}

/* "RAX=0x1", "r0  = 0x1" and "x1(ra) =0x1", or the kernel's "RAX: 0001". */
void jd_report_read_registers(struct jd_crash_report *report, struct jd_slice line,
                              const char *separator)
{
    struct jd_slice name;
    uint64_t value;
    while (report->crash.registers.count < MOST_REGISTERS &&
           jd_take_through(&line, separator, &name)) {
        if (*separator == '=' ? !jd_take_address(&line, 16, &value)
                              : jd_take_hex(&line, 16, &value) < 8)
            continue;
        name = jd_trim(name);
        if (jd_size(name) && name.end[-1] == ')')
            name = jd_before_last(name, '(');
        const char *start = name.end;
        while (start > name.at && jd_is_alphanumeric(start[-1]))
            start--;
        name.at = start;
        if (jd_size(name) && jd_size(name) <= LONGEST_REGISTER_NAME && !jd_is_digit(*start))
            JD_APPEND(&report->arena, report->crash.registers,
                      (struct jd_register_value){jd_copy_slice(&report->arena, name), value});
    }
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
    JD_APPEND(arena, method->entries, (struct jd_entry){report->crash.pc});
    if (!arena->failed)
        jd_report_attach(report, method, true);
}
