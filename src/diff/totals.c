#include "diff/totals.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/options.h"
#include "model/method.h"

enum {
    USUAL_TOP = 10
};

enum jitdis_status jitdis_tally_create(const struct jitdis_diff_options *options,
                                       struct jitdis_error *error, struct jitdis_tally **out)
{
    *out = NULL;
    struct jitdis_diff_options full;
    enum jitdis_status status = JD_TAKE_OPTIONS(&full, options, error);
    if (status != JITDIS_OK)
        return status;
    struct jitdis_tally *tally = calloc(1, sizeof *tally);
    if (!tally)
        return jd_no_memory(error);
    tally->options = full;
    size_t top = tally->options.top = tally->options.top ? tally->options.top : USUAL_TOP;
    tally->regressions.at = calloc(top, sizeof(struct jd_mover));
    tally->improvements.at = calloc(top, sizeof(struct jd_mover));
    if (!tally->regressions.at || !tally->improvements.at) {
        jitdis_tally_destroy(tally);
        return jd_no_memory(error);
    }
    *out = tally;
    return JITDIS_OK;
}

static void free_movers(struct jd_movers *movers)
{
    for (size_t i = 0; movers->at && i < movers->count; i++)
        free(movers->at[i].title);
    free(movers->at);
}

void jd_forget_times(struct jd_times *times)
{
    jd_arena_deinit(&times->arena);
    *times = (struct jd_times){0};
}

void jitdis_tally_destroy(struct jitdis_tally *tally)
{
    if (!tally)
        return;
    free_movers(&tally->regressions);
    free_movers(&tally->improvements);
    jd_forget_times(&tally->times);
    free(tally);
}

static uint64_t change_of(const uint64_t values[2])
{
    return JD_MAX(values[0], values[1]) - JD_MIN(values[0], values[1]);
}

/* A total order, so that the list does not depend on which came first. */
static bool comes_before(const struct jd_mover *one, const struct jd_mover *other)
{
    if (change_of(one->sizes) != change_of(other->sizes))
        return change_of(one->sizes) > change_of(other->sizes);
    int order = strcmp(one->title, other->title);
    if (order || one->address != other->address)
        return order ? order < 0 : one->address < other->address;
    order = memcmp(one->sizes, other->sizes, sizeof one->sizes);
    return (order ? order : memcmp(one->instructions, other->instructions, sizeof one->sizes)) < 0;
}

/* Takes over the title. */
static void add_mover(struct jd_movers *movers, size_t top, struct jd_mover mover)
{
    if (movers->count == top && !comes_before(&mover, &movers->at[top - 1])) {
        free(mover.title);
        return;
    }
    if (movers->count == top)
        free(movers->at[--movers->count].title);
    size_t at = movers->count++;
    for (; at > 0 && comes_before(&mover, &movers->at[at - 1]); at--)
        movers->at[at] = movers->at[at - 1];
    movers->at[at] = mover;
}

static void add_change(struct jd_change *change, const uint64_t values[2])
{
    *(values[1] > values[0] ? &change->gained : &change->lost) += change_of(values);
}

enum jitdis_status jitdis_tally_add(struct jitdis_tally *tally,
                                    const struct jitdis_comparison *comparison,
                                    struct jitdis_error *error)
{
    const uint64_t *sizes = comparison->sizes, *instructions = comparison->instructions;
    enum jitdis_verdict verdict = comparison->verdict;
    tally->counts[verdict]++;
    tally->sizes[0] += sizes[0];
    tally->sizes[1] += sizes[1];
    for (size_t reason = 0; verdict == JITDIS_UNPROVEN && reason < JITDIS_REASON_ENCODING; reason++)
        tally->unproven_counts[reason] += comparison->reasons >> reason & 1;
    if (verdict < JITDIS_DIFFERENT)
        return JITDIS_OK;

    bool is_pair = verdict == JITDIS_DIFFERENT;
    add_change(is_pair ? &tally->bytes : &tally->unpaired_bytes, sizes);
    add_change(is_pair ? &tally->instructions : &tally->unpaired_instructions, instructions);
    if (!is_pair || sizes[0] == sizes[1])
        return JITDIS_OK;
    const struct jitdis_method *method = comparison->methods[JITDIS_NEW];
    struct jd_mover mover = {NULL,
                             jitdis_method_address(method),
                             {sizes[0], sizes[1]},
                             {instructions[0], instructions[1]}};
    if (asprintf(&mover.title, "%s%s%s%s", method->name, method->signature ? method->signature : "",
                 method->tier ? "  " : "", method->tier ? method->tier : "") < 0)
        return jd_no_memory(error);
    add_mover(sizes[1] > sizes[0] ? &tally->regressions : &tally->improvements, tally->options.top,
              mover);
    return JITDIS_OK;
}

static void move_count(uint64_t *to, uint64_t *from)
{
    *to += *from;
    *from = 0;
}

static void move_change(struct jd_change *to, struct jd_change *from)
{
    move_count(&to->gained, &from->gained);
    move_count(&to->lost, &from->lost);
}

static void move_movers(struct jd_movers *to, struct jd_movers *from, size_t top)
{
    for (size_t i = 0; i < from->count; i++)
        add_mover(to, top, from->at[i]);
    from->count = 0;
}

void jitdis_tally_merge(struct jitdis_tally *tally, struct jitdis_tally *other)
{
    for (size_t i = 0; i < JD_VERDICT_COUNT; i++)
        move_count(&tally->counts[i], &other->counts[i]);
    for (size_t i = 0; i < JD_REASON_COUNT; i++)
        move_count(&tally->unproven_counts[i], &other->unproven_counts[i]);
    for (size_t side = 0; side < 2; side++)
        move_count(&tally->sizes[side], &other->sizes[side]);
    move_change(&tally->bytes, &other->bytes);
    move_change(&tally->instructions, &other->instructions);
    move_change(&tally->unpaired_bytes, &other->unpaired_bytes);
    move_change(&tally->unpaired_instructions, &other->unpaired_instructions);
    move_movers(&tally->regressions, &other->regressions, tally->options.top);
    move_movers(&tally->improvements, &other->improvements, tally->options.top);
}

uint64_t jitdis_tally_count(const struct jitdis_tally *tally, enum jitdis_verdict verdict)
{
    return (size_t)verdict < JD_VERDICT_COUNT ? tally->counts[verdict] : 0;
}
