/* The tables in which HotSpot describes its own C++ classes to debuggers. */
#ifndef JVMTI_VM_STRUCTS_H
#define JVMTI_VM_STRUCTS_H

#include <stdbool.h>
#include <stdint.h>

struct vm_field {
    bool exists;
    uint64_t size;   /* of an integer or enumeration; 0 if the tables do not know the type */
    uint64_t offset; /* in its object; for a static field, its address */
};

/* `libjvm` is from dlopen. Other JVMs have no tables, and so no fields. */
struct vm_field vm_find_field(void *libjvm, const char *type, const char *name);

/* 0 if there is no such type. */
uint64_t vm_size_of(void *libjvm, const char *type);

/* For a static field, `object` is NULL. A field that does not exist reads as 0 or NULL. */
int64_t vm_integer(const void *object, struct vm_field field);
const char *vm_pointer(const void *object, struct vm_field field);

#endif
