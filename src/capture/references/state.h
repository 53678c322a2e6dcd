/* What the parts of the resolver share. */
#ifndef JD_CAPTURE_REFERENCES_STATE_H
#define JD_CAPTURE_REFERENCES_STATE_H

#include "analyse/analysis.h"
#include "capture/references/resolver.h"
#include "runtime/references.h"

struct jd_resolver {
    struct jd_live live; /* comes first, so that its callbacks can get at the rest */
    struct jd_process *process;
    struct jd_resolver_options options;
    struct jd_decoders decoders;
    struct jd_arena scratch; /* lasts for one method */
    struct jd_opened_runtime {
        const struct jd_runtime *runtime;
        void *state; /* NULL if the process lacks its tables */
    } runtimes[JD_MOST_RUNTIMES];
};

/* What the memos are asked. */
enum {
    JD_ASK_NATIVE = 1,
    JD_ASK_VARIANT,
    JD_ASK_PICKERS,
    JD_ASK_STUB,
};

/* sites.c. Both use the scratch arena, and fail only if memory runs out. */
enum jitdis_status jd_analyse_plainly(struct jd_resolver *resolver,
                                      const struct jitdis_method *method,
                                      struct jd_analysis *analysis);
enum jitdis_status jd_find_sites(struct jd_resolver *resolver, struct jitdis_method *method,
                                 struct jd_sites *sites);

/* native.c: the callbacks of jd_live. */
struct jd_naming jd_name_native(struct jd_live *live, uint64_t address);
uint64_t jd_follow_stub(struct jd_live *live, uint64_t address);

/* outside.c: the rules that hold for any runtime. */
void jd_explain_outside(struct jd_resolver *resolver, const struct jd_sites *sites);
/* How many bytes from `address` on are constants that may be kept. */
uint64_t jd_constant_room(struct jd_resolver *resolver, uint64_t address);

/* switch_tables.c: adds the tables that lie outside the method as segments. */
void jd_add_switch_tables(struct jd_resolver *resolver, const struct jd_sites *sites);

#endif
