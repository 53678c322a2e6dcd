/* The reader FORMAT, and every renderer on what it yields. */
#include "fuzz.h"

enum {
    MOST_METHODS = 8 /* more would only slow the fuzzer down */
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* Mostly told, since the guess costs more than all the rest. */
    struct jitdis_open_options options = {
        sizeof options, size % 8 ? FORMAT : NULL,
        size % 16 < 2 ? JITDIS_ARCH_UNKNOWN : as_code((uint8_t[]){(uint8_t)(size / 16), 0}, 2).arch,
        .warn = check_message};
    struct jitdis_error error;
    struct jitdis_source *source;
    struct jitdis_method *method = NULL;
    enum jitdis_status status = jitdis_source_open(as_file(data, size), &options, &error, &source);
    for (int count = 0; status == JITDIS_OK && count < MOST_METHODS; count++) {
        status = jitdis_source_next(source, &error, &method);
        if (!method)
            break;
        print_every_way(method);
        jitdis_method_destroy(method);
    }
    if (status != JITDIS_OK)
        check_message(NULL, error.message);
    jitdis_source_close(source);
    return 0;
}
