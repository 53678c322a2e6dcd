/* What the steps of the analysis share while they tell code from data.
 *
 * A pass follows flow from every entry, then sweeps what is left. Loads and tables claim bytes as
 * data. A claim only stops flow that is in doubt: a sweep, or the return from a call that may never
 * return. A pass that learns of a claim or a boundary too late is run again, knowing it. */
#ifndef JD_ANALYSE_FLOW_TRACER_H
#define JD_ANALYSE_FLOW_TRACER_H

#include "analyse/analysis.h"
#include "runtime/runtime.h"

/* A place to decode from. */
struct jd_lead {
    uint32_t position;
    uint32_t source; /* the instruction that leads there, or JD_NOWHERE */
    bool is_reached;
    bool has_label;
};

struct jd_tracer {
    struct jd_analysis *analysis;
    const struct jd_analysis_options *options;
    struct jd_arena *arena;

    JD_VEC(struct jd_lead) leads;
    size_t next_lead;                /* those before it have been followed */
    JD_VEC(struct jd_lead) overlaps; /* leads into the middle of an instruction */
    JD_VEC(struct jd_data) claims;
    const struct jd_data *expected; /* the claims of the pass before */
    size_t expected_count;
    JD_VEC(uint32_t) gaps; /* a heap of places where flow stopped */
    uint64_t *firm;        /* a bit for each byte that no flow makes code */
    size_t table_budget;   /* entries; keeps many switches on one long table linear */
    size_t search_budget;  /* transfers; does the same for the search for a switch's bound */
    /* A bit for each byte where a jump table starts, kept from pass to pass. NULL until the first.
     */
    uint64_t *table_starts;
    uint32_t unbounded_start, unbounded_end; /* around this pass's tables that have no bound */
    bool has_pending_relocations;
    bool is_careful;   /* a direct branch may not be followed just by its bytes */
    bool is_contested; /* some bytes may be marked as data that are not */
    bool is_late;      /* a claim came after its bytes were decoded */
};

static inline bool jd_is_firm(const struct jd_tracer *tracer, uint32_t position)
{
    return tracer->firm[position / 64] >> position % 64 & 1;
}

/* trace.c */
void jd_trace(struct jd_tracer *tracer);
/* Notes that an instruction starts at `address`. Returns its position, or JD_NOWHERE if that is not
 * in the method's code. */
uint32_t jd_add_lead(struct jd_tracer *tracer, uint64_t address, struct jd_lead lead);
void jd_add_gap(struct jd_tracer *tracer, uint32_t position);
/* Whether only padding lies between a call and `position`, looking back as far as `start`. */
bool jd_follows_call(const struct jd_analysis *analysis, uint32_t position, uint32_t start);

/* claims.c */
/* Claims what `data` covers, if that is within the method. */
void jd_claim(struct jd_tracer *tracer, struct jd_data data, bool is_firm);
/* For an idiom whose first instruction, the claim's source, turns out to be data itself. */
void jd_claim_own_bytes(struct jd_tracer *tracer, struct jd_data data, bool is_firm);
void jd_claim_literal(struct jd_tracer *tracer, uint32_t source, uint64_t address, unsigned size,
                      unsigned type);
/* Marks the bytes of an earlier pass's claim, which this pass has yet to make. */
void jd_mark_claim(struct jd_tracer *tracer, const struct jd_data *data);
bool jd_holds_code(const struct jd_analysis *analysis, uint32_t position, uint32_t size);
/* Leaves JD_MARK_DATA on just the claims that stand, and opens a gap where it was elsewhere. */
void jd_settle_claims(struct jd_tracer *tracer);
/* Fills the analysis's `data` from the settled claims. */
void jd_type_data(struct jd_tracer *tracer);

/* find_data.c */
/* For an instruction that has just been decoded. True if it is itself data. */
bool jd_claim_idiom(struct jd_tracer *tracer, uint32_t position, const struct jd_insn *insn,
                    bool is_reached);
/* For a direct jump whose transfer has just been added, in case the runtime laid it over code. */
void jd_follow_patch(struct jd_tracer *tracer, uint32_t position, const struct jd_insn *jump,
                     bool is_reached);
/* For bytes that no flow reaches. True if those at `position` are now claimed. */
bool jd_claim_unreached(struct jd_tracer *tracer, uint32_t position);

/* fold_constants.c */
enum {
    JD_PATIENCE_FOR_NUMBER = 3 /* how many unrelated instructions may lie between its parts */
};

/* Most numbers are complete in one instruction, and a glance at the next few shows that. */
JD_HOT bool jd_number_may_go_on(const struct jd_isa *isa, const uint8_t *bytes, size_t left)
{
    bool may = !isa->continuation.mask;
    for (size_t at = 4; at <= 4 * (size_t)(JD_PATIENCE_FOR_NUMBER + 1) && at + 4 <= left; at += 4)
        may |= jd_matches(jd_load(bytes + at, 4, false), isa->continuation.mask,
                          isa->continuation.value);
    return may;
}

void jd_fold_constant(struct jd_tracer *tracer, uint32_t position, struct jd_insn first,
                      bool is_reached);

/* find_switch.c */
void jd_follow_switch(struct jd_tracer *tracer, uint32_t position, bool is_reached);

/* jump_table.c */
struct jd_table_guess {
    struct jd_data table; /* all but the size; for a row of branches, of kind JD_DATA_VALUE */
    uint64_t count;       /* 0: not known */
    bool is_count_exact;
    bool is_reached;
};
/* Checks the entries, claims them and follows them. Returns how many there are. */
uint64_t jd_add_table(struct jd_tracer *tracer, struct jd_table_guess guess);

/* remarks.c */
void jd_place_remarks(struct jd_tracer *tracer);
/* The relocation that has yet to fill in the instruction, or NULL. */
const struct jd_relocation *jd_pending_relocation(const struct jitdis_method *method,
                                                  uint64_t address, size_t size);

/* blocks.c */
void jd_find_blocks(struct jd_analysis *analysis, struct jd_arena *arena);

/* loops.c */
/* Returns whether there is any. */
bool jd_find_loops(struct jd_analysis *analysis, struct jd_arena *arena);

#endif
