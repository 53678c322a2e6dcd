/* The JVM's events in a LogCompilation: code is made ready, traps, and is withdrawn. Before JDK 25
 * the log does not say why code is withdrawn, but the thread that does it logs the cause too. */
#include "base/sort.h"
#include "read/history/hotspot_log.h"

enum {
    /* A cause is logged no further than this from the ending. */
    CAUSE_MILLISECONDS = 250,
    MOST_COMPARED = 16, /* compilations of one method, or failed assumptions */
};

static void **last_trap_of(struct jd_hotspot_log *log, int64_t thread)
{
    return jd_map_place(log->scratch, &log->last_traps, &thread, sizeof thread);
}

/* The code runs up to the first of the tables that follow it. */
static uint64_t code_size_of(const struct jd_tag *tag)
{
    static const char *const tables[] = {"oops_offset", "metadata_offset", "scopes_data_offset"};
    int64_t start = jd_tag_number(tag, "insts_offset", 0), end = jd_tag_number(tag, "size", 0);
    for (size_t i = 0; i < JD_COUNT(tables); i++) {
        int64_t offset = jd_tag_number(tag, tables[i], 0);
        end = offset > start && offset < end ? offset : end;
    }
    return start >= 0 && end > start ? (uint64_t)(end - start) : 0;
}

static void read_nmethod(struct jd_hotspot_log *log, const struct jd_tag *tag)
{
    struct jd_logged_code *code = jd_logged_code(log, tag, true);
    if (!code || code->compilation->shown.address)
        return;
    struct jd_compilation *compilation = code->compilation;
    uint64_t address = (uint64_t)jd_tag_number(tag, "entry", 0);
    compilation->shown.address = address;
    compilation->shown.size = code_size_of(tag);
    code->installer = log->writer;
    log->clock->entry_count++;

    const char *key[] = {compilation->name, compilation->signature};
    void **last = jd_map_place(log->scratch, &log->last_of_method, (const void *)key, sizeof key);
    void **here =
        jd_map_place(&log->history->arena, &log->history->logged_at, &address, sizeof address);
    if (!last || !here)
        return;
    code->previous = *last;
    *last = code;
    compilation->next_at_address = *here;
    *here = compilation;
}

static void start_trap(struct jd_hotspot_log *log, const struct jd_tag *tag)
{
    const char *reason = jd_logged_text(log, tag, "reason");
    log->trapped = reason ? jd_logged_code(log, tag, false) : NULL;
    log->trap = (struct jitdis_deoptimization){jd_tag_seconds(tag), 1, reason};
    log->frames.count = 0;
    void **last = last_trap_of(log, jd_tag_number(tag, "thread", 0));
    struct jitdis_deoptimization *copy =
        last && *last ? *last : jd_arena_alloc(log->scratch, sizeof *copy);
    if (last && copy) {
        *copy = log->trap;
        copy->address = log->trapped ? log->trapped->compilation->shown.address : 0;
        *last = copy;
    }
}

static void end_trap(struct jd_hotspot_log *log)
{
    if (log->trapped) {
        log->trap.site = jd_take_logged_site(log, log->trapped);
        jd_add_deoptimization(log->history, log->trapped->compilation, log->trap);
    }
    log->trapped = NULL;
}

static bool is_near(double one, double other)
{
    return fabs(one - other) * 1000 <= CAUSE_MILLISECONDS;
}

static void read_withdrawal(struct jd_hotspot_log *log, const struct jd_tag *tag)
{
    struct jd_logged_code *code = jd_logged_code(log, tag, false);
    if (!code || code->compilation->shown.ending)
        return;
    int64_t thread = jd_tag_number(tag, "thread", 0);
    double seconds = jd_tag_seconds(tag);
    const char *reason = jd_logged_text(log, tag, "reason");
    const struct jitdis_deoptimization *trap = jd_map_get(&log->last_traps, &thread, sizeof thread);
    if (jd_tag_number(tag, "zombie", 0)) {
        jd_end_compilation(code->compilation, JITDIS_ENDING_FREED, NULL, seconds);
    } else if (trap && trap->address == code->compilation->shown.address &&
               (reason ? strstr(reason, "trap") != NULL : is_near(trap->seconds, seconds))) {
        jd_end_compilation(code->compilation, JITDIS_ENDING_DEOPTIMIZED, trap->reason, seconds);
    } else {
        jd_end_compilation(code->compilation, JITDIS_ENDING_INVALIDATED, reason, seconds);
        code->withdrawer = thread;
    }
}

static uint64_t milliseconds_of(double seconds)
{
    return seconds > 0 && seconds < 1e12 ? (uint64_t)(seconds * 1000 + 0.5) : 0;
}

static void read_failed_assumption(struct jd_hotspot_log *log, const struct jd_tag *tag)
{
    struct jd_failed_assumption failure = {
        milliseconds_of(jd_tag_seconds(tag)),
        jd_assumption_of(log, tag, jd_logged_class(log, tag, "ctxk"))};
    JD_APPEND(log->scratch, log->failures, failure);
    /* Whatever this thread withdraws next is not for its last trap. */
    struct jitdis_deoptimization *trap =
        jd_map_get(&log->last_traps, &log->writer, sizeof log->writer);
    if (trap)
        trap->address = 0;
}

bool jd_read_event_tag(struct jd_hotspot_log *log, const struct jd_tag *tag)
{
    if (jd_tag_is(tag, "writer"))
        log->writer = jd_tag_number(tag, "thread", 0);
    else if (jd_tag_is(tag, "nmethod"))
        read_nmethod(log, tag);
    else if (jd_tag_is(tag, "uncommon_trap") && jd_tag_value(tag, "thread").at)
        start_trap(log, tag);
    else if (jd_tag_is(tag, "jvms") && log->trapped && log->frames.count < JD_MAX_INLINE_DEPTH)
        JD_APPEND(log->scratch, log->frames,
                  (struct jd_logged_frame){jd_logged_method(log, tag, NULL),
                                           (int32_t)jd_tag_number(tag, "bci", -1)});
    else if (jd_tag_is(tag, "/uncommon_trap"))
        end_trap(log);
    else if (jd_tag_is(tag, "make_not_entrant"))
        read_withdrawal(log, tag);
    else if (jd_tag_is(tag, "dependency_failed") && !log->task)
        read_failed_assumption(log, tag);
    else if (jd_tag_is(tag, "hotspot_log"))
        log->pid = (uint32_t)jd_tag_number(tag, "process", 0);
    else if (jd_tag_is(tag, "hotspot_log_done"))
        log->has_ended = true;
    else
        return false;
    return true;
}

static bool enters_loop(const struct jd_logged_code *code)
{
    return strstr(code->compilation->shown.tier, "-osr");
}

/* A compiler thread withdraws the code that its own takes the place of. */
static void explain_replaced(const struct jd_logged_code *code)
{
    size_t compared = 0;
    for (struct jd_logged_code *old = code->previous; old && compared++ < MOST_COMPARED;
         old = old->previous) {
        struct jitdis_compilation *shown = &old->compilation->shown;
        if (old->withdrawer && old->withdrawer == code->installer &&
            enters_loop(old) == enters_loop(code) &&
            is_near(shown->end_seconds, code->compilation->shown.seconds)) {
            shown->ending = JITDIS_ENDING_REPLACED;
            shown->reason = code->compilation->shown.tier;
            old->withdrawer = 0;
        }
    }
}

static void explain_by_assumption(struct jd_hotspot_log *log, const struct jd_logged_code *code)
{
    struct jitdis_compilation *shown = &code->compilation->shown;
    uint64_t end = milliseconds_of(shown->end_seconds);
    size_t after = JD_LOWER_BOUND(log->failures, end + 1);
    size_t first = JD_LOWER_BOUND(log->failures, end - JD_MIN(end, (uint64_t)CAUSE_MILLISECONDS));
    first = JD_MAX(first, after - JD_MIN(after, (size_t)MOST_COMPARED));
    for (size_t i = after; i-- > first;)
        for (size_t j = 0; j < code->assumptions.count; j++)
            if (code->assumptions.at[j] == log->failures.at[i].assumption) {
                shown->reason =
                    jd_logged_printf(log, "%s no longer holds", code->assumptions.at[j]);
                return;
            }
}

void jd_explain_endings(struct jd_hotspot_log *log)
{
    end_trap(log);
    JD_SORT(log->scratch, log->failures);
    for (size_t i = 0; i < log->all_codes.count; i++)
        explain_replaced(log->all_codes.at[i]);
    for (size_t i = 0; i < log->all_codes.count; i++)
        if (log->all_codes.at[i]->withdrawer)
            explain_by_assumption(log, log->all_codes.at[i]);
}
