#include "read/log/log.h"

#include "base/arch.h"

bool jd_log_create_method(struct jd_log *log)
{
    log->method = jd_method_create("", 0, log->arch);
    log->is_out_of_memory |= !log->method;
    if (log->method)
        log->method->arch_is_doubtful = log->arch_is_doubtful;
    return log->method;
}

void jd_log_drop_method(struct jd_log *log)
{
    log->is_out_of_memory |= log->method && log->method->arena.failed;
    jitdis_method_destroy(log->method);
    log->method = NULL;
}

void jd_log_make_crash_window(struct jd_log *log)
{
    jd_report_fill_method(&log->report, log->method);
    if (!jd_reading_wants(log->reading, log->method->name))
        jd_log_drop_method(log);
}

bool jd_log_starts_anew(const struct jd_log *log)
{
    const struct jd_marker_index *index = &log->markers;
    struct jd_slice text = log->text.whole, rest;
    return jd_find_log_marker(index, index->may_be_in_block, &text, &rest) < index->count;
}

void jd_log_keep_foreign_line(struct jd_log *log, struct jd_slice text)
{
    jd_buffer_add_slice(&log->foreign, text);
    jd_buffer_add_slice(&log->foreign, jd_slice_of(log->style.has_crlf ? "\r\n" : "\n"));
}

void jd_log_keep_foreign(struct jd_log *log, struct jd_slice text)
{
    if (jd_size(jd_trim(text)))
        jd_log_keep_foreign_line(log, text);
}

unsigned jd_arches_of_address(unsigned digits)
{
    unsigned arches = 0;
    for (unsigned arch = 1; arch < JD_ARCH_COUNT; arch++)
        if (jd_arch(arch)->pointer_size * 2U == digits)
            arches |= 1U << arch;
    return arches;
}
