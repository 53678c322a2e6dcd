/* The plug-in must report instructions that cover the range, in order. */
#include <stdarg.h>
#include <stdio.h>

#include "fuzz.h"
#include "hsdis.h"

hsdis_decode_virtual_fn decode_instructions_virtual;

static void *follow_event(void *stream, const char *event, void *argument)
{
    uintptr_t *next = stream;
    if (strcmp(event, "insn") == 0)
        PROMISE((uintptr_t)argument == *next);
    if (strcmp(event, "/insn") == 0) {
        PROMISE((uintptr_t)argument > *next);
        *next = (uintptr_t)argument;
    }
    return NULL;
}

JD_PRINTF(2, 3) static int print(void *stream, const char *format, ...)
{
    (void)stream;
    char text[2000];
    va_list arguments;
    va_start(arguments, format);
    int size = vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct code code = as_code(data, size);
    uintptr_t next = code.address;
    decode_instructions_virtual(next, next + code.size, (unsigned char *)code.bytes, code.size,
                                follow_event, &next, print, NULL, code.choices & 1 ? "intel" : "",
                                code.choices & 2);
    PROMISE(next == code.address + code.size);
    return 0;
}
