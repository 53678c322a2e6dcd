/* What is hot in a profile: the split of time, the ranking, and the regions of the first methods.
 */
#include <stdlib.h>

#include "analyse/profile/hot_regions.h"
#include "analyse/profile/time_kinds.h"
#include "api/profile.h"
#include "base/options.h"
#include "base/sort.h"
#include "diff/hash.h"
#include "read/reader.h"

struct candidate {
    struct jitdis_hot_method method;
    uint32_t code;
};

struct hot {
    struct jitdis_hot report; /* first: the caller's pointer is ours too */
    struct jd_arena arena;
    const struct jitdis_profile *profile;
    JD_VEC(struct jitdis_hot_share) shares;
    JD_VEC(struct jitdis_hot_method) methods;
    JD_VEC(struct jitdis_hot_region) regions;
    JD_VEC(struct candidate) candidates;
    size_t *places; /* in the ranking, from 1, by code; 0 for those that are not listed */
    JD_VEC(uint64_t) listed_names; /* their hashes, sorted */
};

/* For structs that start with their weight. Equal ones keep their order. */
static void sort_hottest_first(struct jd_arena *arena, void *items, size_t count, size_t size)
{
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < count; i++)
            *(uint64_t *)((char *)items + i * size) ^= UINT64_MAX;
        if (pass == 0)
            jd_sort(arena, items, count, size);
    }
}

#define SORT_HOTTEST_FIRST(arena, vec)                                                             \
    sort_hottest_first(arena, (vec).at, (vec).count, sizeof *(vec).at)

static uint64_t hash_of(const char *text)
{
    return jd_hash_bytes(text, strlen(text), 0);
}

static int by_name(const void *left, const void *right)
{
    const struct jitdis_hot_share *one = left, *other = right;
    return one->kind != other->kind ? (int)one->kind - (int)other->kind
                                    : strcmp(one->name, other->name);
}

static void split_time(struct hot *hot)
{
    const struct jitdis_profile *profile = hot->profile;
    JD_VEC(struct jitdis_hot_share) parts = {0};
    for (size_t i = 0; i < profile->sampled.count; i++) {
        const struct jd_code *code = &profile->codes.at[profile->sampled.at[i].index];
        JD_APPEND(&hot->arena, parts,
                  (struct jitdis_hot_share){code->weight, code->samples, code->kind, code->share});
    }
    for (size_t i = 0; i < profile->places.count; i++) {
        struct jitdis_hot_share share = jd_share_of_place(&profile->places.at[i]);
        share.samples = profile->places.at[i].samples;
        share.weight = profile->places.at[i].weight;
        if (share.samples)
            JD_APPEND(&hot->arena, parts, share);
    }
    if (parts.count)
        qsort(parts.at, parts.count, sizeof *parts.at, by_name);

    for (size_t i = 0, first = 0; i < parts.count && !hot->arena.failed; i++) {
        if (i && by_name(&parts.at[i], &parts.at[i - 1]) == 0) {
            hot->shares.at[hot->shares.count - 1].samples += parts.at[i].samples;
            hot->shares.at[hot->shares.count - 1].weight += parts.at[i].weight;
        } else {
            JD_APPEND(&hot->arena, hot->shares, parts.at[i]);
        }
        if (i + 1 == parts.count || parts.at[i + 1].kind != parts.at[i].kind) {
            sort_hottest_first(&hot->arena, hot->shares.at + first, hot->shares.count - first,
                               sizeof *hot->shares.at);
            first = hot->shares.count;
        }
    }
}

static size_t count_processes(struct hot *hot)
{
    const struct jitdis_profile *profile = hot->profile;
    JD_VEC(uint64_t) pids = {0};
    for (size_t i = 0; i < profile->sampled.count; i++)
        JD_APPEND(&hot->arena, pids, profile->codes.at[profile->sampled.at[i].index].pid);
    JD_SORT(&hot->arena, pids);
    size_t count = 0;
    for (size_t i = 0; i < pids.count; i++)
        count += i == 0 || pids.at[i] != pids.at[i - 1];
    return count;
}

static void collect_candidates(struct hot *hot, const struct jitdis_open_options *open,
                               bool only_code)
{
    const struct jitdis_profile *profile = hot->profile;
    struct jd_reading selection = {.options = open};
    for (uint32_t i = 0; i < profile->codes.count; i++) {
        const struct jd_code *code = &profile->codes.at[i];
        const char *name = code->samples && code->signature
                               ? jd_arena_printf(&hot->arena, "%s%s", code->name, code->signature)
                               : code->name;
        if (code->samples && name &&
            (jd_reading_wants(&selection, code->name) || jd_reading_wants(&selection, name)))
            JD_APPEND(&hot->arena, hot->candidates,
                      (struct candidate){{code->weight, code->samples, code->kind, name,
                                          code->share, code->address, code->size, code->pid},
                                         i});
    }
    for (size_t i = 0; !only_code && i < profile->places.count; i++) {
        const struct jd_place *place = &profile->places.at[i];
        if (!place->samples || !*place->symbol || !jd_reading_wants(&selection, place->symbol))
            continue;
        struct jitdis_hot_share share = jd_share_of_place(place);
        JD_APPEND(&hot->arena, hot->candidates,
                  (struct candidate){
                      {place->weight, place->samples, share.kind, place->symbol, share.name},
                      JD_NO_CODE});
    }
    SORT_HOTTEST_FIRST(&hot->arena, hot->candidates);
}

/* Some readers choose by the name with its signature, and some by the name alone. */
static void list_method(struct hot *hot, const struct candidate *candidate)
{
    if (!JD_PUSH(&hot->arena, hot->methods, candidate->method) || candidate->code == JD_NO_CODE)
        return;
    hot->places[candidate->code] = hot->methods.count;
    JD_APPEND(&hot->arena, hot->listed_names, hash_of(candidate->method.name));
    JD_APPEND(&hot->arena, hot->listed_names,
              hash_of(hot->profile->codes.at[candidate->code].name));
}

static void rank_methods(struct hot *hot, size_t most)
{
    hot->places = jd_arena_zeroed(&hot->arena, hot->profile->codes.count + 1, sizeof *hot->places);
    bool has_jit_code = false;
    for (size_t i = 0; hot->places && i < hot->candidates.count; i++) {
        const struct candidate *candidate = &hot->candidates.at[i];
        bool is_jit_code =
            candidate->code != JD_NO_CODE && candidate->method.kind == JITDIS_TIME_JIT;
        if (!most || i < most || (is_jit_code && !has_jit_code)) {
            list_method(hot, candidate);
        } else {
            hot->report.unlisted_count++;
            hot->report.unlisted_samples += candidate->method.samples;
            hot->report.unlisted_weight += candidate->method.weight;
        }
        has_jit_code |= is_jit_code;
    }
    JD_SORT(&hot->arena, hot->listed_names);
}

static bool is_listed_name(void *user, const char *name)
{
    const struct hot *hot = user;
    uint64_t hash = hash_of(name);
    size_t at = JD_LOWER_BOUND(hot->listed_names, hash);
    return at < hot->listed_names.count && hot->listed_names.at[at] == hash;
}

static void keep_if_listed(struct hot *hot, struct jitdis_method *method)
{
    uint32_t code = jd_profile_find(hot->profile, method);
    size_t place = code == JD_NO_CODE ? 0 : hot->places[code];
    if (place && !hot->methods.at[place - 1].method)
        hot->methods.at[place - 1].method = method;
    else
        jitdis_method_destroy(method);
}

/* Trouble with one file does not stop the others. False if memory ran out. */
static bool read_methods(struct hot *hot, const char *path,
                         const struct jitdis_open_options *options)
{
    struct jitdis_source *source;
    struct jitdis_error error;
    enum jitdis_status status = jitdis_source_open(path, options, &error, &source);
    while (status != JITDIS_NO_MEMORY) {
        if (status != JITDIS_OK && options->warn)
            options->warn(options->user, error.message);
        hot->report.unread_count += status != JITDIS_OK && status != JITDIS_NO_CODE;
        struct jitdis_method *method = NULL;
        status = source ? jitdis_source_next(source, &error, &method) : JITDIS_OK;
        if (method)
            keep_if_listed(hot, method);
        else if (status == JITDIS_OK)
            break;
    }
    jitdis_source_close(source);
    return status == JITDIS_OK;
}

static void index_regions(struct hot *hot)
{
    size_t *indexes = jd_arena_zeroed(&hot->arena, hot->regions.count + 1, sizeof *indexes);
    if (hot->arena.failed)
        return;
    size_t end = 0;
    for (size_t i = 0; i < hot->methods.count; i++) {
        end += hot->methods.at[i].region_count;
        hot->methods.at[i].regions = indexes + end;
    }
    for (size_t i = hot->regions.count; i-- > 0;)
        indexes[--hot->methods.at[hot->regions.at[i].method].regions - indexes] = i;
}

static enum jitdis_status find_regions(struct hot *hot, struct jitdis_error *error)
{
    struct jd_decoders decoders = {0};
    struct jd_arena scratch = {0};
    enum jitdis_status status = JITDIS_OK;
    for (size_t i = 0; i < hot->methods.count && status == JITDIS_OK; i++) {
        if (!hot->methods.at[i].method)
            continue;
        struct jd_analysis analysis;
        jd_arena_reset(&scratch);
        status = jd_analyse(hot->methods.at[i].method, &(struct jd_analysis_options){0}, &decoders,
                            &scratch, error, &analysis);
        if (status != JITDIS_OK)
            break;
        struct jd_hot_regions regions = jd_find_hot_regions(&analysis, &scratch);
        for (size_t j = 0; j < regions.all.count; j++) {
            regions.all.at[j].method = i;
            JD_APPEND(&hot->arena, hot->regions, regions.all.at[j]);
        }
        hot->methods.at[i].region_count = regions.all.count;
        hot->arena.failed |= scratch.failed;
    }
    SORT_HOTTEST_FIRST(&hot->arena, hot->regions);
    index_regions(hot);
    jd_arena_deinit(&scratch);
    jd_decoders_deinit(&decoders);
    return status;
}

static enum jitdis_status build(struct hot *hot, const char *const *paths, size_t path_count,
                                struct jitdis_open_options open,
                                const struct jitdis_hot_options *options,
                                struct jitdis_error *error)
{
    split_time(hot);
    collect_candidates(hot, &open, options->only_code);
    rank_methods(hot, options->most_methods);
    hot->report.process_count = count_processes(hot);
    if (hot->arena.failed)
        return jd_no_memory(error);

    /* Inputs are read even if no method is wanted, so that their faults are told. */
    if (options->skip_code)
        hot->listed_names.count = 0;
    open.pattern_count = 0;
    open.selects = is_listed_name;
    open.selector = hot;
    for (size_t i = 0; i < path_count; i++)
        if (!read_methods(hot, paths[i], &open))
            return jd_no_memory(error);
    enum jitdis_status status = find_regions(hot, error);
    return status == JITDIS_OK && hot->arena.failed ? jd_no_memory(error) : status;
}

enum jitdis_status jitdis_hot_create(const char *const *paths, size_t path_count,
                                     const struct jitdis_open_options *open,
                                     const struct jitdis_hot_options *options,
                                     struct jitdis_error *error, struct jitdis_hot **out)
{
    *out = NULL;
    struct jitdis_open_options full_open;
    struct jitdis_hot_options full;
    enum jitdis_status status = JD_TAKE_OPTIONS(&full_open, open, error);
    if (status == JITDIS_OK)
        status = JD_TAKE_OPTIONS(&full, options, error);
    if (status != JITDIS_OK)
        return status;
    const struct jitdis_profile *profile = full_open.profile;
    if (!profile || !profile->is_finished)
        return jd_fail(error, JITDIS_BAD_ARGUMENT, "what is hot needs a finished profile");
    struct hot *hot = calloc(1, sizeof *hot);
    if (!hot)
        return jd_no_memory(error);

    hot->profile = profile;
    status = build(hot, paths, path_count, full_open, &full, error);
    struct jitdis_hot *report = &hot->report;
    report->samples = profile->sample_count;
    report->weight = profile->weight;
    report->unit = profile->unit;
    report->in_code = profile->in_code;
    report->ambiguous = profile->ambiguous;
    report->shares = hot->shares.at;
    report->share_count = hot->shares.count;
    report->methods = hot->methods.at;
    report->method_count = hot->methods.count;
    report->regions = hot->regions.at;
    report->region_count = hot->regions.count;
    if (status == JITDIS_OK)
        *out = report;
    else
        jitdis_hot_destroy(report);
    return status;
}

void jitdis_hot_destroy(struct jitdis_hot *report)
{
    struct hot *hot = (struct hot *)report;
    if (!hot)
        return;
    for (size_t i = 0; i < hot->methods.count; i++)
        jitdis_method_destroy((struct jitdis_method *)hot->methods.at[i].method);
    jd_arena_deinit(&hot->arena);
    free(hot);
}
