/* Names for the objects that V8's code holds. An object that has moved leaves its new address in
 * place of its map, so it fails the check here instead of getting another's name. */
#include "runtime/v8/heap.h"

#include <inttypes.h>

enum {
    MOST_TRANSITIONS = 1024,
    FUNCTION_TYPES = 20,
    MOST_INLINED_NAMES = 75, /* a scope with more locals keeps their names in one table */
};

static bool is_pointer(uint64_t value)
{
    return value % JD_V8_WORD == 1;
}

static unsigned type_in(struct jd_v8 *v8, uint64_t map)
{
    return (unsigned)jd_live_uint_now(v8->live, map - 1 + v8->at.map_type, 2);
}

unsigned jd_v8_type_of(struct jd_v8 *v8, uint64_t object)
{
    uint64_t map = is_pointer(object) ? jd_v8_field(v8, object, 0) : 0;
    uint8_t start[2 * JD_V8_WORD];
    if (!is_pointer(map) || v8->at.map_type > sizeof start - 2 ||
        v8->live->read(v8->live, map - 1, start, sizeof start) != sizeof start)
        return JD_V8_NO_TYPE;
    uint64_t meta_map = jd_load(start, JD_V8_WORD, false);
    return is_pointer(meta_map) &&
                   jd_live_uint(v8->live, meta_map - 1 + v8->at.map_type, 2) == v8->at.type_map
               ? (unsigned)jd_load(start + v8->at.map_type, 2, false)
               : JD_V8_NO_TYPE;
}

typedef const char *string_reader(struct jd_live *live, uint64_t address, uint64_t length,
                                  unsigned unit);

/* NULL unless it is a string whose characters lie in one piece on the heap. */
static const char *read_string(struct jd_v8 *v8, uint64_t string, string_reader *read)
{
    const struct jd_v8_facts *at = &v8->at;
    unsigned type = jd_v8_type_of(v8, string);
    if (type < at->first_non_string && (type & at->string_form_mask) == at->string_is_thin) {
        string = jd_v8_field(v8, string, at->string_actual);
        type = jd_v8_type_of(v8, string);
    }
    if (type >= at->first_non_string || (type & at->string_form_mask) != at->string_is_flat)
        return NULL;
    return read(v8->live, string - 1 + at->string_characters,
                jd_live_uint_now(v8->live, string - 1 + at->string_length, 4),
                type & at->string_is_narrow ? 1 : 2);
}

/* A function's scope has the names of its locals, a word about each, and then its own name: the
 * given one, and after another word the inferred one. */
static const char *name_in_scope(struct jd_v8 *v8, uint64_t scope)
{
    uint64_t locals = jd_v8_field(v8, scope, (1 + v8->at.scope_locals) * JD_V8_WORD) >> 32;
    uint64_t first =
        1 + v8->at.scope_variables + locals + (locals < MOST_INLINED_NAMES ? locals : 1);
    for (uint64_t i = first; i < first + 3; i++) {
        const char *name =
            read_string(v8, jd_v8_field(v8, scope, i * JD_V8_WORD), jd_live_characters);
        if (name)
            return *name ? name
                         : read_string(v8, jd_v8_field(v8, scope, (i + 2) * JD_V8_WORD),
                                       jd_live_characters);
    }
    return NULL;
}

static const char *name_of_shared(struct jd_v8 *v8, uint64_t shared)
{
    uint64_t holder = jd_v8_field(v8, shared, v8->at.shared_name);
    const char *name = jd_v8_type_of(v8, holder) == v8->at.type_scope
                           ? name_in_scope(v8, holder)
                           : read_string(v8, holder, jd_live_characters);
    return name && *name ? name : NULL;
}

static const char *name_function(struct jd_v8 *v8, const char *word, uint64_t shared)
{
    const char *name = name_of_shared(v8, shared);
    if (!name)
        return NULL;
    uint64_t script = jd_v8_field(v8, shared, v8->at.shared_script | v8->at.shared_script_or_debug);
    const char *file =
        jd_v8_type_of(v8, script) == v8->at.type_script
            ? read_string(v8, jd_v8_field(v8, script, v8->at.script_name), jd_live_characters)
            : NULL;
    if (!file || !*file)
        return jd_live_printf(v8->live, "%s %s", word, name);
    const char *slash = strrchr(file, '/');
    return jd_live_printf(v8->live, "%s %s (%s)", word, name, slash ? slash + 1 : file);
}

/* Classes and built-in constructors have types of their own, next to that of plain functions. */
static bool is_function(struct jd_v8 *v8, uint64_t object, unsigned type)
{
    return type + FUNCTION_TYPES - v8->at.type_function < (uint64_t)2 * FUNCTION_TYPES &&
           jd_v8_type_of(v8, jd_v8_field(v8, object, v8->at.function_shared)) == v8->at.type_shared;
}

/* The constructor's name, or else V8's own for the type. */
static const char *name_class(struct jd_v8 *v8, uint64_t map)
{
    uint64_t constructor = map;
    unsigned type = (unsigned)v8->at.type_map;
    for (int i = 0; i < MOST_TRANSITIONS && type == v8->at.type_map; i++) {
        constructor = jd_v8_field(v8, constructor, v8->at.map_constructor);
        type = jd_v8_type_of(v8, constructor);
    }
    const char *name =
        is_function(v8, constructor, type)
            ? name_of_shared(v8, jd_v8_field(v8, constructor, v8->at.function_shared))
            : NULL;
    type = type_in(v8, map);
    for (size_t i = 0; !name && i < v8->types.count; i++)
        if (v8->types.at[i].number == type)
            name = v8->types.at[i].name;
    if (!name && type >= v8->at.first_context && type <= v8->at.last_context)
        name = "Context";
    return name ? name : jd_live_printf(v8->live, "type %u", type);
}

/* A map is known by its class and a hash of its layout: the kind of elements, and the properties
 * in their order. */
static const char *name_map(struct jd_v8 *v8, uint64_t map)
{
    struct jd_live *live = v8->live;
    const struct jd_v8_facts *at = &v8->at;
    uint64_t count =
        (jd_live_uint_now(live, map - 1 + at->map_bits3, 4) & at->own_mask) >> (at->own_shift & 31);
    uint64_t hash =
        type_in(v8, map) | jd_live_uint_now(live, map - 1 + at->map_bits2, 1) << 16 | count << 24;
    uint64_t descriptors = jd_v8_field(v8, map, at->map_descriptors);
    for (uint64_t i = 0; i < count; i++) {
        uint64_t key = jd_v8_field(v8, descriptors,
                                   at->descriptors_start +
                                       (i * at->descriptor_size + at->descriptor_key) * JD_V8_WORD);
        const char *name = read_string(v8, key, jd_live_characters);
        if (!name && jd_v8_type_of(v8, key) == JD_V8_NO_TYPE)
            return NULL;
        hash = jd_hash_text(name ? name : "", hash);
    }
    const char *class = name_class(v8, map);
    return class
               ? jd_live_printf(live, "map of %s #%08" PRIx64, class, jd_hash_text("", hash) >> 32)
               : NULL;
}

static const char *name_number(struct jd_v8 *v8, uint64_t number)
{
    uint64_t bits = jd_v8_field(v8, number, v8->at.number_value);
    double value;
    memcpy(&value, &bits, sizeof value);
    return jd_live_printf(v8->live, "number %.17g", value);
}

static const char *name_bytecode(struct jd_v8 *v8, uint64_t array)
{
    uint64_t hash;
    return jd_live_hash_characters(v8->live, array - 1 + v8->at.bytecode_data,
                                   jd_v8_field(v8, array, v8->at.array_length) >> 32, 1, &hash)
               ? jd_live_printf(v8->live, "bytecode #%016" PRIx64, hash)
               : NULL;
}

static const char *name_by_type(struct jd_v8 *v8, uint64_t object, unsigned type)
{
    const struct jd_v8_facts *at = &v8->at;
    if (type < at->first_non_string)
        return read_string(v8, object, jd_live_name_string);
    if (type == at->type_map)
        return name_map(v8, object);
    if (type == at->type_bytecode)
        return name_bytecode(v8, object);
    if (type == at->type_number)
        return name_number(v8, object);
    if (is_function(v8, object, type))
        return name_function(v8, "function", jd_v8_field(v8, object, at->function_shared));
    if (type == at->type_shared)
        return name_function(v8, "code of", object);
    /* Such a cell holds a global variable, and starts with its name. */
    const char *global =
        type == at->type_property_cell
            ? read_string(v8, jd_v8_field(v8, object, JD_V8_WORD), jd_live_characters)
            : NULL;
    return global && *global ? jd_live_printf(v8->live, "global %s", global) : NULL;
}

static const char *name_object_anew(struct jd_v8 *v8, uint64_t object)
{
    unsigned type = jd_v8_type_of(v8, object);
    if (type == JD_V8_NO_TYPE)
        return NULL;
    uint64_t map = jd_v8_field(v8, object, 0);
    const char *name = jd_v8_name_root(v8, object);
    if (!name)
        name = name_by_type(v8, object, type);
    const char *class = name                             ? NULL
                        : type < v8->at.first_non_string ? "String"
                                                         : name_class(v8, map);
    if (class)
        name = jd_live_printf(v8->live, "a '%s'", class);
    return jd_v8_field(v8, object, 0) == map ? name : NULL;
}

const char *jd_v8_name_object(struct jd_v8 *v8, uint64_t object)
{
    if (!is_pointer(object))
        return NULL;
    struct jd_memo *memo = &v8->live->round;
    int64_t print = (int64_t)jd_live_fingerprint(v8->live, object - 1);
    const struct jd_naming *known = jd_memo_find(memo, JD_ASK_HEAP_OBJECT, object);
    if (known && known->offset == print)
        return known->symbol;
    return jd_memo_put(memo, JD_ASK_HEAP_OBJECT, object,
                       (struct jd_naming){name_object_anew(v8, object), NULL, print})
        .symbol;
}
