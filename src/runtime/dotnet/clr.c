#include "runtime/dotnet/clr.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/sort.h"
#include "runtime/dotnet/assembly.h"

/* From version 1 of the contract RuntimeTypeSystem. */
enum {
    CATEGORY_MASK = 0xc0000,
    CATEGORY_ARRAY = 0x80000,
    IS_VECTOR = 0x20000,
    GENERICS_MASK = 0x30,
    HAS_ELEMENTS_BIT = 31,
    HAS_STATICS = 2,
    ROW_SHIFT = 8,
    METHOD_CLASS_MASK = 7,
    METHOD_OF_ARRAY = 4,
    METHOD_IS_INSTANTIATED = 5,
    METHOD_IS_DYNAMIC = 7,
    ROW_BITS = 24,
};

enum {
    WORD = 8,
    LONGEST_DESCRIPTOR = 1 << 20,
    MOST_ARGUMENTS = 32,
    LONGEST_NAME = 4096,
    MOST_NESTING = 16,
    MOST_ROWS = 1 << 20,
};

/* The descriptor is JSON without blanks, in which objects do not nest below a type. A plug-in links
 * this file, and may need no library, so the few numbers are picked out of the text. */
static uint64_t find_number(const char *text, const char *object, const char *member,
                            bool *is_missing)
{
    char key[64];
    (void)snprintf(key, sizeof key, "\"%s\":{", object);
    const char *start = strstr(text, key);
    (void)snprintf(key, sizeof key, "\"%s\":", member);
    const char *at = start ? strstr(start + strlen(object), key) : NULL;
    if (!at || at > start + strcspn(start, "}")) {
        *is_missing = true;
        return 0;
    }
    at += strlen(key);
    return strtoull(at + strspn(at, "[\""), NULL, 0);
}

static bool read_descriptor(struct jd_clr *clr, const char *text, uint64_t pointers)
{
    struct jd_live *live = clr->live;
    bool is_missing = false;
#define JD_FIND(member, type, field) clr->at.member = find_number(text, type, field, &is_missing);
    JD_CLR_FACTS(JD_FIND)
#undef JD_FIND
    clr->token_bits = find_number(text, "globals", "MethodDescTokenRemainderBitCount", &is_missing);
    clr->method_alignment = find_number(text, "globals", "MethodDescAlignment", &is_missing);
    static const char *const names[] = {"AppDomain", "StringMethodTable", "PlatformMetadata"};
    uint64_t variables[JD_COUNT(names)];
    for (size_t i = 0; i < JD_COUNT(names); i++)
        variables[i] = jd_live_word(
            live, pointers + WORD * find_number(text, "globals", names[i], &is_missing));
    clr->domain = variables[0];
    clr->string_type = variables[1];
    clr->precode_page_size =
        jd_live_uint(live, variables[2] + clr->at.precodes + clr->at.precode_page_size, 4);
    return find_number(text, "contracts", "RuntimeTypeSystem", &is_missing) == 1 && !is_missing &&
           clr->token_bits > 0 && clr->token_bits < ROW_BITS;
}

struct jd_clr *jd_clr_open(struct jd_live *live)
{
    struct {
        char magic[8];
        uint32_t flags, size;
        uint64_t text;
        uint32_t pointer_count, padding;
        uint64_t pointers;
    } header;
    uint64_t address =
        jd_live_symbol(live, "libcoreclr.so", "DotNetRuntimeContractDescriptor", NULL);
    if (!jd_live_bytes(live, address, &header, sizeof header) ||
        memcmp(header.magic, "DNCCDAC", sizeof header.magic) != 0 ||
        header.size > LONGEST_DESCRIPTOR)
        return NULL;
    char *text = jd_arena_zeroed(&live->round.arena, header.size + 1, 1);
    struct jd_clr *clr = jd_arena_zeroed(&live->lasting.arena, 1, sizeof *clr);
    if (!text || !clr || !jd_live_bytes(live, header.text, text, header.size))
        return NULL;
    clr->live = live;
    return read_descriptor(clr, text, header.pointers) ? clr : NULL;
}

/* NULL for an assembly that was built at run time. */
static const struct jd_assembly *assembly_of(struct jd_clr *clr, uint64_t type)
{
    struct jd_live *live = clr->live;
    uint64_t module = jd_live_word(live, type + clr->at.type_module);
    const struct jd_naming *known = jd_memo_find(&live->round, JD_ASK_ASSEMBLY, module);
    if (known)
        return (const void *)known->symbol;
    uint64_t image = jd_live_word(live, jd_live_word(live, module + clr->at.module_assembly) +
                                            clr->at.file_image);
    uint64_t layout = jd_live_word(live, image + clr->at.image_layout);
    struct jd_assembly *assembly = jd_arena_alloc(&live->round.arena, sizeof *assembly);
    if (assembly &&
        !jd_assembly_open(assembly, live, jd_live_word(live, layout + clr->at.layout_base),
                          jd_live_uint(live, layout + clr->at.layout_flags, 4) & 1))
        assembly = NULL;
    jd_memo_put(&live->round, JD_ASK_ASSEMBLY, module,
                (struct jd_naming){(const void *)assembly, NULL, 0});
    return assembly;
}

/* 0 unless `type` is a method table: that leads to its class, perhaps by way of the table that all
 * instantiations share, and the class leads back. */
static uint64_t class_of(struct jd_clr *clr, uint64_t type)
{
    struct jd_live *live = clr->live;
    uint64_t class = type % WORD ? 0 : jd_live_word(live, type + clr->at.type_class);
    if (class & 1) {
        type = class - 1;
        class = jd_live_word(live, type + clr->at.type_class);
    }
    return class && jd_live_word(live, class + clr->at.class_type) == type ? class : 0;
}

static const char *name_type(struct jd_clr *clr, uint64_t type, int depth);

// NOLINTNEXTLINE(misc-no-recursion): types nest, and `depth` bounds that
static const char *with_arguments(struct jd_clr *clr, const char *name, uint64_t arguments,
                                  uint64_t count, int depth)
{
    for (uint64_t i = 0; name && i < count; i++) {
        const char *argument =
            name_type(clr, jd_live_word(clr->live, arguments + i * WORD), depth + 1);
        name = argument && count <= MOST_ARGUMENTS && strlen(name) < LONGEST_NAME
                   ? jd_live_printf(clr->live, "%s%s%s%s", name, i ? "," : "[", argument,
                                    i + 1 == count ? "]" : "")
                   : NULL;
    }
    return name;
}

// NOLINTNEXTLINE(misc-no-recursion)
static const char *name_type_anew(struct jd_clr *clr, uint64_t type, int depth)
{
    struct jd_live *live = clr->live;
    uint64_t class = class_of(clr, type);
    if (!class || depth == MOST_NESTING)
        return NULL;
    uint64_t flags = jd_live_uint(live, type + clr->at.type_flags, 4);
    uint64_t instances = jd_live_word(live, type + clr->at.type_instances);
    if ((flags & CATEGORY_MASK) == CATEGORY_ARRAY) {
        const char *element = name_type(clr, instances, depth + 1);
        unsigned rank = (unsigned)jd_live_uint(live, class + clr->at.class_rank, 1);
        return !element            ? NULL
               : flags & IS_VECTOR ? jd_live_printf(live, "%s[]", element)
                                   : jd_live_printf(live, "%s[rank %u]", element, rank);
    }
    const struct jd_assembly *assembly = assembly_of(clr, type);
    uint32_t row = (uint32_t)jd_live_uint(live, type + clr->at.type_flags2, 4) >> ROW_SHIFT;
    const char *name = assembly ? jd_assembly_name_type(assembly, row) : NULL;
    if (flags >> HAS_ELEMENTS_BIT || !(flags & GENERICS_MASK))
        return name;
    /* The type's own dictionary comes after those of its bases, and starts with its arguments. */
    uint64_t dictionaries = jd_live_uint(live, instances - WORD + clr->at.dictionary_count, 2);
    return with_arguments(clr, name, jd_live_word(live, instances + (dictionaries - 1) * WORD),
                          jd_live_uint(live, instances - WORD + clr->at.argument_count, 2), depth);
}

// NOLINTNEXTLINE(misc-no-recursion)
static const char *name_type(struct jd_clr *clr, uint64_t type, int depth)
{
    struct jd_memo *memo = &clr->live->round;
    const struct jd_naming *known = jd_memo_find(memo, JD_ASK_TYPE, type);
    return known ? known->symbol
                 : jd_memo_put(memo, JD_ASK_TYPE, type,
                               (struct jd_naming){name_type_anew(clr, type, depth), NULL, 0})
                       .symbol;
}

const char *jd_clr_name_type(struct jd_clr *clr, uint64_t method_table)
{
    return name_type(clr, method_table, 0);
}

/* Descriptors lie in chunks, and a chunk has their type and the upper part of their rows. */
static const char *name_method_anew(struct jd_clr *clr, uint64_t method)
{
    struct jd_live *live = clr->live;
    const struct jd_clr_facts *at = &clr->at;
    uint64_t index = jd_live_uint(live, method + at->method_index, 1);
    uint64_t chunk = method - index * clr->method_alignment - at->chunk_size;
    uint64_t type = jd_live_word(live, chunk + at->chunk_type);
    uint64_t kind = jd_live_uint(live, method + at->method_flags, 2) & METHOD_CLASS_MASK;
    const char *type_name = method % WORD ? NULL : jd_clr_name_type(clr, type);
    const struct jd_assembly *assembly = type_name ? assembly_of(clr, type) : NULL;
    if (!assembly || kind == METHOD_OF_ARRAY || kind == METHOD_IS_DYNAMIC ||
        index > jd_live_uint(live, chunk + at->chunk_length, 1))
        return NULL;

    unsigned bits = (unsigned)clr->token_bits;
    uint32_t row =
        (uint32_t)(jd_bits(jd_live_uint(live, chunk + at->chunk_tokens, 2), 0, ROW_BITS - bits)
                       << bits |
                   jd_bits(jd_live_uint(live, method + at->method_token, 2), 0, bits));
    const char *name = jd_assembly_name_method(assembly, row);
    if (kind == METHOD_IS_INSTANTIATED)
        name = with_arguments(clr, name, jd_live_word(live, method + at->method_arguments),
                              jd_live_uint(live, method + at->method_argument_count, 2), 0);
    const char *parameters = name ? jd_assembly_parameters(assembly, row) : NULL;
    return parameters ? jd_live_printf(live, "%s::%s%s", type_name, name, parameters) : NULL;
}

const char *jd_clr_name_method(struct jd_clr *clr, uint64_t descriptor)
{
    struct jd_memo *memo = &clr->live->round;
    const struct jd_naming *known = jd_memo_find(memo, JD_ASK_MANAGED_METHOD, descriptor);
    return known ? known->symbol
                 : jd_memo_put(memo, JD_ASK_MANAGED_METHOD, descriptor,
                               (struct jd_naming){name_method_anew(clr, descriptor), NULL, 0})
                       .symbol;
}

static void add_statics_of_module(struct jd_clr *clr, uint64_t module)
{
    struct jd_live *live = clr->live;
    const struct jd_clr_facts *at = &clr->at;
    uint64_t types = jd_live_word(live, module + at->module_types + at->map_data);
    uint64_t count = jd_live_uint(live, module + at->module_types + at->map_count, 4);
    for (uint64_t i = 0; i < JD_MIN(count, MOST_ROWS); i++) {
        uint64_t type = jd_live_word(live, types + i * WORD) & ~(uint64_t)(WORD - 1);
        if (!type || !(jd_live_uint(live, type + at->type_flags2, 4) & HAS_STATICS))
            continue;
        uint64_t auxiliary = jd_live_word(live, type + at->type_auxiliary),
                 info = auxiliary - at->statics_size;
        JD_APPEND(&live->round.arena, clr->statics,
                  (struct jd_statics){auxiliary, 4, type, "initialization"});
        uint64_t size = WORD * jd_live_uint(live, class_of(clr, type) + at->class_statics, 2);
        for (int holds_objects = 0; holds_objects < 2; holds_objects++) {
            /* The lowest bit says whether the type is initialized. */
            uint64_t start = jd_live_word(live, info + (holds_objects ? at->statics_objects
                                                                      : at->statics_values)) &
                             ~(uint64_t)1;
            if (start)
                JD_APPEND(
                    &live->round.arena, clr->statics,
                    (struct jd_statics){start, size, type,
                                        holds_objects ? "static references" : "static values"});
        }
    }
}

static void find_statics(struct jd_clr *clr)
{
    struct jd_live *live = clr->live;
    const struct jd_clr_facts *at = &clr->at;
    memset(&clr->statics, 0, sizeof clr->statics);
    uint64_t list = jd_live_word(live, clr->domain) + at->domain_assemblies;
    uint64_t left = jd_live_uint(live, list + at->list_count, 2), size = 1;
    for (uint64_t block = list + at->list_block; left && size;
         block = jd_live_word(live, block + at->block_next)) {
        size = jd_live_uint(live, block + at->block_size, 4);
        for (uint64_t i = 0; i < size && left; i++, left--) {
            uint64_t assembly =
                jd_live_word(live, jd_live_word(live, block + at->block_items + i * WORD));
            add_statics_of_module(clr, jd_live_word(live, assembly + at->assembly_module));
        }
    }
    JD_SORT(&live->round.arena, clr->statics);
}

struct jd_naming jd_clr_name_static(struct jd_clr *clr, uint64_t address)
{
    if (!jd_memo_find(&clr->live->round, JD_ASK_STATICS, 0)) {
        find_statics(clr);
        jd_memo_put(&clr->live->round, JD_ASK_STATICS, 0, (struct jd_naming){0});
    }
    size_t after = JD_LOWER_BOUND(clr->statics, address + 1);
    const struct jd_statics *statics = after ? &clr->statics.at[after - 1] : NULL;
    const char *type = statics && address - statics->start < statics->size
                           ? jd_clr_name_type(clr, statics->type)
                           : NULL;
    if (!type)
        return (struct jd_naming){0};
    return (struct jd_naming){jd_live_printf(clr->live, "%s of %s", statics->what, type), "static",
                              (int64_t)(address - statics->start)};
}
