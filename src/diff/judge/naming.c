#include "diff/judge/naming.h"

#include <stdlib.h>

#include "base/sort.h"
#include "diff/hash.h"
#include "diff/pair/identity.h"
#include "model/image.h"
#include "model/symbols.h"

static void forget_census(struct jd_census *census)
{
    jd_symbols_release(census->table);
    free(census->repeated);
    *census = (struct jd_census){0};
}

void jd_namings_enter(struct jd_namings *namings, const struct jitdis_method *const methods[2])
{
    const struct jd_runtime *runtime = methods[0]->runtime == methods[1]->runtime
                                           ? jd_runtime_of(methods[0])
                                           : &jd_unknown_runtime;
    if (namings->runtime != runtime) {
        for (size_t i = 0; i < JD_KEPT_CENSUSES; i++)
            forget_census(&namings->censuses[i]);
        namings->runtime = runtime;
        namings->epoch++;
    }
    for (size_t side = 0; side < 2; side++) {
        namings->times[side] = methods[side]->time;
        if (namings->tables[side] == methods[side]->symbols &&
            namings->images[side] == methods[side]->image)
            continue;
        jd_image_release(namings->images[side]);
        namings->images[side] = jd_image_retain(methods[side]->image);
        jd_symbols_release(namings->tables[side]);
        namings->tables[side] = jd_symbols_retain(methods[side]->symbols);
        namings->epoch++;
    }
}

void jd_namings_deinit(struct jd_namings *namings)
{
    for (size_t side = 0; side < 2; side++) {
        jd_symbols_release(namings->tables[side]);
        jd_image_release(namings->images[side]);
    }
    for (size_t i = 0; i < JD_KEPT_CENSUSES; i++)
        forget_census(&namings->censuses[i]);
}

/* Of one table alone: a map that stands behind a dump repeats the dump's names. */
static bool take_census(struct jd_census *census, const struct jd_symbols *table,
                        const struct jd_runtime *runtime)
{
    size_t count, hash_count = 0, repeated = 0;
    const struct jd_symbol *all = jd_symbols_all(table, &count);
    uint64_t *hashes = calloc(count + 1, sizeof *hashes);
    if (!hashes)
        return false;
    for (size_t i = 0; i < count; i++) {
        uint64_t hash = jd_hash_name(runtime, all[i].name);
        if (i == 0 || all[i].address != all[i - 1].address || hash != hashes[hash_count - 1])
            hashes[hash_count++] = hash;
    }
    struct jd_arena scratch = {0};
    jd_sort(&scratch, hashes, hash_count, sizeof *hashes);
    bool is_sorted = !scratch.failed;
    jd_arena_deinit(&scratch);
    for (size_t i = 1; i < hash_count; i++)
        if (hashes[i] == hashes[i - 1] && (!repeated || hashes[repeated - 1] != hashes[i]))
            hashes[repeated++] = hashes[i];

    uint64_t *kept = is_sorted ? reallocarray(hashes, repeated + 1, sizeof *hashes) : NULL;
    if (!kept) {
        free(hashes);
        return false;
    }
    *census = (struct jd_census){jd_symbols_retain((struct jd_symbols *)table), kept, repeated};
    return true;
}

static const struct jd_symbols *table_of(const struct jd_symbol *symbol,
                                         const struct jd_symbols *table)
{
    for (size_t count; jd_symbols_fallback(table); table = jd_symbols_fallback(table)) {
        const struct jd_symbol *all = jd_symbols_all(table, &count);
        if ((uintptr_t)symbol - (uintptr_t)all < count * sizeof *all)
            break;
    }
    return table;
}

bool jd_is_repeated(struct jd_namings *namings, size_t side, const struct jd_symbol *symbol)
{
    if (symbol->is_ambiguous)
        return true;
    const struct jd_symbols *table = table_of(symbol, namings->tables[side]);
    struct jd_census *census = namings->censuses;
    for (size_t i = 1; i < JD_KEPT_CENSUSES && census->table != table; i++)
        if (namings->censuses[i].table == table || namings->censuses[i].used < census->used)
            census = &namings->censuses[i];
    if (census->table != table) {
        forget_census(census);
        if (!take_census(census, table, namings->runtime))
            return namings->failed = true;
    }
    census->used = ++namings->census_uses;
    uint64_t hash = jd_hash_name(namings->runtime, symbol->name);
    size_t at = jd_lower_bound(census->repeated, census->count, sizeof hash, hash);
    return at < census->count && census->repeated[at] == hash;
}

static enum jd_naming compare_found(struct jd_namings *namings, const struct jd_found found[2])
{
    const struct jd_symbol *one = found[0].symbol, *other = found[1].symbol;
    if (!one || !other)
        return one || other ? JD_ONE_NAMED : JD_NEITHER_NAMED;
    if (!jd_same_name(namings->runtime, one->name, other->name))
        return found[0].offset || found[1].offset ? JD_NAMED_APART : JD_NAMED_OTHER_STARTS;
    bool is_one_offset = found[0].offset == found[1].offset;
    if (jd_is_repeated(namings, 0, one) || jd_is_repeated(namings, 1, other))
        return JD_NAMED_AMBIGUOUSLY;
    return is_one_offset ? JD_NAMED_ALIKE : JD_NAMED_APART;
}

enum jd_naming jd_naming_of(struct jd_namings *namings, uint64_t old_address, uint64_t new_address)
{
    struct jd_naming_memo *memo =
        &namings->memos[old_address * 0x9e3779b97f4a7c15U >> (64 - JD_NAMING_MEMO_BITS)];
    if (memo->addresses[0] == old_address && memo->addresses[1] == new_address &&
        memo->epoch == namings->epoch)
        return memo->naming;

    struct jd_found found[2] = {
        jd_symbols_find(namings->tables[0], old_address, namings->times[0]),
        jd_symbols_find(namings->tables[1], new_address, namings->times[1])};
    enum jd_naming naming = compare_found(namings, found);
    if (!found[0].depends_on_time && !found[1].depends_on_time && !namings->failed)
        *memo = (struct jd_naming_memo){{old_address, new_address}, namings->epoch, naming};
    return naming;
}
