#include "render/names.h"

#include <stdlib.h>

#include "diff/judge/naming.h"

void jd_namer_enter(struct jd_namer *namer, const struct jitdis_method *method)
{
    if (method->symbols != namer->symbols || !namer->table_epoch) {
        jd_symbols_release(namer->symbols);
        namer->symbols = jd_symbols_retain(method->symbols);
        namer->table_epoch = ++namer->method_epoch;
    }
    namer->method_epoch++;
    namer->time = method->time;
    namer->answers.count = namer->answers.capacity = 0;
    namer->answers.at = NULL;
}

void jd_namer_deinit(struct jd_namer *namer)
{
    jd_symbols_release(namer->symbols);
    namer->symbols = NULL;
    namer->table_epoch = 0;
    if (namer->namings)
        jd_namings_deinit(namer->namings);
    free(namer->namings);
    namer->namings = NULL;
}

bool jd_namer_is_ambiguous(struct jd_namer *namer, const struct jitdis_method *method,
                           const struct jd_symbol *symbol, struct jd_arena *arena)
{
    if (!namer->namings && !(namer->namings = calloc(1, sizeof *namer->namings)))
        return arena->failed = true;
    jd_namings_enter(namer->namings, (const struct jitdis_method *[]){method, method});
    namer->namings->failed = false;
    bool is_repeated = jd_is_repeated(namer->namings, 0, symbol);
    arena->failed |= namer->namings->failed;
    return is_repeated;
}

static bool is_plain(const char *text, size_t size)
{
    bool has_special = false;
    for (size_t i = 0; i < size; i++)
        has_special |= text[i] < ' ' || text[i] > '~' || text[i] == '"' || text[i] == '\\' ||
                       text[i] == '\'' || text[i] == '<' || text[i] == '>' || text[i] == '&';
    return !has_special;
}

static struct jd_found ask(struct jd_namer *namer, uint64_t address)
{
    uint64_t offset = 0;
    const char *name = namer->ask(namer->user, address, &offset);
    size_t size = name ? strlen(name) : 0;
    name = name && offset < UINT32_MAX ? jd_arena_copy(namer->arena, name, size) : NULL;
    if (!name || !JD_PUSH(namer->arena, namer->answers,
                          (struct jd_symbol){address - offset, 0, name, (uint32_t)offset + 1,
                                             (uint32_t)size}))
        return (struct jd_found){0};
    return (struct jd_found){&namer->answers.at[namer->answers.count - 1], offset};
}

void jd_namer_learn(struct jd_namer *namer, struct jd_name_memo *memo, uint64_t address)
{
    struct jd_found found = namer->ask ? ask(namer, address) : (struct jd_found){0};
    if (!found.symbol)
        found = jd_symbols_find(namer->symbols, address, namer->time);
    const struct jd_symbol *symbol = found.symbol;
    *memo = (struct jd_name_memo){.address = address,
                                  .epoch = found.depends_on_time || namer->ask ? namer->method_epoch
                                                                               : namer->table_epoch,
                                  .symbol = symbol};
    if (symbol)
        memo->name = (struct jd_name){symbol->name, symbol->name_size,
                                      symbol->name_size <= JD_LONGEST_PLAIN_NAME &&
                                          is_plain(symbol->name, symbol->name_size),
                                      found.offset};
}
