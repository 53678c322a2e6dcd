/* The metadata of a loaded assembly, as ECMA-335 lays it out in partition II, section 24. */
#ifndef JD_RUNTIME_DOTNET_ASSEMBLY_H
#define JD_RUNTIME_DOTNET_ASSEMBLY_H

#include "runtime/live.h"

enum {
    JD_ASSEMBLY_TABLES = 0x2a /* up to NestedClass, the last that is needed */
};

struct jd_assembly {
    struct jd_live *live;
    uint64_t strings, blobs;
    uint8_t heap_sizes;
    uint32_t row_counts[64];
    uint64_t tables[JD_ASSEMBLY_TABLES];
    uint8_t row_sizes[JD_ASSEMBLY_TABLES];
};

/* `image` is a PE file, which either `is_mapped` by sections or lies there as on disk. */
bool jd_assembly_open(struct jd_assembly *assembly, struct jd_live *live, uint64_t image,
                      bool is_mapped);

/* Rows count from 1. The names are in the round's arena, and NULL if there is no such row. */
const char *jd_assembly_name_type(const struct jd_assembly *assembly, uint32_t row);
const char *jd_assembly_name_method(const struct jd_assembly *assembly, uint32_t row);
/* Such as "(int,string[])". */
const char *jd_assembly_parameters(const struct jd_assembly *assembly, uint32_t method_row);

#endif
