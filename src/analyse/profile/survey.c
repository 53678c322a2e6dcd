#include "analyse/profile/survey.h"

#include "base/sort.h"

enum {
    MOST_PROBES = 1 << 15,
    /* The clocks differ if this many samples, and one in so many, lie in code that is not there. */
    LEAST_MISFITS = 20,
    SAMPLES_PER_MISFIT = 10,
};

/* One of the samples that stand for all. */
struct probe {
    uint64_t time;
    const struct jd_spot *spot;
    uint32_t thread;
};

struct survey {
    struct jitdis_profile *profile;
    const struct jd_locator *locator;
    struct jd_arena *arena;
    struct jd_surveyed_thread *threads;
    bool *has_named_pid; /* by thread */
    jd_index named_pids; /* by a thread's id, the pid in the name of a file that it ran in */
    JD_VEC(struct probe) probes;
    uint64_t stride, until_probe;
};

static void look_at(void *user, const struct jd_sample *samples, size_t count)
{
    struct survey *self = user;
    const struct jitdis_profile *profile = self->profile;
    for (size_t i = 0; i < count; i++) {
        const struct jd_sample *sample = &samples[i];
        struct jd_surveyed_thread *thread = &self->threads[sample->thread];
        if (!thread->first_time || (sample->time && sample->time < thread->first_time))
            thread->first_time = sample->time;
        thread->last_time = JD_MAX(thread->last_time, sample->time);

        bool is_probe = self->until_probe-- == 0;
        if (!is_probe && self->has_named_pid[sample->thread])
            continue;
        const struct jd_spot *spot =
            jd_spot_at(profile, jd_numbers_in(&profile->chains, sample->chain).at[0]);
        uint32_t pid = profile->places.at[spot->place].pid;
        if (pid && !self->has_named_pid[sample->thread]) {
            self->has_named_pid[sample->thread] = true;
            JD_APPEND(self->arena, self->named_pids,
                      (struct jd_keyed_index){jd_thread_at(profile, sample->thread)->id, pid});
        }
        if (is_probe) {
            self->until_probe = self->stride;
            JD_APPEND(self->arena, self->probes,
                      (struct probe){sample->time, spot, sample->thread});
        }
    }
}

/* Some runtimes run no code on the thread whose id is the process's. So if that id has samples in
 * the process's code, the ids are taken for those of processes, and else for those of threads. */
static bool are_ids_processes(const struct survey *self)
{
    for (size_t i = 0; i < self->probes.count; i++) {
        const struct probe *probe = &self->probes.at[i];
        const struct jd_thread *thread = jd_thread_at(self->profile, probe->thread);
        if (thread->id_kind != JD_ID_EITHER || !thread->id)
            continue;
        struct jd_owner owner = {thread->id,
                                 jd_look_up(&self->profile->dump_pids, thread->id, thread->id)};
        struct jd_match match = jd_locate(self->locator, probe->spot, owner, probe->time);
        if (match.stay && match.process->pid)
            return true;
    }
    return false;
}

/* A file's name has either pid, according to whether perf could still look into the container. */
static struct jd_owner owner_of(const struct survey *self, const struct jd_thread *thread,
                                bool ids_are_processes)
{
    const struct jitdis_profile *profile = self->profile;
    if (!thread->id_kind)
        return (struct jd_owner){0};
    uint32_t named = jd_look_up(&self->named_pids, thread->id, 0);
    bool is_process = thread->id_kind == JD_ID_PROCESS ||
                      (thread->id_kind == JD_ID_EITHER && ids_are_processes) ||
                      jd_has_code_of(profile, thread->id);
    uint32_t pid = is_process && (!named || thread->id_kind == JD_ID_PROCESS)
                       ? thread->id
                       : jd_look_up(&profile->thread_pids, thread->id, named);
    return (struct jd_owner){pid, jd_look_up(&profile->dump_pids, pid, named ? named : pid)};
}

/* Without the mapping of its dump, a container's process has samples and no code, and its dump has
 * code and no samples. They are one if most of its samples in generated code fall in that code. */
static void match_containers(struct survey *self)
{
    const struct jitdis_profile *profile = self->profile;
    if (profile->last_load && profile->first_time > profile->last_load)
        return; /* a later run may have the same addresses */
    jd_index sampled = {0}, votes = {0}, found = {0};
    for (size_t i = 0; i < profile->threads.keys.count; i++)
        JD_APPEND(self->arena, sampled,
                  (struct jd_keyed_index){self->threads[i].owner.code_pid, true});
    JD_SORT(self->arena, sampled);
    for (size_t i = 0; i < self->probes.count; i++) {
        const struct probe *probe = &self->probes.at[i];
        struct jd_owner owner = self->threads[probe->thread].owner;
        const struct jd_place *place = &profile->places.at[probe->spot->place];
        if (!owner.code_pid || jd_has_code_of(profile, owner.code_pid) || !place->is_generated)
            continue;
        struct jd_match match = jd_locate_anywhere(self->locator, probe->spot, probe->time);
        bool fits = match.stay && !jd_look_up(&sampled, match.process->pid, false) &&
                    profile->last_time >= match.stay->from;
        JD_APPEND(self->arena, votes,
                  (struct jd_keyed_index){(uint64_t)owner.code_pid << 32 |
                                          (fits ? match.process->pid : 0)});
    }
    JD_SORT(self->arena, votes);
    for (size_t first = 0, end; first < votes.count && !self->arena->failed; first = end) {
        uint64_t pid = votes.at[first].key >> 32;
        for (end = first; end < votes.count && votes.at[end].key >> 32 == pid;)
            end++;
        /* A majority has the middle vote. */
        uint64_t middle = votes.at[first + (end - first) / 2].key;
        size_t count = JD_LOWER_BOUND(votes, middle + 1) - JD_LOWER_BOUND(votes, middle);
        if ((uint32_t)middle && 2 * count > end - first)
            JD_APPEND(self->arena, found, (struct jd_keyed_index){pid, (uint32_t)middle});
    }
    for (size_t i = 0; i < profile->threads.keys.count; i++) {
        struct jd_owner *owner = &self->threads[i].owner;
        owner->code_pid = jd_look_up(&found, owner->code_pid, owner->code_pid);
    }
}

static bool do_clocks_differ(const struct survey *self)
{
    const struct jitdis_profile *profile = self->profile;
    uint64_t tried = 0, misfits = 0;
    for (size_t i = 0; i < self->probes.count; i++) {
        const struct probe *probe = &self->probes.at[i];
        struct jd_match match =
            jd_locate(self->locator, probe->spot, self->threads[probe->thread].owner, probe->time);
        if (probe->time && match.stay && match.stay->from &&
            profile->codes.at[match.stay->code].kind == JITDIS_TIME_JIT) {
            tried++;
            misfits += jd_is_misfit(self->locator, match, probe->time);
        }
    }
    /* So it is with a clock that is ahead, but also with a process that had warmed up. */
    bool is_all_later = profile->first_time > profile->last_load && !profile->has_same_clock;
    return profile->last_time && profile->last_load &&
           (profile->has_other_clock || profile->last_time < profile->first_load || is_all_later ||
            (!profile->recordings.count && misfits >= LEAST_MISFITS &&
             misfits > tried / SAMPLES_PER_MISFIT));
}

struct jd_surveyed_thread *jd_survey_samples(struct jitdis_profile *profile,
                                             const struct jd_locator *locator)
{
    size_t count = profile->threads.keys.count;
    struct survey self = {profile, locator, locator->arena,
                          .stride = profile->sample_count / MOST_PROBES};
    self.threads = jd_arena_zeroed(self.arena, count + 1, sizeof *self.threads);
    self.has_named_pid = jd_arena_zeroed(self.arena, count + 1, sizeof *self.has_named_pid);
    if (self.arena->failed)
        return NULL;
    jd_replay_samples(&profile->log, look_at, &self);
    JD_SORT(self.arena, self.named_pids);

    bool ids_are_processes = are_ids_processes(&self);
    for (size_t i = 0; i < count; i++)
        self.threads[i].owner = owner_of(&self, jd_thread_at(profile, i), ids_are_processes);
    match_containers(&self);
    profile->clocks_differ = do_clocks_differ(&self);
    return self.arena->failed ? NULL : self.threads;
}
