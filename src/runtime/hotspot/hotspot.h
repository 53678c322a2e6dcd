/* The parts of HotSpot's module. runtime/runtime.h says what each callback does. */
#ifndef JD_RUNTIME_HOTSPOT_HOTSPOT_H
#define JD_RUNTIME_HOTSPOT_HOTSPOT_H

#include "runtime/runtime.h"

/* data.c: bytes that are no instructions. */
extern const struct jd_marker jd_hotspot_markers[];
extern const char jd_hotspot_stop_message[];
void jd_hotspot_add_regions(struct jitdis_method *method);
size_t jd_hotspot_read_patch(const struct jitdis_method *method, const struct jd_insn *jump,
                             uint64_t address, struct jd_patch_part parts[JD_MOST_PATCH_PARTS]);

/* relocations.c: what the JVM's words for relocations mean. */
unsigned jd_hotspot_relocation_traits(const struct jd_relocation *relocation);

extern const struct jd_reference_rules jd_hotspot_references;
extern const struct jd_role_rules jd_hotspot_roles;
extern const struct jd_rerun_rules jd_hotspot_reruns;

#endif
