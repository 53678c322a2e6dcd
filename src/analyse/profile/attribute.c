#include "analyse/profile/attribute.h"

#include "base/sort.h"
#include "model/symbols.h"
#include "runtime/runtime.h"

enum {
    /* The clocks differ if this many samples, and one in so many, lie in code that is not there. */
    LEAST_MISFITS = 20,
    SAMPLES_PER_MISFIT = 10,
};

struct process {
    uint64_t pid;             /* 0 holds the code whose input names none */
    struct jd_symbols *stays; /* in place of a name, each symbol has the index of its stay */
};

struct attribution {
    struct jitdis_profile *profile;
    struct jd_arena arena;
    JD_VEC(struct process) processes;       /* sorted */
    JD_VEC(struct jd_keyed_index) threads;  /* the process of each, where a file's name tells it */
    JD_VEC(struct jd_keyed_index) numbered; /* codes, by process and load number */
    bool ids_are_processes;                 /* those that could be either */
};

struct match {
    const struct jd_stay *stay; /* NULL if there is none */
    const struct process *process;
    bool depends_on_time, depends_on_process;
};

static bool index_stays(struct attribution *self)
{
    const struct jitdis_profile *profile = self->profile;
    JD_VEC(struct jd_keyed_index) order = {0};
    for (uint32_t i = 0; i < profile->stays.count; i++)
        JD_APPEND(&self->arena, order,
                  (struct jd_keyed_index){profile->codes.at[profile->stays.at[i].code].pid, i});
    JD_SORT(&self->arena, order);

    struct jd_symbols *table = NULL;
    for (size_t i = 0; i < order.count; i++) {
        const struct jd_keyed_index *entry = &order.at[i];
        if (i == 0 || entry->key != entry[-1].key) {
            table = jd_symbols_create();
            if (!table ||
                !JD_PUSH(&self->arena, self->processes, (struct process){entry->key, table})) {
                jd_symbols_release(table);
                return false;
            }
        }
        const struct jd_stay *stay = &profile->stays.at[entry->index];
        jd_symbols_add(table,
                       (struct jd_symbol){stay->address, stay->from, (const char *)&entry->index,
                                          (uint32_t)stay->size, sizeof entry->index});
    }
    for (size_t i = 0; i < self->processes.count; i++)
        if (!jd_symbols_seal(self->processes.at[i].stays))
            return false;
    return !self->arena.failed;
}

static uint64_t number_key(uint32_t pid, uint64_t load_number)
{
    return (uint64_t)pid << 40 ^ load_number;
}

static void index_names(struct attribution *self)
{
    const struct jitdis_profile *profile = self->profile;
    for (uint32_t i = 0; profile->injected.count && i < profile->codes.count; i++) {
        const struct jd_code *code = &profile->codes.at[i];
        JD_APPEND(&self->arena, self->numbered,
                  (struct jd_keyed_index){number_key(code->pid, code->load_number), i});
    }
    for (size_t i = 0; i < profile->sample_count; i++) {
        const struct jd_sample *sample = &profile->samples[i];
        uint32_t pid = profile->places.at[sample->place].pid;
        if (pid && sample->id_kind && pid != sample->process &&
            (!self->threads.count ||
             self->threads.at[self->threads.count - 1].key != sample->process))
            JD_APPEND(&self->arena, self->threads, (struct jd_keyed_index){sample->process, pid});
    }
    JD_SORT(&self->arena, self->numbered);
    JD_SORT(&self->arena, self->threads);
}

static struct match find_in(const struct attribution *self, const struct process *process,
                            uint64_t address, uint64_t time)
{
    struct jd_found found = jd_symbols_find(process->stays, address, time ? time : UINT64_MAX);
    if (!found.symbol)
        return (struct match){0};
    size_t index = jd_load(found.symbol->name, sizeof(uint32_t), false);
    return (struct match){&self->profile->stays.at[index], process, found.depends_on_time, false};
}

static struct match find_in_process(const struct attribution *self, uint32_t pid,
                                    const struct jd_sample *sample)
{
    size_t at = JD_LOWER_BOUND(self->processes, pid);
    return at < self->processes.count && self->processes.at[at].pid == pid
               ? find_in(self, &self->processes.at[at], sample->address, sample->time)
               : (struct match){0};
}

/* Of several processes, the one that loaded its code last before the sample is the likeliest. */
static struct match find_anywhere(const struct attribution *self, const struct jd_sample *sample)
{
    struct match best = {0};
    bool is_in_several = false;
    for (size_t i = 0; i < self->processes.count; i++) {
        struct match match = find_in(self, &self->processes.at[i], sample->address, sample->time);
        if (!match.stay)
            continue;
        is_in_several |= best.stay && best.process->pid;
        if (!best.stay || sample->time - match.stay->from < sample->time - best.stay->from)
            best = match;
    }
    best.depends_on_process = is_in_several;
    return best;
}

/* 0 if it could be any. The pid in a file's name is the one that a container's dump has too. */
static uint32_t process_of(const struct attribution *self, const struct jd_sample *sample)
{
    const struct jitdis_profile *profile = self->profile;
    if (profile->places.at[sample->place].pid || !sample->id_kind)
        return profile->places.at[sample->place].pid;
    size_t thread = JD_LOWER_BOUND(self->threads, sample->process);
    if (thread < self->threads.count && self->threads.at[thread].key == sample->process)
        return self->threads.at[thread].index;
    size_t known = JD_LOWER_BOUND(profile->pids, sample->process);
    bool is_process = sample->id_kind == JD_ID_PROCESS ||
                      (sample->id_kind == JD_ID_EITHER && self->ids_are_processes) ||
                      (known < profile->pids.count && profile->pids.at[known] == sample->process);
    return is_process ? sample->process : 0;
}

static struct match find(const struct attribution *self, const struct jd_sample *sample)
{
    if (sample->address_kind >= JD_ADDRESS_IN_FILE)
        return (struct match){0};
    uint32_t pid = process_of(self, sample);
    struct match match = pid ? find_in_process(self, pid, sample) : find_anywhere(self, sample);
    if (!match.stay && pid)
        match = find_in_process(self, 0, sample);
    /* Prebuilt code lies in a file, where the offset of other code can equal its address. */
    const struct jd_code *code = match.stay ? &self->profile->codes.at[match.stay->code] : NULL;
    if (code && sample->address_kind == JD_ADDRESS_UNLESS_IN_FILE && code->runtime->is_prebuilt &&
        code->runtime->is_prebuilt(code->name))
        return (struct match){0};
    return match;
}

/* Some runtimes run no code on the thread whose id is the process's. So if that id has samples in
 * the process's code, the ids are taken for those of processes, and else for those of threads. */
static bool are_ids_processes(const struct attribution *self)
{
    for (size_t i = 0; i < self->profile->sample_count; i++) {
        const struct jd_sample *sample = &self->profile->samples[i];
        if (sample->id_kind == JD_ID_EITHER && sample->process &&
            find_in_process(self, sample->process, sample).stay)
            return true;
    }
    return false;
}

static bool is_outside_stay(const struct jd_stay *stay, uint64_t time)
{
    return time && (time < stay->from || (stay->until && time >= stay->until));
}

/* Compiled code that was not loaded yet, or has been written over in part, cannot have run. */
static bool is_misfit(const struct attribution *self, struct match match, uint64_t time)
{
    const struct jd_stay *stay = match.stay;
    return is_outside_stay(stay, time) ||
           find_in(self, match.process, stay->address, time).stay != stay ||
           find_in(self, match.process, stay->address + stay->size - 1, time).stay != stay;
}

static bool do_clocks_differ(const struct attribution *self)
{
    const struct jitdis_profile *profile = self->profile;
    uint64_t first = UINT64_MAX, last = 0, tried = 0, misfits = 0;
    for (size_t i = 0; i < profile->sample_count; i++) {
        const struct jd_sample *sample = &profile->samples[i];
        if (!sample->time)
            continue;
        first = JD_MIN(first, sample->time);
        last = JD_MAX(last, sample->time);
        struct match match = find(self, sample);
        if (match.stay && match.stay->from &&
            profile->codes.at[match.stay->code].kind == JITDIS_TIME_JIT) {
            tried++;
            misfits += is_misfit(self, match, sample->time);
        }
    }
    /* So it is with a clock that is ahead, but also with a process that had warmed up. */
    bool is_all_later = first > profile->last_load && !profile->has_same_clock;
    return last && profile->last_load &&
           (profile->has_other_clock || last < profile->first_load || is_all_later ||
            (misfits >= LEAST_MISFITS && misfits > tried / SAMPLES_PER_MISFIT));
}

static void count_in_code(struct jitdis_profile *profile, struct jd_code *code, uint64_t address,
                          uint64_t weight)
{
    JD_APPEND(&profile->arena, code->counts, (struct jd_sample_count){address, 1, weight});
    code->weight += weight;
    code->samples++;
    profile->in_code++;
}

static bool count_by_number(const struct attribution *self, const struct jd_sample *sample)
{
    struct jitdis_profile *profile = self->profile;
    const struct jd_place *place = &profile->places.at[sample->place];
    uint64_t key = number_key(place->pid, place->load_number);
    size_t at = JD_LOWER_BOUND(self->numbered, key);
    if (at == self->numbered.count || self->numbered.at[at].key != key)
        return false;
    struct jd_code *code = &profile->codes.at[self->numbered.at[at].index];
    if (sample->address < code->size)
        count_in_code(profile, code, code->address + sample->address, sample->weight);
    return sample->address < code->size;
}

static bool count_by_address(const struct attribution *self, const struct jd_sample *sample)
{
    struct jitdis_profile *profile = self->profile;
    struct match match = find(self, sample);
    if (!match.stay) {
        profile->of_other_processes += sample->address_kind == JD_ADDRESS_ABSOLUTE &&
                                       !profile->in_code && find_anywhere(self, sample).stay;
        return false;
    }
    struct jd_code *code = &profile->codes.at[match.stay->code];
    /* A runtime's own code is there before it is logged. */
    bool is_logged_late = (code->kind != JITDIS_TIME_JIT || code->runtime->reports_late) &&
                          sample->time < match.stay->from;
    if (!profile->clocks_differ && !is_logged_late && is_outside_stay(match.stay, sample->time))
        return false;

    bool lacks_time = match.depends_on_time && (!sample->time || !match.stay->from);
    profile->lacks_times |= lacks_time;
    profile->ambiguous +=
        lacks_time || match.depends_on_process || (match.depends_on_time && profile->clocks_differ);
    count_in_code(profile, code, match.stay->home + (sample->address - match.stay->address),
                  sample->weight);
    return true;
}

void jd_attribute_samples(struct jitdis_profile *profile)
{
    struct attribution self = {.profile = profile};
    index_names(&self);
    if (index_stays(&self)) {
        self.ids_are_processes = are_ids_processes(&self);
        profile->clocks_differ = do_clocks_differ(&self);
        for (size_t i = 0; i < profile->sample_count; i++) {
            const struct jd_sample *sample = &profile->samples[i];
            bool is_counted = sample->address_kind == JD_ADDRESS_IN_LOAD
                                  ? count_by_number(&self, sample)
                                  : count_by_address(&self, sample);
            profile->places.at[sample->place].samples += !is_counted;
            profile->places.at[sample->place].weight += is_counted ? 0 : sample->weight;
        }
    } else {
        profile->arena.failed = true;
    }
    for (size_t i = 0; i < self.processes.count; i++)
        jd_symbols_release(self.processes.at[i].stays);
    jd_arena_deinit(&self.arena);
}
