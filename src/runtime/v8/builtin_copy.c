/* Node 20 on x86-64 runs a copy of V8's builtins near the generated code, while its jitdump gives
 * their addresses in the executable. The copy is believed if exactly one shift turns every nameless
 * call into a call to a builtin. */
#include "base/sort.h"
#include "model/symbols.h"
#include "runtime/v8/v8.h"

enum {
    PAGE_SIZE = 4096, /* a copy is mapped, so it keeps the place in the page */
    /* With fewer different targets, some shift would fit by chance. */
    LEAST_TARGETS = 4,
};

struct targets {
    JD_VEC(uint64_t) all;
};

/* Data in the code can derail a sweep, so each piece is read only as far as it is all valid. */
static void collect_targets(struct targets *targets, struct jd_arena *arena,
                            const struct jd_segment *code, struct jd_decoder *decoder,
                            const struct jd_symbols *symbols)
{
    struct jd_insn insn;
    for (size_t at = 0; at < code->size; at += insn.facts.size) {
        jd_decode(decoder, code->bytes + at, code->size - at, code->address + at, &insn);
        bool is_indirect_jump = insn.facts.flow == JD_FLOW_JUMP && !insn.facts.reference;
        if (insn.facts.flow == JD_FLOW_INVALID || is_indirect_jump)
            return;
        if (insn.facts.flow == JD_FLOW_CALL && insn.facts.reference == JD_REFERS_TO_CODE &&
            !jd_symbols_find(symbols, jd_insn_target(&insn), 0).symbol)
            JD_APPEND(arena, targets->all, jd_insn_target(&insn));
    }
}

static bool explains(const struct targets *targets, const struct jd_symbols *symbols,
                     uint64_t shift)
{
    for (size_t i = 0; i < targets->all.count; i++) {
        struct jd_found found = jd_symbols_find(symbols, targets->all.at[i] - shift, 0);
        if (!found.symbol || found.offset || !jd_v8_is_builtin(found.symbol->name))
            return false;
    }
    return true;
}

bool jd_v8_find_builtin_copy(const struct jd_segment *code, size_t count,
                             struct jd_decoder *decoder, struct jd_symbols *symbols)
{
    if (decoder->arch != JITDIS_ARCH_X86_64)
        return true;
    size_t symbol_count;
    const struct jd_symbol *all = jd_symbols_all(symbols, &symbol_count);
    uint64_t start = UINT64_MAX, end = 0;
    for (size_t i = 0; i < symbol_count; i++)
        if (jd_v8_is_builtin(all[i].name)) {
            start = JD_MIN(start, all[i].address);
            end = JD_MAX(end, all[i].address + all[i].size);
        }

    struct jd_arena arena = {0};
    struct targets targets = {0};
    for (size_t i = 0; end && i < count; i++)
        collect_targets(&targets, &arena, &code[i], decoder, symbols);
    JD_SORT(&arena, targets.all);
    size_t distinct = 0;
    for (size_t i = 0; i < targets.all.count; i++)
        if (i == 0 || targets.all.at[i] != targets.all.at[i - 1])
            targets.all.at[distinct++] = targets.all.at[i];
    targets.all.count = distinct;

    size_t explanations = 0;
    uint64_t found = 0;
    for (size_t i = 0; distinct >= LEAST_TARGETS && i < symbol_count; i++) {
        uint64_t shift = targets.all.at[0] - all[i].address;
        if (shift % PAGE_SIZE == 0 && shift != found && explains(&targets, symbols, shift)) {
            explanations++;
            found = shift;
        }
    }
    if (explanations == 1)
        jd_symbols_set_copy(symbols, start, end, found);
    bool succeeded = !arena.failed;
    jd_arena_deinit(&arena);
    return succeeded;
}
