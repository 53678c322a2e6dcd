#include "runtime/dotnet/assembly.h"

enum {
    TYPE_REF = 0x01,
    TYPE_DEF = 0x02,
    METHOD_DEF = 0x06,
    NESTED_CLASS = 0x29,
    MOST_NESTING = 16,
    MOST_PARAMETERS = 64,
};

/* A letter for each column: a size, a heap (s, g, b), or one of the
 * `indexes`. Rows can only be found by adding up the tables before them. */
static const char *const columns[JD_ASSEMBLY_TABLES] = {
    "2sggg", "Rss", "4ssTfm",    "f",   "2sb",  "m",   "422sbp", "p",    "22s", "tT",  "Psb",
    "2Cb",   "AKb", "Fb",        "2Sb", "24t",  "4f",  "b",      "te",   "e",   "2sT", "tq",
    "q",     "2sb", "2mH",       "tDD", "s",    "b",   "2Wsr",   "4f",   "44",  "4",   "422224bss",
    "4",     "444", "22224bssb", "4a",  "444a", "4sb", "44ssI",  "44sI", "tt",
};

static const struct {
    char letter;
    uint8_t tag_bits;
    const char *tables; /* each one more than its number, so that none is a NUL */
} indexes[] = {
    {'t', 0, "\x03"},
    {'f', 0, "\x05"},
    {'m', 0, "\x07"},
    {'p', 0, "\x09"},
    {'e', 0, "\x15"},
    {'q', 0, "\x18"},
    {'r', 0, "\x1b"},
    {'a', 0, "\x24"},
    {'T', 2, "\x03\x02\x1c"},
    {'C', 2, "\x05\x09\x18"},
    {'A', 5,
     "\x07\x05\x02\x03\x09\x0a\x0b\x01\x0f\x18\x15\x12\x1b\x1c\x21\x24\x27\x28\x29\x2b\x2d\x2c"},
    {'F', 1, "\x05\x09"},
    {'S', 2, "\x03\x07\x21"},
    {'P', 3, "\x03\x02\x1b\x07\x1c"},
    {'H', 1, "\x15\x18"},
    {'D', 1, "\x07\x0b"},
    {'W', 1, "\x05\x07"},
    {'I', 2, "\x27\x24\x28"},
    {'K', 3, "\x07\x0b"},
    {'R', 2, "\x01\x1b\x24\x02"},
};

static unsigned column_size(const struct jd_assembly *assembly, char letter)
{
    static const char heaps[] = "sgb";
    if (jd_is_digit(letter))
        return (unsigned)(letter - '0');
    if (strchr(heaps, letter))
        return assembly->heap_sizes >> (strchr(heaps, letter) - heaps) & 1 ? 4 : 2;
    for (size_t i = 0; i < JD_COUNT(indexes); i++)
        for (const char *table = indexes[i].tables; indexes[i].letter == letter && *table; table++)
            if (assembly->row_counts[*table - 1] >> (16 - indexes[i].tag_bits))
                return 4;
    return 2;
}

static uint64_t cell(const struct jd_assembly *assembly, unsigned table, uint64_t row,
                     unsigned column)
{
    if (!row || row > assembly->row_counts[table])
        return 0;
    uint64_t at = assembly->tables[table] + (row - 1) * assembly->row_sizes[table];
    for (unsigned i = 0; i < column; i++)
        at += column_size(assembly, columns[table][i]);
    return jd_live_uint(assembly->live, at, column_size(assembly, columns[table][column]));
}

/* The numbers are those of the PE format's headers. */
static uint64_t place_of(struct jd_live *live, uint64_t image, bool is_mapped, uint64_t offset)
{
    uint64_t header = image + jd_live_uint(live, image + 0x3c, 4);
    uint64_t section = header + 24 + jd_live_uint(live, header + 20, 2);
    for (uint64_t left = is_mapped ? 0 : jd_live_uint(live, header + 6, 2); left > 0;
         left--, section += 40) {
        uint64_t inside = offset - jd_live_uint(live, section + 12, 4);
        if (inside < jd_live_uint(live, section + 16, 4))
            return image + jd_live_uint(live, section + 20, 4) + inside;
    }
    return image + offset;
}

static uint64_t find_root(struct jd_live *live, uint64_t image, bool is_mapped)
{
    uint64_t optional = image + jd_live_uint(live, image + 0x3c, 4) + 24;
    uint64_t directories = optional + (jd_live_uint(live, optional, 2) == 0x20b ? 112 : 96);
    uint64_t cli = place_of(live, image, is_mapped, jd_live_uint(live, directories + 112, 4));
    uint64_t root = place_of(live, image, is_mapped, jd_live_uint(live, cli + 8, 4));
    return jd_live_uint(live, root, 4) == jd_load("BSJB", 4, false) ? root : 0;
}

static void read_tables(struct jd_assembly *assembly, uint64_t stream)
{
    struct jd_live *live = assembly->live;
    uint64_t present = jd_live_word(live, stream + 8), at = stream + 24;
    assembly->heap_sizes = (uint8_t)jd_live_uint(live, stream + 6, 1);
    for (unsigned i = 0; i < JD_COUNT(assembly->row_counts); i++) {
        assembly->row_counts[i] = present >> i & 1 ? (uint32_t)jd_live_uint(live, at, 4) : 0;
        at += 4 * (present >> i & 1);
    }
    for (unsigned i = 0; i < JD_ASSEMBLY_TABLES; i++) {
        for (const char *letter = columns[i]; *letter; letter++)
            assembly->row_sizes[i] += (uint8_t)column_size(assembly, *letter);
        assembly->tables[i] = at;
        at += (uint64_t)assembly->row_sizes[i] * assembly->row_counts[i];
    }
}

bool jd_assembly_open(struct jd_assembly *assembly, struct jd_live *live, uint64_t image,
                      bool is_mapped)
{
    *assembly = (struct jd_assembly){.live = live};
    uint64_t root = find_root(live, image, is_mapped), tables = 0;
    uint64_t at = root + 16 + jd_live_uint(live, root + 12, 4) + 4;
    for (uint64_t left = root ? jd_live_uint(live, at - 2, 1) : 0; left > 0; left--) {
        uint64_t stream = root + jd_live_uint(live, at, 4);
        const char *name = jd_live_text(live, at + 8);
        if (!name)
            return false;
        tables = strcmp(name, "#~") == 0 ? stream : tables;
        assembly->strings = strcmp(name, "#Strings") == 0 ? stream : assembly->strings;
        assembly->blobs = strcmp(name, "#Blob") == 0 ? stream : assembly->blobs;
        at += 8 + (strlen(name) / 4 + 1) * 4;
    }
    if (tables)
        read_tables(assembly, tables);
    return tables && assembly->strings && assembly->blobs;
}

static const char *text_in(const struct jd_assembly *assembly, unsigned table, uint64_t row,
                           unsigned column)
{
    return jd_live_text(assembly->live, assembly->strings + cell(assembly, table, row, column));
}

/* The row of the type that a type lies in, or 0. NestedClass is sorted by the inner type. */
static uint64_t outer_type(const struct jd_assembly *assembly, unsigned table, uint64_t row)
{
    if (table == TYPE_REF) {
        uint64_t scope = cell(assembly, TYPE_REF, row, 0);
        return (scope & 3) == 3 ? scope >> 2 : 0;
    }
    for (uint64_t low = 1, high = assembly->row_counts[NESTED_CLASS] + (uint64_t)1; low < high;) {
        uint64_t middle = (low + high) / 2, inner = cell(assembly, NESTED_CLASS, middle, 0);
        if (inner == row)
            return cell(assembly, NESTED_CLASS, middle, 1);
        low = inner < row ? middle + 1 : low;
        high = inner < row ? high : middle;
    }
    return 0;
}

/* Both tables of types have the name in their second column, and the namespace in the third. */
static const char *name_type(const struct jd_assembly *assembly, unsigned table, uint64_t row)
{
    const char *name = text_in(assembly, table, row, 1);
    uint64_t outer;
    for (int depth = 0; name && depth < MOST_NESTING && (outer = outer_type(assembly, table, row));
         depth++) {
        const char *outer_name = text_in(assembly, table, row = outer, 1);
        name = outer_name ? jd_live_printf(assembly->live, "%s+%s", outer_name, name) : NULL;
    }
    const char *space = text_in(assembly, table, row, 2);
    return name && space ? jd_live_printf(assembly->live, "%s.%s", space, name) : name;
}

const char *jd_assembly_name_type(const struct jd_assembly *assembly, uint32_t row)
{
    return name_type(assembly, TYPE_DEF, row);
}

const char *jd_assembly_name_method(const struct jd_assembly *assembly, uint32_t row)
{
    return text_in(assembly, METHOD_DEF, row, 3);
}

/* ---- Signatures (section 23.2) ---- */

struct signature {
    const struct jd_assembly *assembly;
    uint64_t at, end;
    int depth;
};

static uint64_t take_number(struct signature *signature)
{
    struct jd_live *live = signature->assembly->live;
    uint64_t number = signature->at < signature->end ? jd_live_uint(live, signature->at++, 1) : 0;
    unsigned more = number >= 0xc0 ? 3 : number >= 0x80;
    number &= more ? 0x3f : 0x7f;
    while (more--)
        number = number << 8 | jd_live_uint(live, signature->at++, 1);
    return number;
}

static const char *take_type(struct signature *signature);

// NOLINTNEXTLINE(misc-no-recursion): types nest, and `depth` bounds that
static const char *take_types(struct signature *signature, uint64_t count)
{
    const char *list = count <= MOST_PARAMETERS ? "" : NULL;
    for (uint64_t i = 0; list && i < count; i++) {
        const char *type = take_type(signature);
        list = type ? jd_live_printf(signature->assembly->live, "%s%s%s", list, i ? "," : "", type)
                    : NULL;
    }
    return list;
}

// NOLINTNEXTLINE(misc-no-recursion)
static const char *take_parameters(struct signature *signature)
{
    if (take_number(signature) & 0x10) /* the count of generic parameters follows */
        take_number(signature);
    uint64_t count = take_number(signature);
    const char *list = take_type(signature) ? take_types(signature, count) : NULL;
    return list ? jd_live_printf(signature->assembly->live, "(%s)", list) : NULL;
}

// NOLINTNEXTLINE(misc-no-recursion)
static const char *take_compound(struct signature *signature, uint64_t code)
{
    struct jd_live *live = signature->assembly->live;
    if (code == 0x1b) /* a pointer to a function */
        return take_parameters(signature);
    if (code == 0x1f || code == 0x20) /* a modifier's type */
        take_number(signature);
    const char *inner = take_type(signature), *arguments;
    if (!inner || code == 0x1f || code == 0x20)
        return inner;
    switch (code) {
    case 0x0f:
        return jd_live_printf(live, "%s*", inner);
    case 0x10:
        return jd_live_printf(live, "%s&", inner);
    case 0x1d:
        return jd_live_printf(live, "%s[]", inner);
    case 0x14:
        inner = jd_live_printf(live, "%s[rank %u]", inner, (unsigned)take_number(signature));
        for (int list = 0; list < 2; list++) /* sizes and lower bounds */
            for (uint64_t left = take_number(signature) % MOST_PARAMETERS; left > 0; left--)
                take_number(signature);
        return inner;
    case 0x15:
        arguments = take_types(signature, take_number(signature));
        return arguments ? jd_live_printf(live, "%s[%s]", inner, arguments) : NULL;
    default:
        return NULL;
    }
}

// NOLINTNEXTLINE(misc-no-recursion)
static const char *take_type(struct signature *signature)
{
    static const char *const simple[] = {NULL,
                                         "void",
                                         "bool",
                                         "char",
                                         "sbyte",
                                         "byte",
                                         "short",
                                         "ushort",
                                         "int",
                                         "uint",
                                         "long",
                                         "ulong",
                                         "float",
                                         "double",
                                         "string",
                                         [0x16] = "typedref",
                                         [0x18] = "nint",
                                         "nuint",
                                         [0x1c] = "object"};
    uint64_t code = take_number(signature);
    if (code < JD_COUNT(simple) && (!code || simple[code]))
        return simple[code];
    if (code == 0x11 || code == 0x12) {
        uint64_t token = take_number(signature);
        return (token & 3) < 2
                   ? name_type(signature->assembly, token & 1 ? TYPE_REF : TYPE_DEF, token >> 2)
                   : NULL;
    }
    if (code == 0x13 || code == 0x1e)
        return jd_live_printf(signature->assembly->live, "%s%u", code == 0x13 ? "!" : "!!",
                              (unsigned)take_number(signature));
    const char *type = ++signature->depth < MOST_NESTING ? take_compound(signature, code) : NULL;
    signature->depth--;
    return type;
}

const char *jd_assembly_parameters(const struct jd_assembly *assembly, uint32_t method_row)
{
    struct signature signature = {
        assembly, assembly->blobs + cell(assembly, METHOD_DEF, method_row, 4), UINT64_MAX, 0};
    uint64_t size = take_number(&signature);
    signature.end = signature.at + size;
    return take_parameters(&signature);
}
