/* Input past these is refused; docs/limits.md explains them to users. */
#ifndef JD_BASE_LIMITS_H
#define JD_BASE_LIMITS_H

#include <stddef.h>

#define JD_MAX_METHOD_SIZE ((size_t)256 << 20)
/* A HexCodeFile holds a whole method on one line, two digits a byte. */
#define JD_MAX_LINE_SIZE (2 * JD_MAX_METHOD_SIZE + 4096)
/* A compressed file may unpack to this size, or to this many times its own, whichever is more. */
#define JD_MAX_INFLATED_SIZE ((size_t)512 << 20)
#define JD_MAX_INFLATION 500
/* What the "*" rows of one hex dump may stand for; past it, a gap is just a gap. */
#define JD_MAX_REPEATED_SIZE ((size_t)1 << 20)
#define JD_MAX_TABLE_ENTRIES ((size_t)1 << 20)
#define JD_MAX_DEMANGLED_SIZE ((size_t)16 << 10)
#define JD_MAX_INLINE_DEPTH 1024
#define JD_MAX_SEGMENTS 16

#endif
