/* perf maps, and the search among whatever ranges they give. */
#include "fuzz.h"
#include "read/perf/map.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct jitdis_open_options options = {sizeof options, .warn = check_message};
    struct jd_reading reading = {.options = &options};
    struct jd_symbols *symbols = jd_symbols_create();
    PROMISE(symbols);
    if (jd_input_init(&reading.input, as_file(data, size), NULL) == JITDIS_OK &&
        jd_read_perf_map(&reading, symbols, NULL) == JITDIS_OK) {
        PROMISE(jd_symbols_seal(symbols));
        size_t count;
        const struct jd_symbol *all = jd_symbols_all(symbols, &count);
        for (size_t i = 0; i < count; i++)
            PROMISE(jd_symbols_find(symbols, all[i].address, 0).symbol);
    }
    jd_input_deinit(&reading.input);
    jd_symbols_release(symbols);
    return 0;
}
