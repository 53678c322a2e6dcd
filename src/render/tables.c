#include "render/tables.h"

#include "render/text/color.h"
#include "render/value.h"

enum {
    WIDEST_COLUMN = 40, /* a longer cell pushes the rest of its own row aside */
};

static const char *alias_of(const struct jitdis_method *method, const char *name, size_t size)
{
    for (size_t i = 0; i < method->aliases.count; i++)
        if (strncmp(method->aliases.at[i].name, name, size) == 0 &&
            !method->aliases.at[i].name[size])
            return method->aliases.at[i].alias;
    return NULL;
}

char *jd_apply_aliases(const struct jitdis_method *method, char *text, char *end)
{
    char copy[JD_TEXT_ROOM + 1];
    *(char *)mempcpy(copy, text, (size_t)(end - text)) = '\0';
    const char *at = copy + strcspn(copy, " ");
    char *out = text + (at - copy);
    while (*at) {
        size_t size = JD_MAX(strspn(at, "abcdefghijklmnopqrstuvwxyz0123456789"), 1);
        const char *alias = *at >= 'a' ? alias_of(method, at, size) : NULL;
        bool fits = (size_t)(out - text) + strlen(at) + JD_MAX_REGISTER_NAME < JD_TEXT_ROOM;
        out = alias && fits ? jd_put(out, alias) : mempcpy(out, at, size);
        at += size;
    }
    return out;
}

char *jd_put_row_key(char *out, const struct jitdis_method *method, const struct jd_vm_table *table,
                     const struct jd_table_row *row)
{
    if (row->place == JITDIS_NOWHERE) {
        out = jd_put(out, "-");
    } else if (table->base) {
        const char *alias = alias_of(method, table->base, strlen(table->base));
        bool is_negative = (int64_t)row->key < 0;
        out = jd_put(jd_put(jd_put(out, "["), alias ? alias : table->base),
                     is_negative ? " - " : " + ");
        out = jd_put(jd_put_hex(out, is_negative ? -row->key : row->key), "]");
    } else {
        out = jd_put_hex(out, row->key);
    }
    *out = '\0';
    return out;
}

static size_t width_of(const char *text)
{
    size_t width = 0;
    for (; *text && width < WIDEST_COLUMN; text++)
        width += ((uint8_t)*text & 0xc0) != 0x80;
    return width;
}

struct layout {
    struct jd_output *output;
    enum jd_escape escape;
    size_t widths[1 + JD_MAX_COLUMNS];
};

static void widen(struct layout *layout, const char *key, const char *const *cells, size_t count)
{
    for (size_t i = 0; i <= count; i++)
        layout->widths[i] = JD_MAX(layout->widths[i], width_of(i ? cells[i - 1] : key));
}

static void write_row(const struct layout *layout, const char *key, const char *const *cells,
                      size_t count)
{
    while (count && !*cells[count - 1])
        count--;
    size_t blanks = 4;
    for (size_t i = 0; i <= count; i++) {
        const char *cell = i ? cells[i - 1] : key;
        jd_printf(layout->output, "%*s", (int)blanks, "");
        jd_write_text(layout->output, layout->escape, cell);
        blanks = layout->widths[i] - width_of(cell) + 2;
    }
    jd_puts(layout->output, "\n");
}

static void write_table(struct layout layout, const struct jitdis_method *method,
                        const struct jd_vm_table *table)
{
    char key[JD_ROW_KEY_ROOM];
    const char *heading = table->base ? "slot" : "address";
    widen(&layout, heading, table->columns, table->column_count);
    for (size_t i = 0; i < table->rows.count; i++) {
        jd_put_row_key(key, method, table, &table->rows.at[i]);
        widen(&layout, key, table->rows.at[i].cells, table->column_count);
    }
    write_row(&layout, heading, table->columns, table->column_count);
    for (size_t i = 0; i < table->rows.count; i++) {
        jd_put_row_key(key, method, table, &table->rows.at[i]);
        write_row(&layout, key, table->rows.at[i].cells, table->column_count);
    }
}

void jd_write_tables(struct jd_output *output, enum jd_escape escape,
                     const struct jitdis_method *method, bool color)
{
    for (size_t i = 0; i < method->tables.count; i++) {
        jd_puts(output, color ? "  " JD_COLOR_TITLE : "  ");
        jd_write_text(output, escape, method->tables.at[i].title);
        jd_puts(output, color ? JD_COLOR_OFF ":\n" : ":\n");
        write_table((struct layout){output, escape}, method, &method->tables.at[i]);
    }
}
