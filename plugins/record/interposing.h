/* For functions that take the place of the C library's. */
#ifndef RECORD_INTERPOSING_H
#define RECORD_INTERPOSING_H

#include <dlfcn.h>

#define EXPORTED __attribute__((visibility("default")))
#define NEXT(function) (__extension__(__typeof__(function) *) dlsym(RTLD_NEXT, #function))

/* Large buffers live in functions of their own, since the C library is called on small stacks. */
#define APART __attribute__((noinline))

#endif
