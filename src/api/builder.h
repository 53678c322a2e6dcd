/* What the parts of the builder share. */
#ifndef JD_API_BUILDER_H
#define JD_API_BUILDER_H

#include "base/arch.h"
#include "jitdis/builder.h"
#include "model/method.h"

/* Lives in the arena of its method. */
struct jitdis_builder {
    struct jitdis_method *method;
    uint64_t address;
    enum jitdis_status status; /* of the first misuse */
    const char *complaint;
    /* Set by jitdis_resolve_references. */
    enum jitdis_status (*resolve)(struct jitdis_resolver *resolver, struct jitdis_method *method,
                                  struct jitdis_error *error);
    struct jitdis_resolver *resolver;
};

static inline uint64_t jd_builder_address(const struct jitdis_builder *builder, int64_t offset)
{
    return builder->address + (uint64_t)offset;
}

/* NULL stays NULL. */
const char *jd_builder_copy(struct jitdis_builder *builder, const char *text);

/* Whether to go on: there is a builder, and `condition` holds. If not, finishing will say
 * `complaint`, which is static. */
bool jd_builder_check(struct jitdis_builder *builder, bool condition, const char *complaint);

#endif
