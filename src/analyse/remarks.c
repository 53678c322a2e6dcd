#include "analyse/remarks.h"

#include "analyse/code_view.h"
#include "analyse/vm_tables.h"
#include "base/sort.h"
#include "runtime/roles.h"

/* Where the instructions start that start in a range, or else end in it. Returns how many. */
static size_t find_candidates(const struct jd_analysis *analysis, uint64_t address, uint32_t size,
                              enum jd_anchor anchor, uint32_t starts[JD_MAX_INSN_SIZE])
{
    size_t count = 0;
    for (uint32_t i = 0; anchor != JD_AT && i < JD_MIN(size, JD_MAX_INSN_SIZE); i++) {
        uint32_t position = jd_position_of(analysis, address + i);
        if (position == JD_NOWHERE)
            break;
        uint32_t start =
            anchor == JD_STARTS_IN ? position : jd_instruction_holding(analysis, position);
        uint32_t length = start == JD_NOWHERE ? 0 : analysis->marks[start] & JD_MARK_SIZE;
        if (length && (anchor == JD_STARTS_IN || position == start + length - 1))
            starts[count++] = start;
    }
    return count;
}

/* Where the input gives only a range, picks the instruction in it that a relocation fits: a poll,
 * or one with a field wide enough for a reference. */
static uint64_t place_relocation(const struct jd_analysis *analysis,
                                 const struct jd_relocation *relocation)
{
    uint32_t starts[JD_MAX_INSN_SIZE];
    size_t count = find_candidates(analysis, relocation->address, relocation->size,
                                   relocation->anchor, starts);
    bool is_first = count > 1 && relocation->traits & JD_RELOCATION_IS_FILLER;
    for (size_t i = 0; count > 1 && !is_first && i < count; i++) {
        struct jd_insn insn;
        uint64_t address = jd_decode_at(analysis, starts[i], &insn);
        if (relocation->traits & JD_RELOCATION_IS_POLL
                ? analysis->method->runtime->roles->is_poll(analysis->decoders[0], &insn)
                : insn.facts.displacement.size >= 4 || insn.facts.immediate.size >= 4)
            return address;
    }
    return count ? jd_address_of(analysis, starts[0]) : relocation->address;
}

/* How sure it is that the runtime may stop the thread at the instruction that starts at `position`.
 */
static int trap_likelihood(const struct jd_analysis *analysis, uint32_t position)
{
    const struct jitdis_method *method = analysis->method;
    if (position >= analysis->size || !(analysis->marks[position] & JD_MARK_SIZE))
        return 0;
    struct jd_insn insn;
    uint64_t address = jd_decode_at(analysis, position, &insn);
    for (size_t i = JD_LOWER_BOUND(method->relocations, address - JD_MIN(address, 3));
         i < method->relocations.count && method->relocations.at[i].address <= address; i++)
        if (method->relocations.at[i].traits & JD_RELOCATION_IS_POLL &&
            place_relocation(analysis, &method->relocations.at[i]) == address)
            return 3;
    return method->runtime->roles->may_trap(analysis->decoders[0], &insn);
}

/* Debug information is keyed to an address: where a call returns to, or where an instruction starts
 * that may trap, such as a poll. A log prints both with the instruction that ends there. */
static uint64_t place_note(const struct jd_analysis *analysis, const struct jd_note *note)
{
    uint32_t starts[JD_MAX_INSN_SIZE];
    size_t count = find_candidates(analysis, note->address, note->size, note->anchor, starts);
    if (!count)
        return note->address;
    uint32_t best = starts[0];
    bool has_map =
        note->kind == JD_NOTE_STACK_MAP && jd_roles_of(analysis->method->runtime)->may_trap;
    int best_likelihood = 0;
    for (size_t i = 0; note->anchor == JD_ENDS_IN && (count > 1 || has_map) && i < count; i++) {
        struct jd_insn insn;
        uint64_t address = jd_decode_at(analysis, starts[i], &insn);
        if (insn.facts.flow == JD_FLOW_CALL)
            return address;
        uint32_t next = starts[i] + insn.facts.size;
        int likelihood = has_map ? trap_likelihood(analysis, next) : 0;
        if (likelihood > best_likelihood && (likelihood > 1 || jd_falls_through(&insn.facts))) {
            best_likelihood = likelihood;
            best = next;
        }
    }
    return jd_address_of(analysis, best);
}

/* Drops each fold that has a label between its instructions, since another path may bring another
 * value there. */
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
    bool is_shown = !tracer->options->no_notes;
    keep_sound_folds(tracer);
    JD_RESERVE(arena, analysis->remarks,
               method->relocations.count +
                   (is_shown ? analysis->folds.count + method->notes.count : 0));
    for (size_t i = 0; is_shown && i < analysis->folds.count; i++)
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
                  (struct jd_remark){place_relocation(analysis, relocation), JD_REMARK_RELOCATION,
                                     .relocation = relocation});
    }
    for (size_t i = 0; is_shown && i < method->notes.count; i++) {
        const struct jd_note *note = &method->notes.at[i];
        JD_APPEND(arena, analysis->remarks,
                  (struct jd_remark){place_note(analysis, note), JD_REMARK_NOTE, .note = note});
    }
    if (is_shown)
        jd_note_table_rows(analysis, arena);
    if (is_shown && !tracer->options->linear)
        jd_annotate_idioms(analysis, arena);
    JD_SORT(arena, analysis->remarks);
}
