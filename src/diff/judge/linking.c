/* HotSpot links a call when it first runs, by writing into the code. Whether that happened before
 * the code was captured is a matter of timing, and no change that the compiler made. */
#include "diff/judge/judge.h"
#include "model/symbols.h"

/* What is there before: the bytes that it is known by, and how many are written. */
static const struct {
    enum jitdis_arch arch;
    uint8_t known_size, written_size;
    const char *bytes;
} unlinked[] = {
    /* A static stub has no method, and jumps to itself. */
    {JITDIS_ARCH_X86_64, 15, 15, "\x48\xbb\0\0\0\0\0\0\0\0\xe9\xfb\xff\xff\xff"},
    {JITDIS_ARCH_X86, 10, 10, "\xbb\0\0\0\0\xe9\xfb\xff\xff\xff"},
    {JITDIS_ARCH_AARCH64, 12, 24, "\x0c\0\x80\xd2\x0c\0\xa0\xf2\x0c\0\xc0\xf2"},
    /* An inline cache has all bits set. */
    {JITDIS_ARCH_X86_64, 11, 10, "\x48\xb8\xff\xff\xff\xff\xff\xff\xff\xff\xe8"},
    {JITDIS_ARCH_X86, 6, 5, "\xb8\xff\xff\xff\xff\xe8"},
    {JITDIS_ARCH_AARCH64, 12, 12, "\xe9\xff\x9f\xd2\xe9\xff\xbf\xf2\xe9\xff\xdf\xf2"},
};

bool jd_awaits_linking(const struct jitdis_method *method, uint64_t address)
{
    for (size_t i = 0; method->runtime == JD_RUNTIME_HOTSPOT && i < JD_COUNT(unlinked); i++) {
        size_t size = unlinked[i].known_size;
        for (size_t at = 0; unlinked[i].arch == method->arch && at < unlinked[i].written_size;
             at++) {
            const uint8_t *bytes = jd_method_bytes_at(method, address - at, size);
            if (bytes && memcmp(bytes, unlinked[i].bytes, size) == 0)
                return true;
        }
    }
    return false;
}

/* A call to an interpreted method goes through one: "movabs rbx; jmp", or what starts with isb. */
static bool is_static_stub(const struct jitdis_method *method, uint64_t address)
{
    const uint8_t *bytes = jd_method_bytes_at(method, address, 15);
    if (bytes && method->arch == JITDIS_ARCH_X86_64)
        return memcmp(bytes, "\x48\xbb", 2) == 0 && bytes[10] == 0xe9;
    return bytes && method->arch == JITDIS_ARCH_AARCH64 && jd_load(bytes, 4, false) == 0xd5033fdf;
}

bool jd_stands_for_any_callee(const struct jitdis_method *method, uint64_t address)
{
    if (method->runtime != JD_RUNTIME_HOTSPOT)
        return false;
    if (is_static_stub(method, address))
        return true;
    const struct jd_symbol *symbol = jd_symbols_find(method->symbols, address, method->time).symbol;
    const char *name = symbol ? symbol->name : "";
    return (strstr(name, "resolve_") && strstr(name, "_call")) || strstr(name, "table stub") ||
           strstr(name, "InlineCacheBuffer") || strstr(name, "I2C/C2I");
}
