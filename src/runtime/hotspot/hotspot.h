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
const struct jd_relocation *jd_hotspot_implied_relocation(const struct jitdis_method *method,
                                                          uint64_t address);

/* idioms.c: what instructions are for. */
bool jd_hotspot_is_poll(struct jd_decoder *decoder, const struct jd_insn *insn);
bool jd_hotspot_may_trap(struct jd_decoder *decoder, const struct jd_insn *insn);
void jd_hotspot_annotate_relocation(const struct jd_code_view *view, uint64_t address,
                                    const struct jd_relocation *relocation);
void jd_hotspot_annotate_data(const struct jd_code_view *view, uint64_t address, const char *what);
void jd_hotspot_annotate_method(const struct jd_code_view *view);

/* rerun.c: what differs between two runs of one program. */
bool jd_hotspot_are_class_bases(const struct jd_value_pair *pair);
bool jd_hotspot_are_pointers(const struct jd_value_pair *pair);
bool jd_hotspot_builds_pointer(const struct jitdis_method *method, uint64_t address);
bool jd_hotspot_awaits_linking(const struct jitdis_method *method, uint64_t address);
bool jd_hotspot_stands_for_any_callee(const struct jitdis_method *method, uint64_t address);

#endif
