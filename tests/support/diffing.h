/* What the tests of the differ share. */
#ifndef TESTS_DIFFING_H
#define TESTS_DIFFING_H

#include "model/method.h"
#include "support.h"

struct method_list {
    struct jitdis_method **at;
    size_t count;
};

struct method_list load_methods(const char *path);
void unload_methods(struct method_list methods);

struct jitdis_differ *make_differ(void);

/* Compares, and fails unless the rows come to the same verdict as the quick pass without them. */
struct jitdis_comparison compare_with_rows(struct jitdis_differ *differ,
                                           const struct jitdis_method *one,
                                           const struct jitdis_method *other);

/* The addresses and sizes of the new side's rows: all of it but its padding. */
struct place {
    uint64_t address;
    uint32_t size;
};

size_t list_places(struct jitdis_differ *differ, const struct jitdis_method *method,
                   struct place *places, size_t most);

/* Calling it again undoes it. */
void flip_bit(struct jitdis_method *method, uint64_t address, unsigned bit);

#endif
