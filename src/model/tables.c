#include "model/tables.h"

static const char *copy(struct jd_arena *arena, const char *text)
{
    return text ? jd_arena_string(arena, text) : "";
}

static const char **copy_all(struct jd_arena *arena, const char *const *texts, size_t count)
{
    const char **copies = (const char **)jd_arena_zeroed(arena, count, sizeof *copies);
    for (size_t i = 0; copies && i < count; i++)
        copies[i] = copy(arena, texts[i]);
    return copies;
}

bool jd_is_register_name(const char *name)
{
    static const char allowed[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    size_t size = name ? strspn(name, allowed) : 0;
    return size && size <= JD_MAX_REGISTER_NAME && !name[size];
}

bool jd_method_add_table(struct jitdis_method *method, const char *title, const char *base,
                         const char *const *columns, size_t column_count)
{
    struct jd_arena *arena = &method->arena;
    if (method->tables.count == JD_MAX_VM_TABLES || column_count > JD_MAX_COLUMNS ||
        (base && !jd_is_register_name(base)))
        return false;
    struct jd_vm_table table = {copy(arena, title), base ? copy(arena, base) : NULL,
                                copy_all(arena, columns, column_count), column_count};
    if (!arena->failed)
        JD_APPEND(arena, method->tables, table);
    return true;
}

bool jd_method_add_alias(struct jitdis_method *method, const char *name, const char *alias)
{
    if (method->aliases.count == JD_MAX_ALIASES || !jd_is_register_name(name) ||
        !jd_is_register_name(alias))
        return false;
    JD_APPEND(&method->arena, method->aliases,
              (struct jd_alias){copy(&method->arena, name), copy(&method->arena, alias)});
    return true;
}

void jd_table_add_row(struct jd_arena *arena, struct jd_vm_table *table, enum jitdis_place place,
                      uint64_t key, const char *const *cells, const char *note)
{
    bool is_placed = place != JITDIS_NOWHERE;
    JD_APPEND(arena, table->rows,
              (struct jd_table_row){is_placed ? key : UINT64_MAX,
                                    place,
                                    copy_all(arena, cells, table->column_count),
                                    {key - (place == JITDIS_ENDING_AT), is_placed ? note : NULL,
                                     .kind = JD_NOTE_OPERAND}});
}

const char *jd_usual_row_note(struct jd_arena *arena, const char *lead, const char *const *cells,
                              size_t count)
{
    size_t size = lead ? strlen(lead) : 0;
    for (size_t i = 0; i < count; i++)
        size += cells[i] ? strlen(cells[i]) + 2 : 0;
    char *note = jd_arena_alloc(arena, size + 1);
    if (!note)
        return NULL;
    char *end = stpcpy(note, lead ? lead : "");
    const char *separator = end > note ? ": " : "";
    for (size_t i = 0; i < count; i++) {
        if (cells[i] && *cells[i]) {
            end = stpcpy(stpcpy(end, separator), cells[i]);
            separator = ", ";
        }
    }
    return end > note ? note : NULL;
}
