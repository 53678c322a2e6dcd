/* What is particular to the code of HotSpot's compilers. */
#ifndef JD_ANALYSE_HOTSPOT_H
#define JD_ANALYSE_HOTSPOT_H

#include "analyse/analysis.h"

static inline bool jd_is_poll_relocation(const struct jd_relocation *relocation)
{
    return relocation->kind && strncmp(relocation->kind, "poll", 4) == 0;
}

/* Whether an x86 instruction is "test [page], eax" or "cmp rsp, [thread + n]". */
bool jd_is_x86_poll(const struct jd_insn *insn);

/* Adds a remark for each idiom. The relocations have their remarks already. */
void jd_name_hotspot_idioms(struct jd_analysis *analysis, struct jd_arena *arena);

#endif
