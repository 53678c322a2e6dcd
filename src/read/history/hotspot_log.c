#include "read/history/hotspot_log.h"

#include <stdio.h>

#include "base/utf8.h"
#include "runtime/runtime.h"

struct jd_hotspot_log *jd_start_hotspot_log(struct jd_history *history, struct jd_log_clock *clock,
                                            struct jd_arena *scratch)
{
    struct jd_hotspot_log log = {history, clock, scratch};
    return jd_arena_copy(scratch, &log, sizeof log);
}

void jd_read_hotspot_log_line(struct jd_hotspot_log *log, struct jd_slice line)
{
    for (struct jd_tag tag; jd_take_tag(&line, &tag);) {
        log->scratch->failed |= log->line_arena.failed;
        jd_arena_reset(&log->line_arena);
        if (!jd_read_task_tag(log, &tag))
            jd_read_event_tag(log, &tag);
    }
}

bool jd_finish_hotspot_log(struct jd_hotspot_log *log)
{
    jd_explain_endings(log);
    log->scratch->failed |= log->line_arena.failed || log->task_arena.failed;
    jd_arena_deinit(&log->line_arena);
    jd_arena_deinit(&log->task_arena);
    return log->has_ended;
}

static const char *keep(struct jd_hotspot_log *log, const char *text)
{
    return text ? jd_history_string(log->history, text, strlen(text)) : "";
}

const char *jd_logged_printf(struct jd_hotspot_log *log, const char *format, ...)
{
    char text[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return keep(log, text);
}

const char *jd_logged_text(struct jd_hotspot_log *log, const struct jd_tag *tag, const char *name)
{
    struct jd_slice value = jd_tag_value(tag, name);
    return value.at ? keep(log, jd_join_surrogates(jd_unescape_value(&log->line_arena, value)))
                    : NULL;
}

/* Older JVMs write slashes. That before the number of a hidden class is part of its name. */
static char *class_with_dots(struct jd_hotspot_log *log, struct jd_slice name)
{
    char *text = jd_join_surrogates(jd_unescape_value(&log->line_arena, name));
    for (char *at = text; at && (at = strpbrk(at, "/+")); at++)
        *at = jd_is_digit(at[1]) ? '/' : *at == '/' ? '.' : *at;
    return text;
}

const char *jd_logged_class(struct jd_hotspot_log *log, const struct jd_tag *tag, const char *name)
{
    return keep(log, class_with_dots(log, jd_tag_value(tag, name)));
}

const char *jd_logged_method(struct jd_hotspot_log *log, const struct jd_tag *tag,
                             const char **signature)
{
    struct jd_slice value = jd_tag_value(tag, "method");
    const char *blank = value.at ? memchr(value.at, ' ', jd_size(value)) : NULL;
    if (!blank)
        return "";
    struct jd_slice holder = {value.at, blank}, rest = {blank + 1, value.end};
    /* A name may hold blanks, as Kotlin's do. */
    struct jd_slice name = jd_before_last(rest, ' ');
    if (signature)
        *signature =
            keep(log, jd_join_surrogates(jd_unescape_value(
                          &log->line_arena, jd_trim((struct jd_slice){name.end, rest.end}))));
    return keep(log, jd_join(&log->line_arena, class_with_dots(log, holder),
                             "::", jd_join_surrogates(jd_unescape_value(&log->line_arena, name))));
}

/* In the words that the code's own inputs use. A task names no compiler, and no level for C2. */
static const char *tier_of(struct jd_hotspot_log *log, const struct jd_tag *tag)
{
    const char *compiler = jd_logged_text(log, tag, "compiler");
    const char *kind = jd_logged_text(log, tag, "compile_kind");
    int64_t level = jd_tag_number(tag, "level", -1);
    bool is_c1 = level >= 1 && level <= 3;
    if (kind && strcmp(kind, "c2n") == 0)
        return "native";
    compiler = jd_copy_lower(&log->line_arena, jd_slice_of(compiler ? compiler
                                                           : is_c1  ? "c1"
                                                                    : "c2"));
    return jd_logged_printf(log, "%s%s%.*d%s", compiler ? compiler : "", is_c1 ? "-tier" : "",
                            is_c1, is_c1 ? (int)level : 0,
                            kind && strcmp(kind, "osr") == 0 ? "-osr" : "");
}

struct jd_logged_code *jd_logged_code(struct jd_hotspot_log *log, const struct jd_tag *tag,
                                      bool may_add)
{
    int64_t id = jd_tag_number(tag, "compile_id", -1);
    struct jd_logged_code *code = jd_map_get(&log->codes, &id, sizeof id);
    if (code || !may_add || id < 0)
        return code;
    void **place = jd_map_place(log->scratch, &log->codes, &id, sizeof id);
    struct jd_compilation *compilation = jd_add_compilation(log->history);
    code = jd_arena_zeroed(log->scratch, 1, sizeof *code);
    if (!place || !compilation || !code || !JD_PUSH(log->scratch, log->all_codes, code))
        return NULL;
    compilation->name = jd_logged_method(log, tag, &compilation->signature);
    compilation->runtime = &jd_hotspot_runtime;
    compilation->pid = log->pid;
    compilation->clock = log->clock;
    compilation->shown.id = (uint64_t)id;
    compilation->shown.tier = tier_of(log, tag);
    compilation->shown.seconds = jd_tag_seconds(tag);
    code->compilation = compilation;
    return *place = code;
}

const struct jitdis_site *jd_take_logged_site(struct jd_hotspot_log *log,
                                              const struct jd_logged_code *code)
{
    const struct jitdis_site *site = NULL;
    while (log->frames.count) {
        struct jd_logged_frame frame = log->frames.at[--log->frames.count];
        site = jd_history_site(log->history, code->compilation, site, frame.function,
                               frame.bytecode_index);
    }
    return site;
}

const char *jd_assumption_of(struct jd_hotspot_log *log, const struct jd_tag *tag,
                             const char *class_name)
{
    const char *type = jd_logged_text(log, tag, "type");
    type = type ? type : "";
    /* The "_4" of "unique_concrete_method_4" counts the assumption's arguments. */
    size_t size = strlen(type);
    size -= size > 2 && type[size - 2] == '_' && jd_is_digit(type[size - 1]) ? 2 : 0;
    return jd_logged_printf(log, "%.*s of %s", (int)size, type, class_name);
}
