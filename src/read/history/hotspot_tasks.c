/* A compiler's task in a LogCompilation: what it inlined, what it did not, and what it assumed.
 * Within a task, classes and methods are declared once and then go by numbers. */
#include <inttypes.h>

#include "read/history/hotspot_log.h"

enum {
    MOST_COMPARED = 256 /* earlier decisions, for the one that a late one overturns */
};

static const char *name_of(const struct jd_hotspot_log *log, const struct jd_tag *tag,
                           const char *attribute)
{
    int64_t number = jd_tag_number(tag, attribute, -1);
    const char *name = jd_map_get(&log->names, &number, sizeof number);
    return name ? name : "?";
}

static void declare(struct jd_hotspot_log *log, const struct jd_tag *tag, const char *name)
{
    int64_t number = jd_tag_number(tag, "id", -1);
    void **place =
        number < 0 ? NULL : jd_map_place(&log->task_arena, &log->names, &number, sizeof number);
    if (place)
        *place = (void *)name;
}

static void declare_method(struct jd_hotspot_log *log, const struct jd_tag *tag)
{
    const char *name = jd_logged_text(log, tag, "name");
    declare(log, tag,
            jd_logged_printf(log, "%s::%s", name_of(log, tag, "holder"), name ? name : "?"));
}

static void start_attempt(struct jd_hotspot_log *log)
{
    log->parsing.count = 0;
    log->callee = log->late_callee = NULL;
    log->late_site = NULL;
}

static void start_task(struct jd_hotspot_log *log, const struct jd_tag *tag)
{
    log->scratch->failed |= log->task_arena.failed;
    jd_arena_reset(&log->task_arena);
    log->names = (struct jd_string_map){0};
    log->task = jd_logged_code(log, tag, true);
    log->failure = NULL;
    start_attempt(log);
}

/* NULL outside of any method. */
static const struct jitdis_site *current_site(struct jd_hotspot_log *log)
{
    if (!log->parsing.count || log->parsing.count > JD_MAX_INLINE_DEPTH)
        return NULL;
    const struct jd_logged_frame *frame = &log->parsing.at[log->parsing.count - 1];
    return jd_history_site(log->history, log->task->compilation, frame->caller, frame->function,
                           frame->bytecode_index);
}

static void start_parsing(struct jd_hotspot_log *log, const struct jd_tag *tag)
{
    /* After a failure, C2 may try again with fewer optimizations. */
    if (log->failure)
        log->task->compilation->inlinings.count = 0;
    log->failure = NULL;
    struct jd_logged_frame frame = {name_of(log, tag, "method"), -1,
                                    log->parsing.count ? current_site(log) : log->late_site};
    JD_APPEND(log->scratch, log->parsing, frame);
    /* C1 names the method that the bytecode calls, which may be abstract, and not what it inlines.
     */
    struct jd_compilation *compilation = log->task->compilation;
    size_t count = compilation->inlinings.count;
    struct jitdis_inlining *last = count ? &compilation->inlinings.at[count - 1] : NULL;
    if (last && last->is_inlined && last->site == frame.caller &&
        strncmp(compilation->shown.tier, "c1", 2) == 0)
        last->callee = frame.function;
    log->late_site = NULL;
}

static const char *without_package(const char *class_name)
{
    const char *dot = strrchr(class_name, '.');
    return dot ? dot + 1 : class_name;
}

/* The profile keeps two classes. If they do not account for all calls, there were more. */
static void read_call(struct jd_hotspot_log *log, const struct jd_tag *tag)
{
    double all = (double)jd_tag_number(tag, "count", 0);
    double first = (double)jd_tag_number(tag, "receiver_count", 0);
    double second = (double)jd_tag_number(tag, "receiver2_count", 0);
    log->callee = name_of(log, tag, "method");
    log->receivers =
        first > 0 && second > 0 && first + second < all
            ? jd_logged_printf(log, "megamorphic: %s %.0f%%, %s %.0f%%, others %.0f%%",
                               without_package(name_of(log, tag, "receiver")), 100 * first / all,
                               without_package(name_of(log, tag, "receiver2")), 100 * second / all,
                               100 * (all - first - second) / all)
            : NULL;
}

static void decide(struct jd_hotspot_log *log, const char *reason, bool is_inlined)
{
    struct jitdis_inlining decision = {current_site(log), log->callee, reason ? reason : "",
                                       is_inlined};
    if (!is_inlined && log->receivers)
        decision.reason = jd_logged_printf(log, "%s, %s", decision.reason, log->receivers);
    if (decision.site && decision.callee)
        JD_APPEND(&log->history->arena, log->task->compilation->inlinings, decision);
}

/* C2 puts some calls off, and says where they are when it comes back to them. */
static void end_late_inline(struct jd_hotspot_log *log)
{
    struct jd_compilation *compilation = log->task->compilation;
    struct jitdis_inlining decision = {jd_take_logged_site(log, log->task), log->late_callee,
                                       "late", true};
    log->late_site = decision.site;
    log->late_callee = NULL;
    if (!decision.site || !decision.callee)
        return;
    size_t count = compilation->inlinings.count;
    for (size_t i = count; i-- > count - JD_MIN(count, (size_t)MOST_COMPARED);) {
        struct jitdis_inlining *earlier = &compilation->inlinings.at[i];
        if (earlier->site != decision.site)
            continue;
        if (!earlier->is_inlined)
            *earlier = decision;
        if (earlier->callee == decision.callee)
            return;
    }
    JD_APPEND(&log->history->arena, compilation->inlinings, decision);
}

static void end_task(struct jd_hotspot_log *log, const struct jd_tag *tag)
{
    struct jd_compilation *compilation = log->task->compilation;
    /* A stale task was taken off the queue before any compiler saw it. */
    bool was_tried = !log->failure || strcmp(log->failure, "stale task") != 0;
    if (was_tried && !jd_tag_number(tag, "success", 1) && !compilation->shown.address)
        jd_end_compilation(compilation, JITDIS_ENDING_FAILED, log->failure, jd_tag_seconds(tag));
}

static bool read_parser_tag(struct jd_hotspot_log *log, const struct jd_tag *tag)
{
    if (jd_tag_is(tag, "bc") && log->parsing.count)
        log->parsing.at[log->parsing.count - 1].bytecode_index =
            (int32_t)jd_tag_number(tag, "bci", -1);
    else if (jd_tag_is(tag, "klass"))
        declare(log, tag, jd_logged_class(log, tag, "name"));
    else if (jd_tag_is(tag, "method"))
        declare_method(log, tag);
    else if (jd_tag_is(tag, "parse"))
        start_parsing(log, tag);
    else if (jd_tag_is(tag, "/parse"))
        log->parsing.count -= log->parsing.count > 0;
    else if (jd_tag_is(tag, "call"))
        read_call(log, tag);
    else if (jd_tag_is(tag, "inline_success") || jd_tag_is(tag, "inline_fail"))
        decide(log, jd_logged_text(log, tag, "reason"), jd_tag_is(tag, "inline_success"));
    else if (jd_tag_is(tag, "intrinsic"))
        decide(log, "intrinsic", true);
    else
        return false;
    return true;
}

bool jd_read_task_tag(struct jd_hotspot_log *log, const struct jd_tag *tag)
{
    if (jd_tag_is(tag, "task")) {
        start_task(log, tag);
    } else if (!log->task || read_parser_tag(log, tag)) {
        return log->task;
    } else if (jd_tag_is(tag, "dependency") && jd_tag_value(tag, "ctxk").at) {
        JD_APPEND(log->scratch, log->task->assumptions,
                  jd_assumption_of(log, tag, name_of(log, tag, "ctxk")));
    } else if (jd_tag_is(tag, "late_inline")) {
        log->late_callee = name_of(log, tag, "method");
        log->frames.count = 0;
    } else if (jd_tag_is(tag, "jvms") && log->late_callee &&
               log->frames.count < JD_MAX_INLINE_DEPTH) {
        JD_APPEND(log->scratch, log->frames,
                  (struct jd_logged_frame){name_of(log, tag, "method"),
                                           (int32_t)jd_tag_number(tag, "bci", -1)});
    } else if (jd_tag_is(tag, "/late_inline")) {
        end_late_inline(log);
    } else if (jd_tag_is(tag, "failure")) {
        log->failure = jd_logged_text(log, tag, "reason");
        start_attempt(log);
    } else if (jd_tag_is(tag, "task_done")) {
        end_task(log, tag);
    } else if (jd_tag_is(tag, "/task")) {
        log->task = NULL;
    } else {
        return false;
    }
    return true;
}
