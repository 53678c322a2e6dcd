/* V8's deoptimizations: the lines of --trace-deopt, and the "code-deopt" lines of --log-deopt. */
#include "base/limits.h"
#include "read/history/compiler_log.h"

static const char *string_of(struct jd_history *history, struct jd_slice text)
{
    return jd_history_string(history, text.at, jd_size(text));
}

/* The log writes a comma, and any byte that is not plain ASCII, as "\x2C". */
static const char *unescaped(struct jd_history *history, struct jd_slice text)
{
    char buffer[4096], *out = buffer;
    while (text.at < text.end && out < buffer + sizeof buffer) {
        int byte = jd_size(text) >= 4 && !memcmp(text.at, "\\x", 2) ? jd_hex_pair(text.at + 2) : -1;
        *out++ = (char)(byte > 0 ? byte : *text.at);
        text.at += byte > 0 ? 4 : 1;
    }
    return jd_history_string(history, buffer, (size_t)(out - buffer));
}

/* These leave the code only to enter other code in the middle of a loop. */
static enum jitdis_ending ending_of(struct jd_slice reason)
{
    return jd_contains(reason, "on stack replacement") || jd_contains(reason, "exit from OSR")
               ? JITDIS_ENDING_NONE
               : JITDIS_ENDING_DEOPTIMIZED;
}

static const char *tier_in(struct jd_slice line)
{
    return !jd_take_through(&line, "<Code ", NULL) ? NULL
           : jd_starts_with(line, "MAGLEV")        ? "maglev"
           : jd_starts_with(line, "TURBOFAN")      ? "turbofan"
                                                   : NULL;
}

static int64_t number_in(struct jd_slice line)
{
    int64_t number;
    return jd_take_through(&line, "opt id ", NULL) && jd_take_decimal(&line, &number) ? number : -1;
}

/* "deopt-eager, reason: wrong map): begin. deoptimizing 0x1 <JSFunction f (sfi = 0x2)>,
 * 0x3 <Code TURBOFAN>, opt id 0, bytecode offset 0, deopt exit 12, ..., pc 0x4]" */
static bool read_bailout(struct jd_history *history, struct jd_slice line,
                         struct jd_loose_deoptimization *event)
{
    struct jd_slice reason, function;
    bool is_lazy = jd_starts_with(line, "deopt-lazy");
    if (!jd_take_through(&line, "reason: ", NULL) || !jd_take_through(&line, "): begin", &reason) ||
        !jd_take_through(&line, "<JSFunction", NULL) || !jd_take_through(&line, "(sfi", &function))
        return false;
    event->function = string_of(history, jd_trim(function));
    event->tier = tier_in(line);
    event->number = number_in(line);
    /* Lazily, a frame leaves code that was invalidated while it waited for a call. */
    event->reason = string_of(history, is_lazy ? jd_slice_of("lazy") : reason);
    event->ending = is_lazy ? JITDIS_ENDING_INVALIDATED : ending_of(reason);
    return jd_take_through(&line, ", pc ", NULL) &&
           jd_take_address(&line, 16, &event->exit_address) && jd_take(&line, "]");
}

/* "0x1 <Code TURBOFAN> (0x2 <SharedFunctionInfo f>) (opt id 1) for deoptimization, reason: R]" */
static bool read_marking(struct jd_history *history, struct jd_slice line,
                         struct jd_loose_deoptimization *event)
{
    struct jd_slice function, reason;
    event->tier = tier_in(line);
    event->number = number_in(line);
    event->ending = JITDIS_ENDING_INVALIDATED;
    if (!jd_take_through(&line, "<SharedFunctionInfo", NULL) ||
        !jd_take_through(&line, ">)", &function) || !jd_take_through(&line, "reason: ", NULL) ||
        !jd_take_through(&line, "]", &reason))
        return false;
    event->function = string_of(history, jd_trim(function));
    event->reason = string_of(history, reason);
    return event->tier;
}

static uint32_t cut_last_number(struct jd_slice *text)
{
    struct jd_slice before = jd_before_last(*text, ':');
    struct jd_slice digits = {JD_MIN(before.end + 1, text->end), text->end};
    int64_t number = 0;
    if (before.end == text->at || !jd_take_decimal(&digits, &number) || jd_size(digits))
        return 0;
    *text = before;
    return (uint32_t)number;
}

/* "<a.js:6:16> inlined at <a.js:11:26>". The same text gives the same site. */
static const struct jitdis_site *read_site(struct jd_history *history, struct jd_slice text)
{
    const char *whole = string_of(history, text);
    void **place =
        jd_map_place(&history->arena, &history->sites, (const void *)&whole, sizeof whole);
    if (!place || *place)
        return place ? *place : NULL;
    const struct jitdis_site *first = NULL, **next = &first;
    struct jd_slice position;
    for (size_t depth = 0; depth < JD_MAX_INLINE_DEPTH && jd_take(&text, "<"); depth++) {
        if (!jd_take_through(&text, "> inlined at ", &position))
            position = jd_before_last(text, '>'), text.at = text.end;
        struct jitdis_site *site = jd_arena_zeroed(&history->arena, 1, sizeof *site);
        if (!site)
            break;
        site->column = cut_last_number(&position);
        site->line = cut_last_number(&position);
        site->file = unescaped(history, position);
        site->bytecode_index = -1;
        *next = site;
        next = &site->caller;
    }
    return *place = (void *)first;
}

/* "MICROSECONDS,SIZE,0xCODE,INLINING,OFFSET,KIND,POSITION,REASON" */
static bool read_code_deopt(struct jd_history *history, struct jd_slice line,
                            struct jd_loose_deoptimization *event)
{
    enum {
        TIME,
        ADDRESS = 2,
        KIND = 5,
        POSITION,
        COUNT
    };
    struct jd_slice fields[COUNT];
    int64_t microseconds;
    for (size_t i = 0; i < COUNT; i++)
        if (!jd_take_through(&line, ",", &fields[i]))
            return false;
    if (!jd_take_decimal(&fields[TIME], &microseconds) ||
        !jd_take_address(&fields[ADDRESS], 16, &event->code_address))
        return false;
    event->seconds = (double)microseconds / 1e6;
    bool is_lazy = jd_contains(fields[KIND], "lazy");
    bool is_marking = jd_contains(fields[KIND], "dependency");
    event->reason = unescaped(history, is_lazy ? jd_slice_of("lazy") : jd_trim(line));
    event->ending = is_lazy || is_marking ? JITDIS_ENDING_INVALIDATED : ending_of(line);
    event->site = is_marking ? NULL : read_site(history, fields[POSITION]);
    return true;
}

void jd_read_v8_log_line(struct jd_history *history, struct jd_log_clock *clock,
                         struct jd_slice line)
{
    static const struct {
        const char *marker;
        bool (*read)(struct jd_history *, struct jd_slice, struct jd_loose_deoptimization *);
    } kinds[] = {{"[bailout (kind: ", read_bailout},
                 {"[marking dependent code ", read_marking},
                 {"code-deopt,", read_code_deopt}};
    for (size_t i = 0; i < JD_COUNT(kinds); i++) {
        size_t size = strlen(kinds[i].marker);
        const char *found = memmem(line.at, jd_size(line), kinds[i].marker, size);
        struct jd_loose_deoptimization event = {clock, JD_NO_TIME, .number = -1};
        if (found && kinds[i].read(history, (struct jd_slice){found + size, line.end}, &event)) {
            JD_APPEND(&history->arena, history->loose, event);
            clock->entry_count++;
            return;
        }
    }
}
