#include "analyse/profile/attribute.h"

#include <fnmatch.h>
#include <stdlib.h>

#include "analyse/profile/settling.h"
#include "analyse/profile/survey.h"
#include "analyse/profile/time_kinds.h"

enum {
    KEPT_NAME_SIZE = 15 /* Linux cuts a thread's name to this */
};

struct thread {
    struct jd_owner owner;
    enum jd_thread_kind kind;
    uint32_t context; /* the same for threads with the same owner and kind; never 0 */
    uint32_t sampled; /* its index in the profile's `sampled_threads` */
    uint32_t process; /* its number for jd_watch_sample */
    bool is_selected;
};

/* What a spot or a chain led to when it last came. Most samples find their answer here. */
struct outcome {
    uint64_t from, until; /* the times for which it holds */
    uint64_t loaded;      /* when the code came, if its clock is the samples' */
    uint32_t context;
    uint32_t site, stack; /* a chain has the site of its first spot */
    uint32_t native_hit;  /* of a chain: its index in the profile's, plus 1; or 0 */
    bool lacks_time, is_ambiguous, is_of_other_process, is_unplaced;
};

struct attribution {
    struct jitdis_profile *profile;
    const struct jitdis_open_options *options;
    struct jd_arena arena;
    struct jd_locator locator;
    struct jd_settling settling;
    struct thread *threads;
    struct outcome *spots, *chains;
    struct jd_numbering site_keys, share_keys, hit_keys;
    JD_VEC(uint32_t) stack;
    uint64_t slice_size, first_weight;
};

static uint32_t number_share(struct attribution *self, struct jitdis_hot_share share)
{
    struct jitdis_profile *profile = self->profile;
    const uint32_t key[] = {
        share.kind, jd_number(&profile->names, &profile->arena, share.name, strlen(share.name))};
    uint32_t number = jd_number(&self->share_keys, &self->arena, key, sizeof key);
    if (number == profile->shares.count) {
        share.timeline =
            jd_arena_zeroed(&profile->arena, JITDIS_TIMELINE_SLICES, sizeof *share.timeline);
        JD_APPEND(&profile->arena, profile->shares, share);
    }
    return number;
}

static uint32_t number_code_site(struct attribution *self, uint32_t index, uint64_t address)
{
    struct jitdis_profile *profile = self->profile;
    const uint64_t key[] = {index, address};
    uint32_t number = jd_number(&self->site_keys, &self->arena, key, sizeof key);
    if (number == profile->sites.count) {
        struct jd_code *code = &profile->codes.at[index];
        uint32_t share =
            number_share(self, (struct jitdis_hot_share){.kind = code->kind, .name = code->share});
        JD_APPEND(&profile->arena, profile->sites, (struct jd_site){address, index, 0, share});
        JD_APPEND(&profile->arena, code->sites, number);
    }
    return number;
}

static uint32_t number_place_site(struct attribution *self, uint32_t place,
                                  enum jd_thread_kind kind)
{
    struct jitdis_profile *profile = self->profile;
    const uint32_t key[] = {place, kind};
    uint32_t number = jd_number(&self->site_keys, &self->arena, key, sizeof key);
    if (number == profile->sites.count) {
        uint32_t share = number_share(self, jd_share_of_place(&profile->places.at[place], kind));
        JD_APPEND(&profile->arena, profile->sites,
                  (struct jd_site){0, JD_NO_CODE, place, share, kind != JD_THREAD_OF_PROGRAM});
    }
    return number;
}

static bool can_have_run(const struct jitdis_profile *profile, const struct jd_stay *stay,
                         uint64_t time)
{
    const struct jd_code *code = &profile->codes.at[stay->code];
    /* A runtime's own code is there before it is logged. */
    bool is_logged_late =
        (code->kind != JITDIS_TIME_JIT || code->runtime->reports_late) && time < stay->from;
    return profile->clocks_differ || is_logged_late || !jd_is_outside_stay(stay, time);
}

static struct outcome follow_spot(struct attribution *self, const struct jd_spot *spot,
                                  const struct thread *thread, uint64_t time)
{
    const struct jitdis_profile *profile = self->profile;
    struct outcome outcome = {time, time ? UINT64_MAX : 1, .context = thread->context};
    uint32_t loaded = jd_locate_load(&self->locator, spot, thread->owner);
    if (loaded != JD_NO_CODE) {
        outcome.site =
            number_code_site(self, loaded, profile->codes.at[loaded].address + spot->address);
        return outcome;
    }

    struct jd_match match = jd_locate(&self->locator, spot, thread->owner, time);
    const struct jd_stay *stay = match.stay;
    if (match.depends_on_time || match.depends_on_process || match.depends_on_mapping ||
        (stay && (time < stay->from || stay->until)))
        outcome.until = JD_MIN(outcome.until, jd_next_change(&self->locator, time));
    if (!stay || !can_have_run(profile, stay, time)) {
        outcome.site = number_place_site(self, spot->place, thread->kind);
        outcome.is_of_other_process =
            !stay && !profile->in_code && jd_locate_anywhere(&self->locator, spot, time).stay;
        outcome.is_unplaced =
            match.is_unplaced && profile->places.at[spot->place].is_generated &&
            (!thread->owner.code_pid || jd_has_code_of(profile, thread->owner.code_pid));
        return outcome;
    }
    outcome.site = number_code_site(self, stay->code, stay->home + (match.address - stay->address));
    outcome.loaded = profile->clocks_differ ? 0 : stay->from;
    outcome.lacks_time = match.depends_on_time && (!time || !stay->from);
    outcome.is_ambiguous = outcome.lacks_time || match.depends_on_process ||
                           (match.depends_on_time && profile->clocks_differ);
    return outcome;
}

static bool holds(const struct outcome *outcome, const struct thread *thread, uint64_t time)
{
    return outcome->context == thread->context && time >= outcome->from && time < outcome->until;
}

/* Returns the index plus 1, or 0 if the site is no native function whose file may be known. */
static uint32_t number_native_hit(struct attribution *self, uint32_t site, uint32_t spot,
                                  uint32_t pid)
{
    struct jitdis_profile *profile = self->profile;
    const struct jd_place *place = &profile->places.at[jd_spot_at(profile, spot)->place];
    if (profile->arena.failed || !profile->mappings.count ||
        profile->sites.at[site].code != JD_NO_CODE || place->is_generated || !*place->symbol ||
        *place->file != '/')
        return 0;
    const uint32_t key[] = {site, spot, pid};
    uint32_t number = jd_number(&self->hit_keys, &self->arena, key, sizeof key);
    if (number == profile->native_hits.count)
        JD_APPEND(&profile->arena, profile->native_hits, (struct jd_native_hit){site, spot, pid});
    return number < profile->native_hits.count ? number + 1 : 0;
}

static struct outcome follow_chain(struct attribution *self, const struct jd_sample *sample)
{
    struct jitdis_profile *profile = self->profile;
    const struct thread *thread = &self->threads[sample->thread];
    struct jd_numbers chain = jd_numbers_in(&profile->chains, sample->chain);
    struct outcome outcome = {0};
    self->stack.count = 0;
    for (size_t i = 0; i < chain.count; i++) {
        struct outcome *known = &self->spots[chain.at[i]];
        if (!holds(known, thread, sample->time))
            *known = follow_spot(self, jd_spot_at(profile, chain.at[i]), thread, sample->time);
        if (i == 0)
            outcome = *known;
        outcome.from = JD_MAX(outcome.from, known->from);
        outcome.until = JD_MIN(outcome.until, known->until);
        JD_APPEND(&self->arena, self->stack, known->site);
    }
    profile->arena.failed |= self->arena.failed;
    if (chain.count)
        outcome.native_hit = number_native_hit(self, outcome.site, chain.at[0], thread->owner.pid);
    outcome.stack = jd_number(&profile->stacks, &profile->arena, self->stack.at,
                              self->stack.count * sizeof *self->stack.at);
    if (outcome.stack == profile->stack_heats.count)
        JD_APPEND(&profile->arena, profile->stack_heats, (struct jd_heat){0});
    return outcome;
}

static void count_sample(struct attribution *self, const struct jd_sample *sample,
                         const struct outcome *outcome)
{
    struct jitdis_profile *profile = self->profile;
    const struct thread *thread = &self->threads[sample->thread];
    struct jd_site *site = &profile->sites.at[outcome->site];
    struct jitdis_hot_share *share = &profile->shares.at[site->share];
    if (site->code != JD_NO_CODE && share->kind == JITDIS_TIME_JIT)
        jd_watch_sample(&self->settling, thread->process, site->code, outcome->loaded, sample);

    uint64_t elapsed = sample->time ? sample->time - profile->first_time : 0;
    if (elapsed < self->options->from || (self->options->to && elapsed >= self->options->to))
        return;
    struct jd_heat heat = {sample->weight, 1};
    if (!profile->heat.count)
        self->first_weight = sample->weight;
    profile->weights_vary |= sample->weight != self->first_weight;
    jd_add_heat(&profile->heat, heat);
    jd_add_heat(&site->heat, heat);
    if (outcome->native_hit)
        jd_add_heat(&profile->native_hits.at[outcome->native_hit - 1].heat, heat);
    jd_add_heat(&profile->stack_heats.at[outcome->stack], heat);
    jd_add_heat(&profile->sampled_threads.at[thread->sampled].heat, heat);
    uint64_t **timeline =
        site->code == JD_NO_CODE ? &site->timeline : &profile->codes.at[site->code].timeline;
    if (!*timeline)
        *timeline = jd_arena_zeroed(&profile->arena, JITDIS_TIMELINE_SLICES, sizeof **timeline);
    size_t slice = elapsed / self->slice_size;
    share->timeline[slice] += sample->weight;
    if (*timeline)
        (*timeline)[slice] += sample->weight;
    profile->in_code += site->code != JD_NO_CODE;
    profile->ambiguous += outcome->is_ambiguous;
    profile->lacks_times |= outcome->lacks_time;
    profile->of_other_processes += outcome->is_of_other_process;
    profile->unplaced += outcome->is_unplaced;
}

static void count_samples(void *user, const struct jd_sample *samples, size_t count)
{
    struct attribution *self = user;
    for (size_t i = 0; i < count; i++) {
        const struct jd_sample *sample = &samples[i];
        const struct thread *thread = &self->threads[sample->thread];
        struct outcome *outcome = &self->chains[sample->chain];
        if (!thread->is_selected)
            continue;
        if (!holds(outcome, thread, sample->time))
            *outcome = follow_chain(self, sample);
        if (self->profile->arena.failed)
            return;
        count_sample(self, sample, outcome);
    }
}

static bool is_thread_called(const char *pattern, const char *name, uint32_t tid)
{
    char *end;
    if (jd_is_digit(*pattern) && strtoull(pattern, &end, 10) == tid && !*end)
        return true;
    bool is_number = !pattern[strspn(pattern, "0123456789")];
    bool is_cut_off = strlen(name) == KEPT_NAME_SIZE && strncmp(pattern, name, KEPT_NAME_SIZE) == 0;
    return !is_number && (strstr(name, pattern) || fnmatch(pattern, name, 0) == 0 || is_cut_off);
}

static bool is_selected(const struct attribution *self, const struct thread *thread)
{
    const struct jitdis_open_options *options = self->options;
    const struct jd_sampled_thread *named = &self->profile->sampled_threads.at[thread->sampled];
    bool has_name = !options->thread_count, has_process = !options->process_count;
    for (size_t i = 0; i < options->thread_count; i++)
        has_name |= is_thread_called(options->threads[i], named->name, named->tid);
    for (size_t i = 0; i < options->process_count; i++)
        has_process |=
            options->processes[i] == (thread->owner.pid ? thread->owner.pid : named->tid) ||
            options->processes[i] == thread->owner.code_pid;
    return has_name && has_process;
}

/* A new thread has its parent's name at first, so it goes by its last. */
static void describe_threads(struct attribution *self, const struct jd_surveyed_thread *surveyed)
{
    struct jitdis_profile *profile = self->profile;
    struct jd_numbering ids = {0}, contexts = {0};
    for (size_t i = 0; i < profile->threads.keys.count; i++) {
        const struct jd_thread *given = jd_thread_at(profile, i);
        struct thread *thread = &self->threads[i];
        thread->owner = surveyed[i].owner;
        thread->kind = jd_kind_of_thread(given->name);
        const uint32_t context[] = {thread->owner.pid, thread->owner.code_pid, thread->kind};
        thread->context = jd_number(&contexts, &self->arena, context, sizeof context) + 1;
        thread->process = jd_watch_process(&self->settling, thread->owner.pid,
                                           surveyed[i].first_time, surveyed[i].last_time);
        /* An id that may be a process's does not tell its threads apart; their names do. */
        bool is_own_id = given->id_kind == JD_ID_PROCESS || given->id_kind == JD_ID_THREAD;
        thread->sampled = jd_number(&ids, &self->arena, given,
                                    is_own_id ? offsetof(struct jd_thread, name) : sizeof *given);
        struct jd_sampled_thread *sampled =
            JD_ITEM_FOR(&profile->arena, profile->sampled_threads, thread->sampled,
                        (struct jd_sampled_thread){0});
        if (!sampled)
            return;
        *sampled =
            (struct jd_sampled_thread){given->name, given->tid, jd_work_of_thread(thread->kind)};
    }
    for (size_t i = 0; i < profile->threads.keys.count; i++)
        self->threads[i].is_selected = is_selected(self, &self->threads[i]);
}

static void sum_up_sites(struct jitdis_profile *profile)
{
    for (size_t i = 0; i < profile->sites.count; i++) {
        const struct jd_site *site = &profile->sites.at[i];
        profile->shares.at[site->share].weight += site->heat.weight;
        profile->shares.at[site->share].samples += site->heat.count;
        if (site->code != JD_NO_CODE)
            jd_add_heat(&profile->codes.at[site->code].heat, site->heat);
    }
}

/* False if memory ran out. */
static bool attribute(struct attribution *self)
{
    struct jitdis_profile *profile = self->profile;
    if (!jd_locator_init(&self->locator, profile, &self->arena))
        return false;
    const struct jd_surveyed_thread *surveyed = jd_survey_samples(profile, &self->locator);
    self->threads =
        jd_arena_zeroed(&self->arena, profile->threads.keys.count + 1, sizeof *self->threads);
    self->spots = jd_arena_zeroed(&self->arena, profile->spots.keys.count + 1, sizeof *self->spots);
    self->chains =
        jd_arena_zeroed(&self->arena, profile->chains.keys.count + 1, sizeof *self->chains);
    if (self->arena.failed)
        return false;
    describe_threads(self, surveyed);
    if (self->arena.failed || profile->arena.failed)
        return false;
    jd_replay_samples(&profile->log, count_samples, self);
    if (self->arena.failed || profile->arena.failed)
        return false;
    sum_up_sites(profile);
    jd_find_settling(&self->settling);
    return !self->arena.failed;
}

void jd_attribute_samples(struct jitdis_profile *profile, const struct jitdis_open_options *options)
{
    struct attribution self = {
        profile, options, .settling = {profile, &self.arena},
        .slice_size = (profile->last_time - profile->first_time) / JITDIS_TIMELINE_SLICES + 1};
    profile->selected_from = options->from;
    if (!attribute(&self))
        profile->arena.failed = true;
    jd_locator_deinit(&self.locator);
    jd_arena_deinit(&self.arena);
}
