#include "render/names.h"

#include "model/symbols.h"

void jd_namer_enter(struct jd_namer *namer, const struct jitdis_method *method)
{
    if (method->symbols != namer->symbols || !namer->table_epoch) {
        jd_symbols_release(namer->symbols);
        namer->symbols = jd_symbols_retain(method->symbols);
        namer->table_epoch = ++namer->method_epoch;
    }
    namer->method_epoch++;
    namer->time = method->time;
}

void jd_namer_deinit(struct jd_namer *namer)
{
    jd_symbols_release(namer->symbols);
    namer->symbols = NULL;
    namer->table_epoch = 0;
}

static bool is_plain(const char *text, size_t size)
{
    bool has_special = false;
    for (size_t i = 0; i < size; i++)
        has_special |= text[i] < ' ' || text[i] > '~' || text[i] == '"' || text[i] == '\\' ||
                       text[i] == '\'' || text[i] == '<' || text[i] == '>' || text[i] == '&';
    return !has_special;
}

void jd_namer_learn(const struct jd_namer *namer, struct jd_name_memo *memo, uint64_t address)
{
    struct jd_found found = jd_symbols_find(namer->symbols, address, namer->time);
    *memo = (struct jd_name_memo){.address = address,
                                  .epoch = found.depends_on_time ? namer->method_epoch
                                                                 : namer->table_epoch};
    const struct jd_symbol *symbol = found.symbol;
    if (symbol)
        memo->name = (struct jd_name){symbol->name, symbol->name_size,
                                      symbol->name_size <= JD_LONGEST_PLAIN_NAME &&
                                          is_plain(symbol->name, symbol->name_size),
                                      found.offset};
}
