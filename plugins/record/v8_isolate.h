/* Noticing that V8 has begun to take an isolate apart. It frees the objects that code refers to
 * before the code, so the recorder must have its last look before any of that memory goes. */
#ifndef RECORD_V8_ISOLATE_H
#define RECORD_V8_ISOLATE_H

#include <stdbool.h>

/* Call it once the process has started a jitdump, when V8 is known to be set up. It allocates. */
void v8_start_watching(void);

/* True once for each isolate, in the thread that disposes of it. */
bool v8_has_begun_to_end(void);

#endif
