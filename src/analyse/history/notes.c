/* Finding a compilation's call sites and deoptimizations in its code. */
#include "analyse/history/history.h"

#include <inttypes.h>

#include "base/limits.h"
#include "base/sort.h"

/* Where a site is in the code. Each is an index in the method's notes plus one, or 0. */
struct place {
    size_t first;  /* the first that lies at the site or in what is inlined there */
    size_t own;    /* the first that lies at the site itself */
    size_t called; /* the likeliest to hold its call */
    int likelihood;
    uint64_t call_address, branch_address; /* 0: not known */
};

struct finder {
    const struct jd_history *history;
    const struct jd_compilation *compilation;
    struct jd_decoder *decoder;
    struct jitdis_method *method;
    struct jd_arena scratch;
    struct jd_string_map places; /* by a site and the function inlined there, or NULL */
    JD_VEC(struct jd_note) notes;
};

/* Calls `visit` for the frames of a chain that are sites, outermost first. */
static void walk_sites(const struct jd_history *history, const struct jd_compilation *compilation,
                       const struct jd_frame *frame,
                       void (*visit)(void *user, struct jitdis_site *site,
                                     const struct jd_frame *frame, const struct jd_frame *callee),
                       void *user)
{
    const struct jd_frame *chain[JD_MAX_INLINE_DEPTH];
    size_t depth = 0;
    for (; frame && depth < JD_MAX_INLINE_DEPTH; frame = frame->caller)
        chain[depth++] = frame;
    struct jitdis_site *site = NULL;
    for (; depth && (site = jd_find_site(history, compilation, site, chain[depth - 1])); depth--)
        visit(user, site, chain[depth - 1], depth > 1 ? chain[depth - 2] : NULL);
}

static void take_line(void *user, struct jitdis_site *site, const struct jd_frame *frame,
                      const struct jd_frame *callee)
{
    (void)callee;
    if (!site->line && frame->file)
        site->file = jd_history_string(user, frame->file, strlen(frame->file));
    site->line = frame->line;
}

void jd_find_site_lines(struct jd_history *history, const struct jd_compilation *compilation,
                        const struct jitdis_method *method)
{
    for (size_t i = 0; compilation->clock && i < method->notes.count; i++)
        walk_sites(history, compilation, method->notes.at[i].frame, take_line, history);
}

/* ---- Where each site is ---- */

/* Steps through the instructions from `*address`. False at `end`. */
static bool next_instruction(const struct finder *finder, uint64_t *address, uint64_t end,
                             struct jd_insn *insn)
{
    const struct jd_segment *segment = jd_method_segment_at(finder->method, *address);
    if (!segment || *address >= end)
        return false;
    size_t offset = *address - segment->address;
    jd_decode(finder->decoder, segment->bytes + offset, segment->size - offset, *address, insn);
    *address += JD_MAX(insn->facts.size, 1);
    return true;
}

static bool calls_method(const struct jitdis_method *method, uint64_t start, uint64_t end)
{
    for (size_t i = JD_LOWER_BOUND(method->relocations, start);
         i < method->relocations.count && method->relocations.at[i].address < end; i++)
        if (method->relocations.at[i].traits & JD_RELOCATION_CALLS_METHOD)
            return true;
    return false;
}

/* Where the instructions end that a note with an exact address is about. */
static uint64_t end_of_note(const struct jitdis_method *method, size_t index)
{
    while (++index < method->notes.count)
        if (method->notes.at[index].frame)
            return method->notes.at[index].address;
    return UINT64_MAX;
}

/* 0 if the note's instructions have no conditional branch. */
static uint64_t first_branch(const struct finder *finder, size_t index)
{
    const struct jd_note *note = &finder->method->notes.at[index];
    uint64_t end = note->anchor == JD_AT ? end_of_note(finder->method, index) : 0;
    struct jd_insn insn = {0};
    for (uint64_t at = note->address, next = at; next_instruction(finder, &next, end, &insn);
         at = next)
        if (insn.facts.flow == JD_FLOW_BRANCH)
            return at;
    return 0;
}

/* How likely it is that the note's instructions end in the call of a method, and not in a trap or
 * in no call. Sets `*call` for a note that has an exact address. */
static int call_likelihood(const struct finder *finder, size_t index, uint64_t *call)
{
    const struct jitdis_method *method = finder->method;
    const struct jd_note *note = &method->notes.at[index];
    if (note->anchor != JD_AT)
        return 1 + (note->kind == JD_NOTE_STACK_MAP) +
               calls_method(method,
                            note->address - JD_MIN(note->address, (uint64_t)JD_MAX_INSN_SIZE),
                            note->address + note->size);
    uint64_t end = end_of_note(method, index);
    struct jd_insn insn = {0};
    for (uint64_t start = note->address, next = start; next_instruction(finder, &next, end, &insn);
         start = next)
        if (insn.facts.flow == JD_FLOW_CALL && (next == end || end == UINT64_MAX)) {
            *call = start;
            return 2 + calls_method(method, start, next);
        }
    return 1;
}

static struct place *place_of(struct finder *finder, const struct jitdis_site *site,
                              const char *callee)
{
    const void *key[] = {site, callee};
    void **slot = jd_map_place(&finder->scratch, &finder->places, (const void *)key, sizeof key);
    if (slot && !*slot)
        *slot = jd_arena_zeroed(&finder->scratch, 1, sizeof(struct place));
    return slot ? *slot : NULL;
}

struct visit {
    struct finder *finder;
    size_t index;
};

static void note_place(void *user, struct jitdis_site *site, const struct jd_frame *frame,
                       const struct jd_frame *callee)
{
    (void)frame;
    const struct visit *visit = user;
    struct finder *finder = visit->finder;
    const char *name =
        callee && callee->function
            ? jd_map_get(&finder->history->strings, callee->function, strlen(callee->function))
            : NULL;
    struct place *place = place_of(finder, site, NULL);
    struct place *inside = name ? place_of(finder, site, name) : NULL;
    if (inside && !inside->first)
        inside->first = visit->index + 1;
    if (place && !place->first)
        place->first = visit->index + 1;
    if (!place || callee)
        return;
    place->own = place->own ? place->own : visit->index + 1;
    uint64_t call = 0;
    int likelihood = call_likelihood(finder, visit->index, &call);
    if (likelihood > place->likelihood) {
        place->called = visit->index + 1;
        place->likelihood = likelihood;
        place->call_address = call;
    }
    if (!place->branch_address && finder->compilation->deoptimizations.count)
        place->branch_address = first_branch(finder, visit->index);
}

/* ---- Notes ---- */

/* Puts a comment where the note numbered `beside` is, or else at `address`. */
static void add_comment(struct finder *finder, size_t beside, uint64_t address, const char *text)
{
    struct jd_note note = {address, text};
    if (beside) {
        const struct jd_note *other = &finder->method->notes.at[beside - 1];
        note = (struct jd_note){other->address, text, NULL, other->size, other->anchor};
    }
    JD_APPEND(&finder->scratch, finder->notes, note);
}

static void add_inlining(struct finder *finder, const struct jitdis_inlining *decision)
{
    /* Method handles are made of dozens of such methods. */
    if (decision->is_inlined && strncmp(decision->reason, "force inline by annotation", 26) == 0)
        return;
    const struct place *place = place_of(finder, decision->site, NULL);
    const struct place *inside = place_of(finder, decision->site, decision->callee);
    if (!place || !inside || !place->first)
        return;
    const char *text = jd_arena_printf(&finder->method->arena, "%s %s: %s",
                                       decision->is_inlined ? "inlines" : "does not inline",
                                       decision->callee, decision->reason);
    if (decision->is_inlined)
        add_comment(finder, inside->first ? inside->first : place->first, 0, text);
    else if (place->call_address)
        add_comment(finder, 0, place->call_address, text);
    else if (place->called)
        add_comment(finder, place->called, 0, text);
}

/* The branch to the exit that ends at `exit_end`, or else that exit. 0 if there is no such exit. */
static uint64_t find_check(const struct finder *finder, uint64_t exit_end)
{
    uint64_t start = jitdis_method_address(finder->method), exit = start, next = start;
    struct jd_insn insn = {0};
    for (uint64_t at = start; next_instruction(finder, &next, exit_end, &insn); at = next)
        exit = at;
    if (next != exit_end)
        return exit_end - 1;
    next = start;
    for (uint64_t at = start; next_instruction(finder, &next, exit, &insn); at = next)
        if (insn.facts.reference == JD_REFERS_TO_CODE && jd_insn_target(&insn) == exit)
            return at;
    return exit;
}

/* By line and column alone, since V8 may give inlined code the name of another file. */
static size_t find_position(const struct jitdis_method *method, const struct jitdis_site *site)
{
    for (size_t i = 0; site->line && i < method->notes.count; i++) {
        const struct jd_frame *frame = method->notes.at[i].frame;
        if (frame && frame->line == site->line && frame->column == site->column)
            return i + 1;
    }
    return 0;
}

static void add_deoptimization(struct finder *finder, const struct jitdis_deoptimization *event)
{
    struct jd_arena *arena = &finder->method->arena;
    const struct jitdis_site *site = event->site;
    const struct place *place = site && site->function ? place_of(finder, site, NULL) : NULL;
    size_t beside = event->address || !site ? 0
                    : place                 ? (place->own ? place->own : place->first)
                                            : find_position(finder->method, site);
    uint64_t address =
        event->address ? find_check(finder, event->address) : jitdis_method_address(finder->method);
    const char *where =
        beside || event->address ? " here"
        : !site                  ? ""
        : site->function
            ? jd_arena_printf(arena, " at %s @%" PRId32, site->function, site->bytecode_index)
            : jd_arena_printf(arena, " at %s:%" PRIu32, site->file, site->line);
    const char *times =
        event->count > 1 ? jd_arena_printf(arena, ", %" PRIu64 " times", event->count) : "";
    if (place && place->branch_address) {
        beside = 0;
        address = place->branch_address;
    }
    if (where && times)
        add_comment(finder, beside, address,
                    jd_arena_printf(arena, "deoptimized%s%s: %s", where, times, event->reason));
}

void jd_add_history_notes(const struct jd_history *history,
                          const struct jd_compilation *compilation, struct jd_decoder *decoder,
                          struct jitdis_method *method)
{
    struct finder finder = {history, compilation, decoder, method};
    for (size_t i = 0; compilation->clock && i < method->notes.count; i++)
        walk_sites(history, compilation, method->notes.at[i].frame, note_place,
                   &(struct visit){&finder, i});
    for (size_t i = 0; i < compilation->inlinings.count; i++)
        add_inlining(&finder, &compilation->inlinings.at[i]);
    for (size_t i = 0; i < compilation->deoptimizations.count; i++)
        add_deoptimization(&finder, &compilation->deoptimizations.at[i]);

    JD_RESERVE(&method->arena, method->notes, finder.notes.count);
    for (size_t i = 0; i < finder.notes.count; i++)
        JD_APPEND(&method->arena, method->notes, finder.notes.at[i]);
    JD_SORT(&finder.scratch, method->notes);
    method->arena.failed |= finder.scratch.failed;
    jd_arena_deinit(&finder.scratch);
}
