/* Checking a jump table against the bytes, and following its cases. */
#ifndef JD_ANALYSE_FLOW_JUMP_TABLE_H
#define JD_ANALYSE_FLOW_JUMP_TABLE_H

#include "analyse/flow/tracer.h"

struct jd_table_guess {
    struct jd_data table; /* all but the size; for a row of branches, of kind JD_DATA_VALUE */
    uint64_t count;       /* 0: not known */
    bool is_count_exact;
    bool is_reached;
};
/* Checks the entries, claims them and follows them. Returns how many there are. */
uint64_t jd_add_table(struct jd_tracer *tracer, struct jd_table_guess guess);

#endif
