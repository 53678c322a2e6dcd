/* The tables of a VM, and the names that it gives to registers. */
#ifndef JD_MODEL_TABLES_H
#define JD_MODEL_TABLES_H

#include "jitdis/tables.h"
#include "model/method.h"

#define JD_MAX_VM_TABLES 256
#define JD_MAX_COLUMNS 64
#define JD_MAX_ALIASES 256
#define JD_MAX_REGISTER_NAME 31

struct jd_table_row {
    /* Of the instruction, or of its end. In a table with a base, the displacement from that. */
    uint64_t key;
    enum jitdis_place place;
    const char **cells;  /* one for each column; none is NULL */
    struct jd_note note; /* beside the instruction, if it has a text */
};

struct jd_vm_table {
    const char *title;
    const char *base; /* the register that points at what the table describes, or NULL */
    const char **columns;
    size_t column_count;
    JD_VEC(struct jd_table_row) rows; /* sorted once the method is finished */
};

struct jd_alias {
    const char *name, *alias;
};

/* Letters, digits and underscores, and not too many. */
bool jd_is_register_name(const char *name);

/* Each of these copies its strings, and returns false if that passes a limit or a register's name
 * is none. Whether memory ran out shows in the method's arena. */
bool jd_method_add_table(struct jitdis_method *method, const char *title, const char *base,
                         const char *const *columns, size_t column_count);
bool jd_method_add_alias(struct jitdis_method *method, const char *name, const char *alias);

/* Copies the cells, of which any may be NULL, and keeps `note`. */
void jd_table_add_row(struct jd_arena *arena, struct jd_vm_table *table, enum jitdis_place place,
                      uint64_t key, const char *const *cells, const char *note);

/* What a row says at its instruction unless it has words of its own: "lead: cell, cell". */
const char *jd_usual_row_note(struct jd_arena *arena, const char *lead, const char *const *cells,
                              size_t count);

#endif
