/* What any code may refer to outside itself: callees, native data and constants. */
#include "capture/references/state.h"
#include "model/symbols.h"
#include "render/value.h"

enum {
    MOST_STUBS = 4,
    LEAST_ADDRESS = 0x10000,
    LONGEST_CONSTANT = 4096,
    SHORTEST_TEXT = 2,
    REGISTER_LIFE = 256, /* instructions */
};

/* The differ compares symbols that start with a dot by their content alone. */
static const char constant_symbol[] = ".constant";

/* Writable memory holds the program's data, unless code lies there too. So may a mapped file. */
uint64_t jd_constant_room(struct jd_resolver *resolver, uint64_t address)
{
    const struct jd_mapping *mapping = jd_process_mapping_at(resolver->process, address);
    struct jd_native_symbol symbol;
    if (!mapping || !mapping->is_readable || strcmp(mapping->path, "[stack]") == 0 ||
        (mapping->is_writable && !mapping->is_executable))
        return 0;
    return !mapping->inode || mapping->is_executable ||
                   jd_process_symbol_at(resolver->process, address, &symbol)
               ? mapping->end - address
               : 0;
}

static bool is_code(const struct jd_resolver *resolver, uint64_t address)
{
    const struct jd_mapping *mapping = jd_process_mapping_at(resolver->process, address);
    return mapping && mapping->is_executable;
}

/* The first named code on the way through stubs. A place in a library will do if there is none. */
static struct jd_naming name_callee(const struct jd_sites *sites, uint64_t address)
{
    const struct jitdis_method *method = sites->method;
    struct jd_live *live = sites->live;
    struct jd_naming place = {0};
    for (int i = 0; i <= MOST_STUBS && address; i++, address = live->follow_stub(live, address)) {
        if (address == jitdis_method_address(method))
            return (struct jd_naming){method->name, NULL, 0};
        struct jd_found found = jd_symbols_find(method->symbols, address, method->time);
        if (found.symbol && !found.offset)
            return (struct jd_naming){found.symbol->name, NULL, 0};
        struct jd_naming native = live->name_native(live, address);
        if (native.kind)
            return native;
        if (found.symbol && !native.symbol && !i)
            return (struct jd_naming){found.symbol->name, NULL, (int64_t)found.offset};
        /* A slot that the loader has not filled yet leads to the loader, not to the callee. */
        if (native.symbol && place.symbol)
            break;
        place = native.symbol ? native : place;
    }
    return place;
}

/* Other generated code that is called directly is left to the symbols of the whole dump. */
static void explain_callee(const struct jd_sites *sites, struct jd_site *site, uint64_t address,
                           bool is_direct)
{
    struct jd_naming callee = name_callee(sites, address);
    if (callee.symbol && (!is_direct || callee.kind || callee.offset ||
                          !jd_symbols_find(sites->method->symbols, address, 0).symbol))
        jd_explain(sites, site, callee);
}

static void explain_content(const struct jd_sites *sites, struct jd_site *site,
                            struct jd_naming naming, uint64_t address, size_t size)
{
    uint8_t *content = jd_arena_alloc(&sites->method->arena, size);
    if (!content || sites->live->read(sites->live, address, content, size) != size)
        return;
    struct jd_relocation *relocation = jd_explain(
        sites, site, naming.kind ? naming : (struct jd_naming){constant_symbol, NULL, 0});
    if (relocation) {
        relocation->content = content;
        relocation->content_size = (uint32_t)size;
    }
}

static void show_variable(const struct jd_sites *sites, const struct jd_site *site,
                          uint64_t address, size_t size)
{
    enum jd_data_type type = size == sizeof(float) ? JD_FLOAT : JD_DOUBLE;
    uint8_t bytes[sizeof(uint64_t)];
    char text[sizeof "now " + JD_VALUE_ROOM] = "now ";
    if ((size != sizeof(float) && size != sizeof(double)) ||
        sites->live->read(sites->live, address, bytes, size) != size)
        return;
    *jd_put_value(text + strlen(text), bytes, size, type, false) = '\0';
    JD_APPEND(&sites->method->arena, sites->method->notes,
              (struct jd_note){site->address, jd_arena_string(&sites->method->arena, text),
                               .kind = JD_NOTE_OPERAND});
}

/* `access` reaches `size` bytes at `address`, which `site` gives. */
static void explain_access(struct jd_resolver *resolver, const struct jd_sites *sites,
                           struct jd_site *site, const struct jd_site *access, uint64_t address,
                           size_t size)
{
    struct jd_live *live = sites->live;
    struct jd_naming native = live->name_native(live, address);
    bool is_read = !(access->memory.flags & JD_IS_WRITTEN) && access->action != JD_DOES_STORE;
    bool is_constant = is_read && size && jd_constant_room(resolver, address) >= size;
    bool is_inside = jd_method_segment_at(sites->method, address);
    const struct jd_site *user = jd_site_using(sites, access);
    bool is_called = jd_is_transfer(access) || (user && jd_is_transfer(user) && !user->memory.kind);
    bool may_be_pointer = size == sizeof(uint64_t) && access->data_type == JD_INTEGER &&
                          access->first.kind != JD_REG_VECTOR;

    if (is_called && (!native.kind || is_constant)) {
        explain_callee(sites, site, jd_live_uint_now(live, address, sizeof address), false);
    } else if (is_constant) {
        uint64_t value = may_be_pointer ? jd_live_uint_now(live, address, size) : 0;
        struct jd_naming pointee =
            is_code(resolver, value) ? name_callee(sites, value) : live->name_native(live, value);
        if (pointee.symbol)
            jd_explain(sites, site, pointee);
        else if (!is_inside && !jd_process_mapping_at(resolver->process, value))
            explain_content(sites, site, native, address, size);
    } else if (native.symbol) {
        jd_explain(sites, site, native);
    }
    if (!is_constant && is_read && access->first.kind == JD_REG_VECTOR &&
        resolver->options.shows_variables)
        show_variable(sites, site, address, size);
}

static bool explain_text(const struct jd_sites *sites, struct jd_site *site, uint64_t address)
{
    const char *text = jd_live_text(sites->live, address);
    size_t size = 0;
    while (text && ((text[size] >= ' ' && text[size] <= '~') || text[size] == '\n'))
        size++;
    const char *name = size >= SHORTEST_TEXT && !text[size]
                           ? jd_live_name_string(sites->live, address, size, 1)
                           : NULL;
    return name && jd_explain(sites, site, (struct jd_naming){name, NULL, 0});
}

/* Whether `user` reads the very address that `site` sets, and nothing near it reads beside that. */
static bool is_sole_use(const struct jd_sites *sites, const struct jd_site *site,
                        const struct jd_site *user)
{
    for (const struct jd_site *later = user; later < sites->at + sites->count; later++) {
        if (jd_is_same_reg(later->memory.reg, site->first) &&
            (!jd_is_plain_memory(&later->memory) || later->memory.value ||
             later->memory.size > user->memory.size))
            return false;
        if (jd_is_same_reg(later->first, site->first) || later - user == REGISTER_LIFE ||
            later->flow == JD_FLOW_RETURN)
            break;
    }
    return true;
}

/* `site` puts what may be an address in a register. */
static void explain_address(struct jd_resolver *resolver, const struct jd_sites *sites,
                            struct jd_site *site, uint64_t address)
{
    struct jd_live *live = sites->live;
    const struct jd_site *user = jd_site_using(sites, site);
    /* A number that is small enough to be anything counts only if it is used as an address. */
    if (address < LEAST_ADDRESS || jd_method_segment_at(sites->method, address) ||
        !jd_process_mapping_at(resolver->process, address) ||
        (!user && !site->reference && address <= UINT32_MAX && site->size < 10))
        return;
    if (user && !user->memory.kind) {
        explain_callee(sites, site, address, false);
        return;
    }
    struct jd_naming native = live->name_native(live, address);
    struct jd_native_symbol symbol;
    bool is_constant = jd_constant_room(resolver, address);
    if (native.kind && is_constant && !is_code(resolver, address) &&
        jd_process_symbol_at(resolver->process, address, &symbol) && symbol.size &&
        symbol.size <= LONGEST_CONSTANT)
        explain_content(sites, site, native, address, symbol.address + symbol.size - address);
    else if (user && is_sole_use(sites, site, user))
        explain_access(resolver, sites, site, user, address,
                       jd_is_transfer(user) ? sizeof address : user->memory.size);
    else if (!native.kind && is_constant && !user && explain_text(sites, site, address))
        return;
    else if (native.symbol && (native.kind || !is_constant || is_code(resolver, address)))
        jd_explain(sites, site, native);
    else if (!user && is_code(resolver, address))
        explain_callee(sites, site, address, true);
}

void jd_explain_outside(struct jd_resolver *resolver, const struct jd_sites *sites)
{
    for (struct jd_site *site = sites->at; site < sites->at + sites->count; site++) {
        const struct jd_operand *memory = &site->memory;
        if (site->is_explained || site->reference == JD_REFERS_TO_PAGE)
            continue;
        if (site->reference == JD_REFERS_TO_CODE) {
            if (!jd_method_segment_at(sites->method, site->target))
                explain_callee(sites, site, site->target, true);
        } else if (site->reference == JD_REFERS_TO_DATA) {
            explain_access(resolver, sites, site, site, site->target, site->data_size);
        } else if (memory->kind && !memory->reg.kind && !memory->index.kind &&
                   !(memory->flags & JD_IS_PER_THREAD) && !site->reference) {
            explain_access(resolver, sites, site, site, (uint64_t)memory->value, memory->size);
        } else if ((site->reference || site->number_size >= 4) &&
                   jd_site_completing(sites, site) == site) {
            explain_address(resolver, sites, site, jd_site_value(site));
        }
    }
}
