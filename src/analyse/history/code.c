/* Which compilation a method's code is. */
#include "analyse/history/history.h"

#include "analyse/profile/time_kinds.h"
#include "runtime/runtime.h"

struct code_key {
    const char *name;
    uint64_t address, size, time, load_number, pid;
};

/* Stands in the table for code that cannot be told from other code. */
static const char ambiguous;

static struct code_key key_of(const struct jitdis_method *method, const char *name)
{
    return (struct code_key){
        name,         jitdis_method_address(method), jitdis_method_size(method),
        method->time, method->load_number,           method->pid};
}

bool jd_is_programs_code(const struct jd_runtime *runtime, const char *name, const char *tier)
{
    struct jd_code code = {.name = name, .tier = tier, .runtime = runtime};
    return jd_share_of_code(&code).kind == JITDIS_TIME_JIT;
}

static const char *kept(struct jd_history *history, const char *text)
{
    return text ? jd_history_string(history, text, strlen(text)) : NULL;
}

/* perf's agent spells a name in its own way, so only our own spelling can rule a match out. */
static bool may_be_logged_as(const struct jitdis_method *method,
                             const struct jd_compilation *logged)
{
    const char *colons = strstr(logged->name, "::");
    bool has_name = strstr(method->name, "::") ? strcmp(method->name, logged->name) == 0
                                               : colons && strstr(method->name, colons + 2);
    /* A title without a level gives just "c1". */
    return has_name && (!method->pid || method->pid == logged->pid) &&
           (!method->tier || strncmp(logged->shown.tier, method->tier, 2) == 0);
}

/* If a log has the method at this address more than once, they are taken in order. Sets
 * `*is_repeat` if another input has had the code already. */
static struct jd_compilation *find_logged(const struct jd_history *history,
                                          const struct jitdis_method *method, bool *is_repeat)
{
    uint64_t address = jitdis_method_address(method);
    struct jd_compilation *free = NULL, *taken = NULL;
    for (struct jd_compilation *each = jd_map_get(&history->logged_at, &address, sizeof address);
         each; each = each->next_at_address)
        if (may_be_logged_as(method, each))
            *(each->has_code ? &taken : &free) = each;
    *is_repeat = !free && taken && isnan(taken->loaded) != !method->time;
    return free ? free : *is_repeat ? taken : NULL;
}

struct jd_compilation *jd_history_add_code(struct jd_history *history,
                                           const struct jitdis_method *method)
{
    uint64_t nanoseconds = jd_nanoseconds(method, method->time);
    double loaded = nanoseconds ? (double)nanoseconds / 1e9 : JD_NO_TIME;
    history->first_load = fmin(history->first_load, loaded);
    if (!jd_is_programs_code(jd_runtime_of(method), method->name, method->tier))
        return NULL;

    bool is_repeat;
    struct jd_compilation *compilation = find_logged(history, method, &is_repeat);
    if (compilation) {
        /* Code is reported after it is ready, so the least delay is nearest the truth. */
        struct jd_log_clock *clock = compilation->clock;
        clock->offset = fmin(clock->offset, loaded - compilation->shown.seconds);
        clock->matched_count += !is_repeat;
    } else if ((compilation = jd_add_compilation(history))) {
        compilation->name = kept(history, method->name);
        compilation->signature = kept(history, method->signature);
        compilation->runtime = jd_runtime_of(method);
        compilation->pid = method->pid;
        compilation->shown.tier = kept(history, method->tier);
        compilation->shown.address = jitdis_method_address(method);
        compilation->shown.seconds = loaded;
    } else {
        return NULL;
    }
    struct jd_heat heat = jd_heat_total(&method->samples);
    compilation->shown.size = jitdis_method_size(method);
    compilation->shown.samples += heat.count;
    compilation->shown.weight += heat.weight;
    compilation->has_code = true;
    compilation->has_moved = method->moves.count;
    compilation->loaded = fmin(compilation->loaded, loaded);
    history->report.weight = JD_MAX(history->report.weight, method->samples.profile_weight);

    struct code_key key = key_of(method, kept(history, method->name));
    void **place = history->clocks.count
                       ? jd_map_place(&history->arena, &history->by_code, &key, sizeof key)
                       : NULL;
    if (place)
        *place = *place && *place != compilation ? (void *)&ambiguous : compilation;
    return compilation;
}

const struct jd_compilation *jd_history_find_code(const struct jd_history *history,
                                                  const struct jitdis_method *method)
{
    struct code_key key =
        key_of(method, jd_map_get(&history->strings, method->name, strlen(method->name)));
    const void *found = jd_map_get(&history->by_code, &key, sizeof key);
    return found == &ambiguous ? NULL : found;
}
