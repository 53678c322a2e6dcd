#include "analyse/roles/roles.h"

#include "analyse/flow/callee.h"
#include "base/hash.h"
#include "base/sort.h"
#include "runtime/steps.h"

enum {
    MOST_JUMPS_TO_EXIT = 3
};

uint8_t jd_gist_owner(const struct jitdis_method *method)
{
    uint8_t index = 0;
    while (jd_runtimes[index] && jd_runtimes[index] != method->runtime)
        index++;
    return index + 1;
}

/* Scalar code also moves and masks whole vector registers. */
static bool uses_vectors(const struct jd_operands *outline)
{
    const uint64_t also_scalar = JD_DOING(MOVE) | JD_DOING(XOR) | JD_DOING(AND) | JD_DOING(OR);
    return outline->is_packed &&
           (!(also_scalar >> outline->action & 1) || outline->vector_size > 16) &&
           !(outline->action == JD_DOES_XOR &&
             jd_is_same_reg(outline->at[0].reg, outline->at[outline->count - 1].reg));
}

uint8_t jd_learn_gist(const struct jd_analysis *analysis, uint32_t position, uint8_t owner)
{
    const struct jitdis_method *method = analysis->method;
    const struct jd_role_rules *rules = jd_roles_of(method->runtime);
    struct jd_decoder *decoder =
        analysis->decoders[!!(analysis->marks[position] & JD_MARK_OTHER_ISA)];
    struct jd_insn insn;
    jd_decode_at(analysis, position, &insn);
    struct jd_shape *shape = jd_cache_shape(&decoder->cache, insn.link);
    if (shape->gist_owner == owner && jd_is_stored(insn.link))
        return shape->gist;

    const struct jd_operands *outline = jd_insn_outline(decoder, &insn);
    uint8_t gist = JD_GIST_IS_KNOWN;
    if (insn.facts.flow == JD_FLOW_CALL || insn.facts.flow == JD_FLOW_JUMP ||
        insn.facts.flow == JD_FLOW_RETURN)
        gist |= JD_GIST_LEAVES;
    for (size_t i = 0; i < outline->count; i++)
        if (jd_is_general(outline->at[i].reg, jd_stack_register(method->arch)))
            gist |= JD_GIST_USES_STACK;
    if (jd_is_general(jd_memory_operand(outline)->reg, jd_frame_register(method->arch)) ||
        (outline->action == JD_DOES_ADD &&
         jd_is_general(outline->at[1].reg, jd_frame_register(method->arch))))
        gist |= JD_GIST_USES_FRAME;
    if (uses_vectors(outline))
        gist |= JD_GIST_USES_VECTORS;
    if (rules->is_telling && rules->is_telling(method->arch, outline))
        gist |= JD_GIST_IS_TELLING;
    if (jd_is_stored(insn.link)) {
        shape->gist = gist;
        shape->gist_owner = owner;
    }
    return gist;
}

struct finder {
    struct jd_analysis_view view;
    const struct jd_role_rules *rules;
    struct jd_picks picks;
    int release;
    /* Most calls go to a few targets. */
    struct helper_memo {
        uint64_t target;
        const struct jd_role_word *helper;
        bool has_name;
    } memos[32];
};

/* The one pass over all instructions. It sorts out the few that matter, and takes no branch that
 * depends on which they are. */
static void pick_instructions(struct finder *finder, uint8_t wanted)
{
    const struct jd_analysis *analysis = finder->view.analysis;
    const uint8_t owner = jd_gist_owner(analysis->method), *marks = analysis->marks;
    const uint32_t end = analysis->size;
    size_t unit = jd_arch(analysis->method->arch)->unit;
    struct jd_pick *out =
        jd_arena_alloc(finder->view.public.arena, (end / unit + JD_MAX_SEGMENTS + 1) * sizeof *out);
    if (!(finder->picks.at = out))
        return;
    const uint32_t *links = jd_current_links(analysis);
    struct jd_cache *cache = &analysis->decoders[0]->cache;
    for (uint32_t position = 0; position < end;) {
        uint32_t size = marks[position] & JD_MARK_SIZE, link = links && size ? links[position] : 0;
        const struct jd_shape *shape = jd_cache_shape(cache, link);
        uint8_t gist = shape->gist;
        if (JD_UNLIKELY(!link || shape->gist_owner != owner)) {
            gist = size >= unit ? jd_learn_gist(analysis, position, owner) : 0;
            links = jd_current_links(analysis);
            size += !size;
        }
        *out = (struct jd_pick){position, gist & wanted};
        out += (gist & wanted) != 0;
        position += size;
    }
    finder->picks.count = (size_t)(out - finder->picks.at);
}

static struct helper_memo helper_called(struct finder *finder, const struct jd_step *call)
{
    const struct jd_code_view *view = &finder->view.public;
    /* A relocation may say more than the target does. */
    uint64_t target = view->method->relocations.count ? 0 : call->target;
    struct helper_memo *memo = &finder->memos[jd_hash_step(0, target) % JD_COUNT(finder->memos)];
    if (!target || memo->target != target) {
        const char *name = target && !jd_span_at(finder->view.analysis, target)
                               ? jd_name_of_callee(&finder->view, target)
                               : view->callee(view, call->address);
        *memo = (struct helper_memo){target, name ? finder->rules->helper_named(name) : NULL, name};
    }
    return *memo;
}

static bool continues_exits(const struct jd_analysis *analysis, uint32_t position, uint32_t before)
{
    const uint32_t *links = jd_current_links(analysis);
    return links && jd_role_at(analysis, before) == JD_ROLE_DEOPT && links[before] &&
           links[position] == links[before] &&
           position - before == (analysis->marks[before] & JD_MARK_SIZE);
}

static void examine_leaving(struct finder *finder)
{
    const struct jd_code_view *view = &finder->view.public;
    const struct jd_analysis *analysis = finder->view.analysis;
    const struct jd_role_rules *rules = finder->rules;
    for (size_t i = 0; i < finder->picks.count; i++) {
        uint32_t position = finder->picks.at[i].position;
        if (!(finder->picks.at[i].gist & JD_GIST_LEAVES))
            continue;
        if (i && rules->has_rows_of_exits &&
            continues_exits(analysis, position, finder->picks.at[i - 1].position)) {
            analysis->purposes[position] = JD_ROLE_DEOPT | JD_PURPOSE_IS_SLOW;
            continue;
        }
        struct jd_step step;
        jd_skim_step(analysis, position, &step);
        if (step.is.action == JD_DOES_JUMP && jd_span_at(analysis, step.target))
            continue;
        struct helper_memo callee = {.has_name = true};
        if (step.is.action != JD_DOES_RETURN && rules->examine_call)
            callee = helper_called(finder, &step);
        if (step.is.action != JD_DOES_CALL && !callee.helper)
            jd_find_epilogue(view, &step);
        if (callee.helper || (!callee.has_name && step.is.action == JD_DOES_CALL)) {
            jd_read_step(analysis, position, &step);
            rules->examine_call(view, &step, callee.helper);
        }
    }
}

static void examine_exits(const struct finder *finder)
{
    for (size_t i = 0; i < finder->picks.count; i++) {
        struct jd_pick pick = finder->picks.at[i];
        struct jd_step step;
        if (pick.gist & JD_GIST_LEAVES &&
            jd_role_at(finder->view.analysis, pick.position) == JD_ROLE_DEOPT) {
            jd_read_step(finder->view.analysis, pick.position, &step);
            finder->rules->examine_exit(&finder->view.public, &step);
        }
    }
}

static void examine_telling(const struct finder *finder)
{
    const struct jd_code_view *view = &finder->view.public;
    const struct jd_analysis *analysis = finder->view.analysis;
    struct jd_step step;
    for (size_t i = 0; finder->rules->examine && i < finder->picks.count; i++) {
        struct jd_pick pick = finder->picks.at[i];
        if (!(pick.gist & JD_GIST_IS_TELLING) || jd_role_at(analysis, pick.position))
            continue;
        jd_read_step(analysis, pick.position, &step);
        finder->rules->examine(view, &step);
    }
    for (size_t i = 0; finder->rules->examine_relocation && i < finder->view.sorted_remarks; i++) {
        struct jd_remark remark = analysis->remarks.at[i];
        if (remark.kind == JD_REMARK_RELOCATION && remark.relocation->kind)
            finder->rules->examine_relocation(view, remark.address, remark.relocation);
    }
}

static bool is_exit(uint8_t purpose)
{
    enum jd_role role = purpose & JD_PURPOSE_ROLE;
    return purpose & JD_PURPOSE_IS_SLOW &&
           (role == JD_ROLE_DEOPT || (role >= JD_ROLE_RANGE_CHECK && role <= JD_ROLE_ZERO_CHECK));
}

/* Compilers let several paths share an exit, each setting a few registers before it jumps there. */
static void extend_exits(const struct finder *finder)
{
    const struct jd_analysis *analysis = finder->view.analysis;
    bool has_grown = true;
    for (int round = 0; round < MOST_JUMPS_TO_EXIT && has_grown; round++) {
        has_grown = false;
        for (size_t i = 0; i < analysis->transfers.count; i++) {
            const struct jd_transfer *jump = &analysis->transfers.at[i];
            if (jump->falls_through || jump->to == JD_NOWHERE || jump->is_case ||
                !is_exit(analysis->purposes[jump->to]) || analysis->purposes[jump->from])
                continue;
            struct jd_step step;
            jd_read_step(analysis, jump->from, &step);
            jd_give_exit(&finder->view.public, &step, jd_role_at(analysis, jump->to));
            has_grown = true;
        }
    }
}

static void examine_guards(const struct finder *finder)
{
    const struct jd_analysis *analysis = finder->view.analysis;
    uint8_t *purposes = analysis->purposes;
    for (size_t i = 0; i < analysis->transfers.count; i++) {
        const struct jd_transfer *transfer = &analysis->transfers.at[i];
        if (!transfer->falls_through || transfer->is_case || transfer->to == JD_NOWHERE)
            continue;
        uint32_t slow = purposes[transfer->to] & JD_PURPOSE_IS_SLOW
                            ? transfer->to
                            : transfer->from + transfer->size;
        if (!(purposes[slow] & JD_PURPOSE_IS_SLOW) || purposes[transfer->from] & JD_PURPOSE_IS_SLOW)
            continue;
        struct jd_step branch, first;
        jd_read_step(analysis, transfer->from, &branch);
        jd_skim_step(analysis, slow, &first);
        if (jd_role_of(&first) == JD_ROLE_DEOPT)
            *branch.purpose |= JD_PURPOSE_MAY_DEOPT;
        finder->rules->examine_guard(&finder->view.public, &branch, &first);
    }
}

void jd_find_roles(struct jd_analysis *analysis, struct jd_arena *arena)
{
    const struct jitdis_method *method = analysis->method;
    /* One more, for what follows a branch at the very end. */
    if (!(analysis->purposes = jd_arena_zeroed(arena, analysis->size + 1, 1)))
        return;
    const struct jd_role_rules *own = jd_roles_of(method->runtime);
    bool has_rules = method->arch == JITDIS_ARCH_X86_64 || method->arch == JITDIS_ARCH_AARCH64;
    struct finder finder = {jd_view_of(analysis, arena), has_rules ? own : jd_roles_of(NULL)};

    bool has_frame_pointer = jd_find_prologue(&finder.view.public);
    bool may_spill = !own->is_unoptimized || !own->is_unoptimized(method);
    uint8_t accesses = JD_GIST_USES_STACK | (has_frame_pointer ? JD_GIST_USES_FRAME : 0);
    finder.view.public.release = &finder.release;
    pick_instructions(&finder, JD_GIST_LEAVES | JD_GIST_IS_TELLING | (may_spill ? accesses : 0));
    if (finder.rules->examine_method)
        finder.rules->examine_method(&finder.view.public);
    examine_leaving(&finder);
    examine_telling(&finder);
    if (finder.rules->examine_exit)
        examine_exits(&finder);
    if (finder.rules->examine_guard) {
        extend_exits(&finder);
        examine_guards(&finder);
    }
    if (may_spill)
        jd_find_spills(analysis, arena, finder.picks);
    if (analysis->remarks.count > finder.view.sorted_remarks)
        JD_SORT(arena, analysis->remarks);
    if (analysis->blocks && !arena->failed)
        jd_sum_up_loops(analysis, arena);
}
