#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct jitdis_method *method = as_method(as_code(data, size));
    print_every_way(method);
    jitdis_method_destroy(method);
    return 0;
}
