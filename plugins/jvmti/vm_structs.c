#include "vm_structs.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

static const void *place_of(const void *object, struct vm_field field)
{
    return (const void *)((uintptr_t)object + (uintptr_t)field.offset);
}

int64_t vm_integer(const void *object, struct vm_field field)
{
    const void *place = place_of(object, field);
    switch (field.exists ? field.size : 0) {
    case 1:
        return *(const int8_t *)place;
    case 2:
        return *(const uint16_t *)place;
    case 4:
        return *(const int32_t *)place;
    case 8:
        return *(const int64_t *)place;
    default:
        return 0;
    }
}

const char *vm_pointer(const void *object, struct vm_field field)
{
    return field.exists ? *(const char *const *)place_of(object, field) : NULL;
}

/* `table` is "Struct" or "Type". Exported variables give the layout of its rows. */
static struct vm_field column(void *libjvm, const char *table, const char *name, uint64_t size)
{
    char symbol[64];
    snprintf(symbol, sizeof symbol, "gHotSpotVM%sEntry%s", table, name);
    const uint64_t *offset = dlsym(libjvm, symbol);
    return (struct vm_field){offset != NULL, size, offset ? *offset : 0};
}

/* `field` is NULL for the table of types. */
static const char *find_row(void *libjvm, const char *type, const char *field)
{
    const char *table = field ? "Struct" : "Type";
    const char *const *rows =
        (const char *const *)dlsym(libjvm, field ? "gHotSpotVMStructs" : "gHotSpotVMTypes");
    struct vm_field stride = column(libjvm, table, "ArrayStride", 0);
    struct vm_field type_name = column(libjvm, table, "TypeNameOffset", 0);
    struct vm_field field_name = column(libjvm, table, "FieldNameOffset", 0);
    if (!rows || !stride.offset || !type_name.exists || (field && !field_name.exists))
        return NULL;
    for (const char *row = *rows; vm_pointer(row, type_name); row += stride.offset)
        if (strcmp(vm_pointer(row, type_name), type) == 0 &&
            (!field || strcmp(vm_pointer(row, field_name), field) == 0))
            return row;
    return NULL;
}

uint64_t vm_size_of(void *libjvm, const char *type)
{
    const char *row = find_row(libjvm, type, NULL);
    return row ? (uint64_t)vm_integer(row, column(libjvm, "Type", "SizeOffset", 8)) : 0;
}

struct vm_field vm_find_field(void *libjvm, const char *type, const char *name)
{
    const char *row = find_row(libjvm, type, name);
    if (!row)
        return (struct vm_field){0};
    const char *its_type = vm_pointer(row, column(libjvm, "Struct", "TypeStringOffset", 0));
    bool is_static = vm_integer(row, column(libjvm, "Struct", "IsStaticOffset", 4));
    return (struct vm_field){
        .exists = true,
        .size = its_type ? vm_size_of(libjvm, its_type) : 0,
        .offset = is_static
                      ? (uintptr_t)vm_pointer(row, column(libjvm, "Struct", "AddressOffset", 0))
                      : (uint64_t)vm_integer(row, column(libjvm, "Struct", "OffsetOffset", 8)),
    };
}
