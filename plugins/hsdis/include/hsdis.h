/* The interface between HotSpot and a disassembler plug-in; docs/hsdis.md lists the events.
 * The build defines HSDIS_FILE and HSDIS_ARCH for the host. */
#ifndef HSDIS_H
#define HSDIS_H

#include <stdint.h>

/* Starts our help, and so tells our file, and our output, from those of other plug-ins. */
#define HSDIS_SIGNATURE "This is the hsdis plug-in of jitdis"

typedef void *hsdis_event_fn(void *stream, const char *event, void *argument);
typedef int hsdis_printf_fn(void *stream, const char *format, ...);

/* decode_instructions_virtual: `buffer` holds the `length` bytes that belong at `start`.
 * Returns the address after the last instruction. */
typedef void *hsdis_decode_virtual_fn(uintptr_t start, uintptr_t end, unsigned char *buffer,
                                      uintptr_t length, hsdis_event_fn *event, void *event_stream,
                                      hsdis_printf_fn *print, void *print_stream,
                                      const char *options, int newline);

/* decode_instructions: the older form, for code that lies where it runs. */
typedef void *hsdis_decode_fn(void *start, void *end, hsdis_event_fn *event, void *event_stream,
                              hsdis_printf_fn *print, void *print_stream, const char *options);

#endif
