/* The builder's tables: each kind is a title, columns, and words for the instruction. */
#include "model/tables.h"

#include <inttypes.h>

#include "api/builder.h"

#define TEXTS(...) ((const char *const[]){__VA_ARGS__})
#define KIND(title, ...)                                                                           \
    ((struct kind){title, NULL, TEXTS(__VA_ARGS__), JD_COUNT(TEXTS(__VA_ARGS__))})

struct kind {
    const char *title, *base;
    const char *const *columns;
    size_t column_count;
};

size_t jitdis_add_table(struct jitdis_builder *builder, const char *title, const char *base,
                        const char *const *columns, size_t column_count)
{
    if (!jd_builder_check(builder, columns || !column_count, "a table's columns are NULL"))
        return SIZE_MAX;
    size_t number = builder->method->tables.count;
    jd_builder_check(builder,
                     jd_method_add_table(builder->method, title, base, columns, column_count),
                     "there may be 256 tables of 64 columns, and a base is a register's bare name");
    return number < builder->method->tables.count ? number : SIZE_MAX;
}

static bool has_table(struct jitdis_builder *builder, size_t table)
{
    return builder && !builder->method->arena.failed &&
           jd_builder_check(builder, table < builder->method->tables.count,
                            "a row was added to a table that does not exist");
}

static void add_row(struct jitdis_builder *builder, size_t number, enum jitdis_place place,
                    int64_t offset, const char *const *cells, const char *note)
{
    if (!has_table(builder, number) ||
        !jd_builder_check(builder, (unsigned)place <= JITDIS_NOWHERE, "a row has no known place"))
        return;
    struct jd_vm_table *table = &builder->method->tables.at[number];
    jd_table_add_row(&builder->method->arena, table,
                     table->base && place == JITDIS_ENDING_AT ? JITDIS_AT : place,
                     table->base ? (uint64_t)offset : jd_builder_address(builder, offset), cells,
                     note);
}

void jitdis_add_row(struct jitdis_builder *builder, size_t table, enum jitdis_place place,
                    int64_t offset, const char *const *cells)
{
    if (!has_table(builder, table))
        return;
    const struct jd_vm_table *known = &builder->method->tables.at[table];
    if (jd_builder_check(builder, cells || !known->column_count, "a row's cells are NULL"))
        add_row(builder, table, place, offset, cells,
                jd_usual_row_note(&builder->method->arena, known->base ? NULL : known->title, cells,
                                  known->column_count));
}

static size_t table_of(struct jitdis_builder *builder, struct kind kind)
{
    for (size_t i = 0; i < builder->method->tables.count; i++) {
        const struct jd_vm_table *table = &builder->method->tables.at[i];
        if (strcmp(table->title, kind.title) == 0 && table->column_count == kind.column_count &&
            strcmp(table->base ? table->base : "", kind.base ? kind.base : "") == 0)
            return i;
    }
    return jitdis_add_table(builder, kind.title, kind.base, kind.columns, kind.column_count);
}

static const char *join(struct jitdis_builder *builder, const char *lead, const char *first,
                        const char *second)
{
    return jd_usual_row_note(&builder->method->arena, lead, TEXTS(first, second), 2);
}

static const char *address_text(struct jitdis_builder *builder, const char *lead, int64_t offset)
{
    return jd_arena_printf(&builder->method->arena, "%s0x%" PRIx64, lead,
                           jd_builder_address(builder, offset));
}

void jitdis_add_entry_point(struct jitdis_builder *builder, int64_t offset, const char *kind)
{
    if (!builder)
        return;
    jitdis_add_label(builder, offset, join(builder, "entry point", kind, NULL));
    add_row(builder, table_of(builder, KIND("entry points", "kind")), JITDIS_AT, offset,
            TEXTS(kind), NULL);
}

void jitdis_add_handler(struct jitdis_builder *builder, int64_t start, int64_t end, int64_t handler,
                        const char *catches)
{
    if (!builder)
        return;
    jitdis_add_label(builder, handler, join(builder, "exception handler", catches, NULL));
    add_row(builder, table_of(builder, KIND("exception handlers", "end", "handler", "catches")),
            JITDIS_AT, start,
            TEXTS(address_text(builder, "", end), address_text(builder, "", handler), catches),
            join(builder, "try", address_text(builder, "up to ", end),
                 address_text(builder, "handler at ", handler)));
}

void jitdis_add_call_site(struct jitdis_builder *builder, enum jitdis_place place, int64_t offset,
                          const char *kind, const char *target)
{
    if (!builder)
        return;
    if (place != JITDIS_NOWHERE)
        jitdis_add_relocation(builder, (int64_t)((uint64_t)offset - (place == JITDIS_ENDING_AT)),
                              kind, target, 0);
    add_row(builder, table_of(builder, KIND("call sites", "kind", "target")), place, offset,
            TEXTS(kind, target), NULL);
}

void jitdis_add_stack_map(struct jitdis_builder *builder, enum jitdis_place place, int64_t offset,
                          const char *live)
{
    if (builder)
        add_row(builder, table_of(builder, KIND("stack maps", "live")), place, offset, TEXTS(live),
                join(builder, "stack map", live, NULL));
}

void jitdis_add_deopt_point(struct jitdis_builder *builder, enum jitdis_place place, int64_t offset,
                            uint64_t id, const char *reason)
{
    const char *lead =
        builder ? jd_arena_printf(&builder->method->arena, "deopt %" PRIu64, id) : NULL;
    if (lead)
        add_row(builder, table_of(builder, KIND("deoptimization points", "id", "reason")), place,
                offset, TEXTS(strchr(lead, ' ') + 1, reason), join(builder, lead, reason, NULL));
}

void jitdis_add_pc_descriptor(struct jitdis_builder *builder, enum jitdis_place place,
                              int64_t offset, const char *kind, const char *details)
{
    if (builder)
        add_row(builder, table_of(builder, KIND("pc descriptors", "kind", "details")), place,
                offset, TEXTS(kind, details), join(builder, "pc", kind, details));
}

void jitdis_add_variable(struct jitdis_builder *builder, int64_t start, int64_t end,
                         const char *name, const char *location)
{
    if (builder)
        add_row(builder, table_of(builder, KIND("variables", "end", "name", "location")), JITDIS_AT,
                start, TEXTS(address_text(builder, "", end), name, location),
                join(builder, name, location, address_text(builder, "up to ", end)));
}

void jitdis_add_embedded_pointer(struct jitdis_builder *builder, int64_t offset, const char *object)
{
    if (!builder)
        return;
    jitdis_add_relocation(builder, offset, "embedded pointer", object, 0);
    add_row(builder, table_of(builder, KIND("embedded pointers", "object")), JITDIS_AT, offset,
            TEXTS(object), NULL);
}

void jitdis_add_pool_entry(struct jitdis_builder *builder, const char *base, int64_t displacement,
                           const char *object)
{
    if (jd_builder_check(builder, base, "a pool needs a base register"))
        jitdis_add_row(builder,
                       table_of(builder, (struct kind){"object pool", base, TEXTS("object"), 1}),
                       JITDIS_AT, displacement, TEXTS(object));
}

void jitdis_add_register_alias(struct jitdis_builder *builder, const char *name, const char *alias)
{
    if (builder)
        jd_builder_check(
            builder, jd_method_add_alias(builder->method, name, alias),
            "there may be 256 aliases, each of 1 to 31 letters, digits or underscores");
}
