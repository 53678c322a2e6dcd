#include "model/history.h"

enum {
    MOST_COMPARED = 32 /* earlier deoptimizations, for one that is alike */
};

struct site_key {
    const void *above; /* the caller's site, or else the compilation */
    const char *function;
    int64_t bytecode_index;
};

const char *jitdis_ending_name(enum jitdis_ending ending)
{
    static const char *const names[] = {NULL,          "followed", "replaced", "deoptimized",
                                        "invalidated", "freed",    "failed"};
    return (size_t)ending < JD_COUNT(names) ? names[ending] : NULL;
}

const char *jd_history_string(struct jd_history *history, const char *text, size_t size)
{
    void **place = jd_map_place(&history->arena, &history->strings, text, size);
    if (place && !*place)
        *place = jd_arena_copy(&history->arena, text, size);
    return place && *place ? *place : "";
}

struct jd_compilation *jd_add_compilation(struct jd_history *history)
{
    struct jd_compilation blank = {{JD_NO_TIME, JD_NO_TIME}, .name = "", .loaded = JD_NO_TIME};
    struct jd_compilation *compilation = jd_arena_copy(&history->arena, &blank, sizeof blank);
    return compilation && JD_PUSH(&history->arena, history->compilations, compilation) ? compilation
                                                                                       : NULL;
}

struct jitdis_site *jd_history_site(struct jd_history *history, const struct jd_compilation *owner,
                                    const struct jitdis_site *caller, const char *function,
                                    int32_t bytecode_index)
{
    struct site_key key = {caller ? (const void *)caller : owner, function, bytecode_index};
    struct jitdis_site site = {caller, function, .bytecode_index = bytecode_index};
    void **place = jd_map_place(&history->arena, &history->sites, &key, sizeof key);
    if (place && !*place)
        *place = jd_arena_copy(&history->arena, &site, sizeof site);
    return place ? *place : NULL;
}

struct jitdis_site *jd_find_site(const struct jd_history *history,
                                 const struct jd_compilation *owner,
                                 const struct jitdis_site *caller, const struct jd_frame *frame)
{
    if (!frame->function)
        return NULL;
    struct site_key key = {caller ? (const void *)caller : owner,
                           jd_map_get(&history->strings, frame->function, strlen(frame->function)),
                           frame->bytecode_index};
    return jd_map_get(&history->sites, &key, sizeof key);
}

void jd_add_deoptimization(struct jd_history *history, struct jd_compilation *compilation,
                           struct jitdis_deoptimization deoptimization)
{
    size_t count = compilation->deoptimizations.count;
    for (size_t i = count - JD_MIN(count, (size_t)MOST_COMPARED); i < count; i++) {
        struct jitdis_deoptimization *earlier = &compilation->deoptimizations.at[i];
        if (earlier->reason == deoptimization.reason && earlier->site == deoptimization.site &&
            earlier->address == deoptimization.address) {
            earlier->count += deoptimization.count;
            return;
        }
    }
    JD_APPEND(&history->arena, compilation->deoptimizations, deoptimization);
}

void jd_end_compilation(struct jd_compilation *compilation, enum jitdis_ending ending,
                        const char *reason, double seconds)
{
    if (compilation->shown.ending || !ending)
        return;
    compilation->shown.ending = ending;
    compilation->shown.reason = reason;
    compilation->shown.end_seconds = seconds;
}
