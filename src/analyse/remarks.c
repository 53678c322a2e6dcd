/* Putting what the producer said, and what was inferred, at the items that it is about. */
#include "analyse/tracer.h"
#include "base/sort.h"

const struct jd_relocation *jd_pending_relocation(const struct jitdis_method *method,
                                                  uint64_t address, size_t size)
{
    size_t at = JD_LOWER_BOUND(method->relocations, address);
    const struct jd_relocation *relocation =
        at < method->relocations.count ? &method->relocations.at[at] : NULL;
    return relocation && relocation->pending && relocation->address - address < size ? relocation
                                                                                     : NULL;
}

/* A relocation needs a field that holds a reference, and debug information is mostly for calls. */
static int likelihood(const struct jd_facts *facts, enum jd_anchor anchor)
{
    if (anchor == JD_ENDS_IN)
        return facts->flow == JD_FLOW_CALL ? 2 : 1;
    return facts->displacement.size >= 4 || facts->immediate.size >= 4 ? 2 : 1;
}

/* The address of the instruction that a range means; the range's own if no instruction fits. */
static uint64_t place(const struct jd_analysis *analysis, uint64_t address, uint32_t size,
                      enum jd_anchor anchor)
{
    uint64_t best = address;
    int best_likelihood = 0;
    for (uint32_t i = 0; anchor != JD_AT && i < JD_MIN(size, JD_MAX_INSN_SIZE); i++) {
        uint32_t position = jd_position_of(analysis, address + i);
        uint32_t start =
            position == JD_NOWHERE ? position : jd_instruction_holding(analysis, position);
        if (start == JD_NOWHERE ||
            position != (anchor == JD_ENDS_IN ? start + (analysis->marks[start] & JD_MARK_SIZE) - 1
                                              : start))
            continue;
        struct jd_insn insn;
        uint64_t candidate = jd_decode_at(analysis, start, &insn);
        if (likelihood(&insn.facts, anchor) > best_likelihood) {
            best_likelihood = likelihood(&insn.facts, anchor);
            best = candidate;
        }
    }
    return best;
}

/* A label amid the parts means that other flow, with other values, gets to the last. */
static void keep_sound_folds(struct jd_tracer *tracer)
{
    struct jd_analysis *analysis = tracer->analysis;
    size_t kept = 0;
    for (size_t i = 0; i < analysis->folds.count; i++) {
        struct jd_fold fold = analysis->folds.at[i];
        uint32_t first = jd_position_of(analysis, fold.start);
        uint32_t last = first + (uint32_t)(fold.address - fold.start);
        if (analysis->marks[last] & JD_MARK_SIZE && jd_ranked_through(&analysis->labels, first) ==
                                                        jd_ranked_through(&analysis->labels, last))
            analysis->folds.at[kept++] = fold;
    }
    analysis->folds.count = kept;
    JD_SORT(tracer->arena, analysis->folds);
}

void jd_place_remarks(struct jd_tracer *tracer)
{
    struct jd_analysis *analysis = tracer->analysis;
    const struct jitdis_method *method = analysis->method;
    struct jd_arena *arena = tracer->arena;
    keep_sound_folds(tracer);
    for (size_t i = 0; i < analysis->folds.count; i++)
        JD_APPEND(arena, analysis->remarks,
                  (struct jd_remark){analysis->folds.at[i].address, JD_REMARK_FOLD,
                                     .fold = &analysis->folds.at[i]});
    for (size_t i = 0; i < method->entries.count; i++)
        if (method->entries.at[i].name)
            JD_APPEND(arena, analysis->remarks,
                      (struct jd_remark){method->entries.at[i].address, JD_REMARK_ENTRY,
                                         .entry = &method->entries.at[i]});
    for (size_t i = 0; i < method->relocations.count; i++) {
        const struct jd_relocation *relocation = &method->relocations.at[i];
        JD_APPEND(arena, analysis->remarks,
                  (struct jd_remark){
                      place(analysis, relocation->address, relocation->size, relocation->anchor),
                      JD_REMARK_RELOCATION, .relocation = relocation});
    }
    for (size_t i = 0; i < method->notes.count; i++) {
        const struct jd_note *note = &method->notes.at[i];
        JD_APPEND(arena, analysis->remarks,
                  (struct jd_remark){place(analysis, note->address, note->size, note->anchor),
                                     JD_REMARK_NOTE, .note = note});
    }
    JD_SORT(arena, analysis->remarks);
}
