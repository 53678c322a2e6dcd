/* A piece of machine code with all that is known about it. Part of <jitdis.h>. */
#ifndef JITDIS_METHOD_H
#define JITDIS_METHOD_H

#include "core.h"

struct jitdis_method;

JITDIS_API void jitdis_method_destroy(struct jitdis_method *method);

/* Strings and bytes belong to the method and last as long as it does. */
JITDIS_API const char *jitdis_method_name(const struct jitdis_method *method);
/* The compiler or optimization level; NULL if the producer names none. */
JITDIS_API const char *jitdis_method_tier(const struct jitdis_method *method);
JITDIS_API enum jitdis_arch jitdis_method_arch(const struct jitdis_method *method);

/* The main code range, as the producer gave it. */
JITDIS_API uint64_t jitdis_method_address(const struct jitdis_method *method);
JITDIS_API size_t jitdis_method_size(const struct jitdis_method *method);
JITDIS_API const uint8_t *jitdis_method_code(const struct jitdis_method *method);

#endif
