#include "read/perf/map.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "read/io/text.h"
#include "read/paste/wrappers.h"

enum {
    NUMBERS_SIZE = 80, /* room for both numbers, however they are spaced */
    LEAST_ADDRESS = 0x10000,
};

bool jd_parse_perf_map_line(const char *text, size_t size, struct jd_symbol *symbol)
{
    char numbers[NUMBERS_SIZE], *second, *name;
    *(char *)mempcpy(numbers, text, JD_MIN(size, sizeof numbers - 1)) = '\0';
    uint64_t address = strtoull(numbers, &second, 16);
    uint64_t length = strtoull(second, &name, 16);
    if (!isblank((unsigned char)*second) || name == second || !isblank((unsigned char)*name))
        return false;

    size_t start = (size_t)(name - numbers) + strspn(name, " \t");
    start += start < size && text[start] == '$'; /* BeamAsm; its jitdump has none */
    while (size > start && isblank((unsigned char)text[size - 1]))
        size--;
    *symbol = (struct jd_symbol){.address = address,
                                 .size = (uint32_t)JD_MIN(length, UINT32_MAX),
                                 .name = text + start,
                                 .name_size = (uint32_t)(size - start)};
    return size > start;
}

/* Pasted instructions, with a word for each, also start with two numbers. */
static bool is_hex_bytes(const char *text, size_t size)
{
    size_t digits = 0;
    for (size_t i = 0; i < size; i++) {
        if (isxdigit((unsigned char)text[i]))
            digits++;
        else if (!isspace((unsigned char)text[i]))
            return false;
    }
    return digits % 2 == 0;
}

bool jd_is_perf_map(struct jd_input *input)
{
    const uint8_t *bytes;
    size_t size = jd_input_peek(input, NUMBERS_SIZE, &bytes);
    const uint8_t *newline = memchr(bytes, '\n', size);
    struct jd_symbol symbol;
    return jd_parse_perf_map_line((const char *)bytes, newline ? (size_t)(newline - bytes) : size,
                                  &symbol) &&
           symbol.address >= LEAST_ADDRESS && !is_hex_bytes(symbol.name, symbol.name_size);
}

enum jitdis_status jd_read_perf_map(struct jd_reading *reading, struct jd_symbols *symbols,
                                    struct jitdis_error *error)
{
    struct jd_input *input = &reading->input;
    enum jitdis_status status = jd_input_decode_utf16(input, error);
    if (status != JITDIS_OK)
        return status;
    struct jd_text text = {.input = input};
    uint64_t good = 0, bad = 0, first_bad = 0;
    while (jd_text_next(&text)) {
        struct jd_slice line = jd_paste_content(text.whole);
        struct jd_symbol symbol;
        if (jd_parse_perf_map_line(line.at, jd_size(line), &symbol)) {
            jd_symbols_add(symbols, symbol);
            good++;
        } else if (!jd_paste_is_remark(line) && bad++ == 0) {
            first_bad = text.number;
        }
    }
    bool has_run_out = text.cleaned.failed;
    jd_text_deinit(&text);
    if (has_run_out)
        return jd_no_memory(error);
    if (input->failure.status != JITDIS_OK)
        return jd_fail(error, input->failure.status, "%s", input->failure.message);
    if (bad && !good)
        return jd_fail(error, JITDIS_BAD_INPUT,
                       "%s: not a perf map, whose lines read \"START SIZE name\" in hex",
                       input->name);
    if (bad)
        jd_reading_warn(reading,
                        "line %" PRIu64 ": not \"START SIZE name\"; %" PRIu64
                        " such lines were passed over",
                        first_bad, bad);
    return JITDIS_OK;
}
