/* What .NET's code refers to. A callee is named from its metadata, not by the code that its cell
 * leads to now, so the name is the same before it is compiled and at every tier. */
#include "runtime/references.h"

#include "runtime/dotnet/clr.h"
#include "runtime/dotnet/dotnet.h"

enum {
    WORD = 8,
    MOST_STUBS = 3,
    DISPATCH_REGISTER = 11, /* r11 and x11 */
    TYPE_OBJECT_WORDS = 4,
    LONGEST_HEADER = 16,
    LEAST_ADDRESS = 0x10000,
};

static void *open_clr(struct jd_live *live)
{
    return jd_clr_open(live);
}

/* A precode is a method's first entry point. Its data lies a page further on, and names the method,
 * which names the precode. */
static const char *name_precode(struct jd_clr *clr, uint64_t precode)
{
    struct jd_live *live = clr->live;
    const uint64_t places[] = {clr->at.fixup_method, clr->at.stub_method};
    for (size_t i = 0; i < JD_COUNT(places); i++) {
        uint64_t method = jd_live_word(live, precode + clr->precode_page_size + places[i]);
        uint64_t data = method ? jd_live_word(live, method + clr->at.method_code_data) : 0;
        if (data && jd_live_word(live, data + clr->at.code_data_entry) == precode)
            return jd_clr_name_method(clr, method);
    }
    return NULL;
}

/* Compiled code follows a pointer to its header. */
static const char *name_code(struct jd_clr *clr, uint64_t address)
{
    struct jd_live *live = clr->live;
    for (int i = 0; address && i <= MOST_STUBS; i++, address = live->follow_stub(live, address)) {
        const char *name = name_precode(clr, address);
        uint64_t header = name ? 0 : jd_live_word(live, address - WORD);
        if (header)
            name = jd_clr_name_method(clr, jd_live_word(live, header + clr->at.header_method));
        if (name)
            return name;
    }
    return NULL;
}

/* Most cells are the first word of a precode's data. */
static const char *name_cell(struct jd_clr *clr, uint64_t cell)
{
    const char *name = name_precode(clr, cell - clr->precode_page_size);
    return name ? name : name_code(clr, jd_live_word(clr->live, cell));
}

/* Code holds only objects that never move. */
static const char *name_object(struct jd_clr *clr, uint64_t object)
{
    struct jd_live *live = clr->live;
    /* A pointer to a type among other data has no header of zeros before it. */
    uint64_t type =
        object % WORD || jd_live_uint(live, object - WORD, 4) ? 0 : jd_live_word(live, object);
    const char *class = type ? jd_clr_name_type(clr, type) : NULL;
    if (!class)
        return NULL;
    if (type == jd_live_word(live, clr->string_type))
        return jd_live_name_string(live, object + clr->at.string_characters,
                                   jd_live_uint(live, object + clr->at.string_length, 4), 2);
    for (uint64_t i = 1; strcmp(class, "System.RuntimeType") == 0 && i < TYPE_OBJECT_WORDS; i++) {
        const char *name = jd_clr_name_type(clr, jd_live_word(live, object + i * WORD));
        if (name)
            return jd_live_printf(live, "a '%s' = '%s'", class, name);
    }
    return jd_live_printf(live, "a '%s'", class);
}

static struct jd_naming name_data(struct jd_clr *clr, uint64_t address)
{
    struct jd_naming name = {jd_clr_name_type(clr, address), "type", 0};
    if (!name.symbol)
        name = jd_clr_name_static(clr, address);
    if (!name.symbol)
        name = (struct jd_naming){name_precode(clr, address), "method", 0};
    if (!name.symbol)
        name = (struct jd_naming){name_precode(clr, address - clr->precode_page_size), "method", 0};
    if (!name.symbol)
        name = (struct jd_naming){jd_clr_name_method(clr, address), "method handle", 0};
    /* Code may point at the first field, character or element of an object. */
    for (int64_t offset = 0; !name.symbol && offset <= LONGEST_HEADER; offset += 4)
        name = (struct jd_naming){name_object(clr, address - (uint64_t)offset), "object", offset};
    return name;
}

static void explain_site(struct jd_clr *clr, const struct jd_sites *sites, struct jd_site *site)
{
    uint64_t value = jd_site_value(site);
    struct jd_site *user = jd_site_using(sites, site);
    bool is_called = jd_is_transfer(site) || (user && jd_is_transfer(user) && !user->memory.value);
    bool is_cell = site->reference == JD_REFERS_TO_DATA || (user && user->memory.kind);
    /* What the cell of a call through an interface leads to changes with the receivers. */
    if (is_called && is_cell && jd_is_general(site->first, DISPATCH_REGISTER) && user) {
        user->is_explained = true;
        jd_explain(sites, site, (struct jd_naming){NULL, "interface call", 0});
        return;
    }
    struct jd_naming name = {0};
    if (is_called)
        name = (struct jd_naming){is_cell ? name_cell(clr, value) : name_code(clr, value), "method",
                                  0};
    else if (site->reference == JD_REFERS_TO_DATA)
        name = jd_clr_name_static(clr, value);
    else
        name = name_data(clr, value);
    if (name.symbol)
        jd_explain(sites, site, name);
}

static void explain(void *state, const struct jd_sites *sites)
{
    for (struct jd_site *site = sites->at; site < sites->at + sites->count; site++)
        if (!site->is_explained && (site->reference || site->number_size == WORD) &&
            jd_site_value(site) >= LEAST_ADDRESS && jd_site_completing(sites, site) == site &&
            !jd_method_segment_at(sites->method, jd_site_value(site)))
            explain_site(state, sites, site);
}

const struct jd_reference_rules jd_dotnet_references = {
    .open = open_clr,
    .explain = explain,
};
