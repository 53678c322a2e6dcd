#include "render/json/surroundings.h"

#include "base/sort.h"
#include "render/json/facts.h"

enum {
    LOW_CODE = 1 << 24, /* as in a library, whose addresses count from 0 */
    STRING_STEP = 256,
    UNSIZED_CONSTANT = 1024,
    LONGEST_CONSTANT = 4096,
};

struct jd_surroundings jd_start_surroundings(const struct jd_rendering *rendering)
{
    const struct jitdis_method *method = rendering->analysis->method;
    return (struct jd_surroundings){rendering, !method->symbols ? UINT64_MAX
                                               : jitdis_method_address(method) < LOW_CODE
                                                   ? 0x1000
                                                   : 0x10000};
}

static void add_symbol(struct jd_surroundings *surroundings, const struct jd_symbol *symbol,
                       uint64_t start, bool has_namesake)
{
    JD_APPEND(surroundings->rendering->arena, surroundings->symbols,
              (struct jd_symbol){start, symbol->time, symbol->name, symbol->size, symbol->name_size,
                                 has_namesake});
}

static bool is_ambiguous(const struct jd_rendering *rendering, const struct jd_symbol *symbol)
{
    return jd_namer_is_ambiguous(rendering->namer, rendering->analysis->method, symbol,
                                 rendering->arena);
}

void jd_take_symbol(struct jd_surroundings *surroundings, uint64_t address)
{
    const struct jd_rendering *rendering = surroundings->rendering;
    struct jd_namer *namer = rendering->namer;
    if (namer->ask) { /* it is asked only about what is shown, and keeps those answers */
        struct jd_found found = jd_symbols_find(namer->symbols, address, namer->time);
        if (found.symbol)
            add_symbol(surroundings, found.symbol, address - found.offset,
                       is_ambiguous(rendering, found.symbol));
        return;
    }
    struct jd_name_memo *memo = jd_memo_of(namer, address);
    if (!memo->symbol || memo->taken == namer->method_epoch)
        return;
    if (!memo->taken)
        memo->is_ambiguous = is_ambiguous(rendering, memo->symbol);
    memo->taken = rendering->arena->failed ? 0 : namer->method_epoch;
    add_symbol(surroundings, memo->symbol, address - memo->name.offset, memo->is_ambiguous);
}

static void take_pointers(struct jd_surroundings *surroundings, const uint8_t *bytes, size_t size)
{
    const struct jd_arch *arch = jd_arch(surroundings->rendering->analysis->method->arch);
    for (size_t at = 0; at + arch->pointer_size <= size; at += arch->pointer_size) {
        uint64_t value = jd_load(bytes + at, arch->pointer_size, arch->big_endian);
        if (jd_may_be_address(surroundings, value))
            jd_take_symbol(surroundings, value);
    }
}

/* Where the instruction gives no size: the symbol's, or all of a string, or a table's worth. */
static size_t likely_size(const struct jitdis_method *method, uint64_t address,
                          const uint8_t *bytes, size_t size)
{
    struct jd_found found = jd_symbols_find(method->symbols, address, method->time);
    if (found.symbol && found.symbol->size)
        return found.symbol->size - found.offset;
    size_t length = 0;
    while (length < size &&
           ((bytes[length] >= ' ' && bytes[length] <= '~') || bytes[length] == '\n'))
        length++;
    return length > 4 ? length + STRING_STEP - length % STRING_STEP : UNSIZED_CONSTANT;
}

static void take_address(struct jd_surroundings *surroundings, uint64_t address, size_t data_size)
{
    const struct jitdis_method *method = surroundings->rendering->analysis->method;
    jd_take_symbol(surroundings, address);
    size_t size = 0;
    const uint8_t *bytes = jd_symbols_content(method->symbols, address, &size);
    if (!bytes)
        return;
    size = JD_MIN(size, (size_t)LONGEST_CONSTANT);
    size_t wanted = data_size ? data_size : likely_size(method, address, bytes, size);
    size = JD_MIN(size, wanted);
    JD_APPEND(surroundings->rendering->arena, surroundings->constants,
              (struct jd_segment){address, bytes, size});
    take_pointers(surroundings, bytes, size);
}

void jd_take_surroundings(struct jd_surroundings *surroundings, const struct jd_item *item)
{
    const struct jd_analysis *analysis = surroundings->rendering->analysis;
    if (!analysis->method->symbols)
        return;
    struct jd_referent referent = jd_item_referent(analysis, item);
    if (item->data)
        take_pointers(surroundings, item->bytes, item->size);
    if (referent.reference && jd_span_at(analysis, referent.target)) {
        const uint8_t *literal =
            jd_method_bytes_at(analysis->method, referent.target, referent.data_size);
        if (literal)
            take_pointers(surroundings, literal, referent.data_size);
    } else if (referent.reference == JD_REFERS_TO_CODE || referent.reference == JD_REFERS_TO_PAGE) {
        jd_take_symbol(surroundings, referent.target);
    } else if (referent.reference ||
               (referent.is_folded && jd_may_be_address(surroundings, referent.target))) {
        take_address(surroundings, referent.target, referent.data_size);
    }
    const struct jd_facts *facts = &item->insn.facts;
    const uint64_t *numbers = item->insn.numbers;
    if (facts->immediate.size >= 4 &&
        (facts->immediate.size == 8 || jd_may_be_address(surroundings, numbers[JD_IMMEDIATE])))
        take_address(surroundings, numbers[JD_IMMEDIATE], 0);
    if (facts->displacement.size >= 4 && !facts->reference &&
        jd_may_be_address(surroundings, numbers[JD_DISPLACEMENT]))
        take_address(surroundings, numbers[JD_DISPLACEMENT], 0);
}

static void drop_repeats(struct jd_surroundings *surroundings)
{
    struct jd_symbol *all = surroundings->symbols.at;
    size_t kept = 0;
    for (size_t i = 0; i < surroundings->symbols.count; i++) {
        bool is_new = true;
        for (size_t k = kept; is_new && k > 0 && all[k - 1].address == all[i].address; k--)
            is_new = all[k - 1].size != all[i].size || all[k - 1].time != all[i].time ||
                     strcmp(all[k - 1].name, all[i].name) != 0;
        if (is_new)
            all[kept++] = all[i];
    }
    surroundings->symbols.count = kept;
}

/* Those that overlap become one. */
static void write_constants(const struct jd_surroundings *surroundings)
{
    struct jd_output *output = surroundings->rendering->output;
    struct jd_json_list list = {output, "constants"};
    uint64_t end = 0;
    for (size_t i = 0; i < surroundings->constants.count; i++) {
        const struct jd_segment *constant = &surroundings->constants.at[i];
        if (!list.has_any || constant->address >= end) {
            jd_puts(output, list.has_any ? "\"}" : "");
            jd_json_next_at(&list, end = constant->address);
            jd_puts(output, ",\"bytes\":\"");
        }
        size_t written = JD_MIN(end - constant->address, constant->size);
        jd_write_hex_bytes(output, constant->bytes + written, constant->size - written);
        end += constant->size - written;
    }
    jd_puts(output, list.has_any ? "\"}]" : "");
}

void jd_write_surroundings(struct jd_surroundings *surroundings)
{
    const struct jd_rendering *rendering = surroundings->rendering;
    const struct jd_namer *namer = rendering->namer;
    for (size_t i = 0; i < namer->answers.count; i++)
        JD_APPEND(rendering->arena, surroundings->symbols, namer->answers.at[i]);
    JD_SORT(rendering->arena, surroundings->symbols);
    JD_SORT(rendering->arena, surroundings->constants);
    if (rendering->arena->failed)
        return;
    drop_repeats(surroundings);
    jd_write_json_symbols(rendering->output, surroundings->symbols.at, surroundings->symbols.count);
    write_constants(surroundings);
}
