/* Nothing is read outside the blocks, whatever they hold. */
#include <stdarg.h>
#include <stdio.h>

#include "coredistools.h"
#include "fuzz.h"

JD_PRINTF(1, 2) static void print(const char *format, ...)
{
    char text[1000];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
}

static bool agree(const void *user, size_t offset, size_t size, uint64_t left, uint64_t right)
{
    (void)user, (void)offset, (void)size, (void)left, (void)right;
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct PrintControl printers = {print, print, print, print};
    struct code code = as_code(data, size);
    const uint8_t *address = (const uint8_t *)code.address, *bytes = code.bytes;
    size_t half = code.size / 2;
    CorAsmDiff *differ =
        NewDiffer((enum TargetArch)(1 + code.choices % Target_Wasm32), &printers, agree);
    PROMISE(differ);
    NearDiffCodeBlocks(differ, NULL, address, bytes, half, address, bytes + half, half);
    DumpDiffBlocks(differ, address, bytes, code.size, address, bytes + half, half);
    PROMISE(DumpInstruction((const CorDisasm *)differ, address, bytes, code.size) <= code.size);
    FinishDiff(differ);
    return 0;
}
