/* Compilers' logs, and the history that is made of them. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = as_file(data, size);
    struct jitdis_open_options options = {sizeof options, .warn = check_message};
    struct jitdis_history *history;
    if (!jitdis_has_compiler_log(path, true) ||
        jitdis_history_create(&path, 1, &options, NULL, &history) != JITDIS_OK)
        return 0;
    for (enum jitdis_format format = JITDIS_FORMAT_TEXT; format <= JITDIS_FORMAT_JSON; format++) {
        struct jitdis_print_options print = {sizeof print, format};
        PROMISE(jitdis_history_print(history, &print, collecting_sink(), NULL) == JITDIS_OK);
        check_collected(format);
    }
    jitdis_history_destroy(history);
    return 0;
}
