#include "analyse/profile/settling.h"

#include "base/sort.h"

enum {
    SLICES = 256,
    LEAST_SAMPLES = 50,
    WEIGHT_PER_LATE_WEIGHT = 20,
};

struct jd_watched_process {
    uint64_t start, end;
    uint32_t pid;
    struct jd_heat heat;
    uint64_t *weights; /* by slice of its time; later, from each slice on */
    uint64_t late_weight, settled;
    bool is_decided;
};

struct jd_watched_code {
    uint64_t came; /* when it was loaded or first ran, whichever is earlier */
    uint64_t weight;
    uint32_t process;
};

uint32_t jd_watch_process(struct jd_settling *settling, uint32_t pid, uint64_t first_time,
                          uint64_t last_time)
{
    uint32_t number = jd_number(&settling->pids, settling->arena, &pid, sizeof pid);
    struct jd_watched_process *process =
        JD_ITEM_FOR(settling->arena, settling->processes, number,
                    (struct jd_watched_process){UINT64_MAX, 0, pid});
    if (process && first_time) {
        process->start = JD_MIN(process->start, first_time);
        process->end = JD_MAX(process->end, last_time);
    }
    return number;
}

static size_t slice_of(const struct jd_watched_process *process, uint64_t time)
{
    return (time - process->start) / ((process->end - process->start) / SLICES + 1);
}

void jd_watch_sample(struct jd_settling *settling, uint32_t process, uint32_t code, uint64_t loaded,
                     const struct jd_sample *sample)
{
    struct jd_watched_process *watched = &settling->processes.at[process];
    if (!settling->codes)
        settling->codes = jd_arena_zeroed(settling->arena, settling->profile->codes.count,
                                          sizeof *settling->codes);
    if (!watched->weights)
        watched->weights = jd_arena_zeroed(settling->arena, SLICES, sizeof *watched->weights);
    if (!settling->codes || !watched->weights || !sample->time)
        return;
    watched->weights[slice_of(watched, sample->time)] += sample->weight;
    jd_add_heat(&watched->heat, (struct jd_heat){sample->weight, 1});

    struct jd_watched_code *own = &settling->codes[code];
    if (!own->came) {
        uint64_t came = loaded ? JD_MIN(loaded, sample->time) : sample->time;
        *own = (struct jd_watched_code){JD_MAX(came, watched->start), 0, process};
    }
    own->weight += own->process == process ? sample->weight : 0;
}

void jd_find_settling(struct jd_settling *settling)
{
    struct jitdis_profile *profile = settling->profile;
    if (!settling->codes || settling->arena->failed)
        return;
    for (size_t i = 0; i < settling->processes.count; i++) {
        struct jd_watched_process *process = &settling->processes.at[i];
        for (size_t slice = SLICES - 1; process->weights && slice > 0; slice--)
            process->weights[slice - 1] += process->weights[slice];
    }
    for (size_t i = 0; i < profile->codes.count; i++)
        settling->processes.at[settling->codes[i].process].late_weight += settling->codes[i].weight;

    jd_sort(settling->arena, settling->codes, profile->codes.count, sizeof *settling->codes);
    for (size_t i = 0; i < profile->codes.count; i++) {
        const struct jd_watched_code *code = &settling->codes[i];
        struct jd_watched_process *process = &settling->processes.at[code->process];
        if (!code->came || process->is_decided)
            continue;
        process->late_weight -= code->weight;
        process->settled = code->came;
        process->is_decided =
            process->late_weight <=
            process->weights[slice_of(process, code->came)] / WEIGHT_PER_LATE_WEIGHT;
    }

    for (size_t i = 0; i < settling->processes.count; i++) {
        const struct jd_watched_process *process = &settling->processes.at[i];
        uint64_t zero = profile->first_time;
        if (process->is_decided && process->heat.count >= LEAST_SAMPLES)
            JD_APPEND(&profile->arena, profile->processes,
                      (struct jitdis_hot_process){
                          process->heat.weight, process->heat.count, process->start - zero,
                          process->end - zero, process->settled - zero, process->pid,
                          slice_of(process, process->settled) < SLICES * 3 / 4});
    }
}
