/* A VM's tables and its names for registers, as people read them. */
#ifndef JD_RENDER_TABLES_H
#define JD_RENDER_TABLES_H

#include "base/escape.h"
#include "model/tables.h"

enum {
    JD_ROW_KEY_ROOM = 96
};

/* What a row's first column says: "0x1040", "[pp + 0x17]" or "-". Terminated. */
char *jd_put_row_key(char *out, const struct jitdis_method *method, const struct jd_vm_table *table,
                     const struct jd_table_row *row);

/* Every table, in columns. */
void jd_write_tables(struct jd_output *output, enum jd_escape escape,
                     const struct jitdis_method *method, bool color);

/* Swaps the registers in an instruction's text for their aliases, in place, and returns its new
 * end. It stays well within JD_VALUE_ROOM. */
char *jd_apply_aliases(const struct jitdis_method *method, char *text, char *end);

#endif
