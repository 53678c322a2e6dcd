/* Noting the rows of a VM's tables at the instructions that they are about. */
#ifndef JD_ANALYSE_VM_TABLES_H
#define JD_ANALYSE_VM_TABLES_H

#include "analyse/analysis.h"

/* Appends remarks, which the caller sorts. */
void jd_note_table_rows(struct jd_analysis *analysis, struct jd_arena *arena);

#endif
