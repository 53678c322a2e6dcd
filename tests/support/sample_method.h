/* A method with one of everything that the builder can say. */
#ifndef TESTS_SAMPLE_METHOD_H
#define TESTS_SAMPLE_METHOD_H

#include "support.h"

struct jitdis_builder *sample_builder(void);

/* Ends the builder. The options may be NULL. */
struct bytes printed(struct jitdis_builder *builder, const struct jitdis_print_options *options);

#endif
