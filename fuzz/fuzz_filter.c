#include "fuzz.h"

static bool discard(void *user, const char *bytes, size_t size)
{
    (void)user, (void)bytes, (void)size;
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct jitdis_open_options options = {
        sizeof options, .arch = size % 8 ? JITDIS_ARCH_X86_64 : JITDIS_ARCH_UNKNOWN,
        .warn = check_message};
    jitdis_filter(as_file(data, size), &options, NULL, (struct jitdis_sink){discard, NULL}, NULL,
                  NULL);
    return 0;
}
