#include "runtime/references.h"
#include "runtime/hotspot/hotspot.h"

const struct jd_reference_rules jd_hotspot_references = {0};
