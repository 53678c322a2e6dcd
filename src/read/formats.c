#include "base/options.h"
#include "read/io/text.h"
#include "read/perf/map.h"

extern const struct jd_format jd_jitdump_format;
extern const struct jd_format jd_macho_format;
extern const struct jd_format jd_coff_format;
extern const struct jd_format jd_elf_format;
extern const struct jd_format jd_json_format;
extern const struct jd_format jd_hex_format;
extern const struct jd_format jd_raw_format;

/* Formats with a magic number come first; the looser the test, the later. */
static const struct jd_format *const formats[] = {
    &jd_jitdump_format, &jd_macho_format, &jd_coff_format, &jd_elf_format,
    &jd_json_format,    &jd_hex_format,   &jd_log_format,  &jd_raw_format,
};

const char *jitdis_input_format_name(size_t index)
{
    return index < JD_COUNT(formats) ? formats[index]->name : NULL;
}

/* What a file is that users may well bring, and what to do about it; NULL if it is none of these.
 */
static const char *explain_foreign(struct jd_input *input)
{
    static const struct {
        const char *magic, *explanation;
    } kinds[] = {
        {"MZ\x90", "a DOS program, or a Windows one whose header is cut off or damaged"},
        {"\xca\xfe\xba\xbe", "a Java class file; give what the JVM printed"},
        {"PERFILE2", "a perf.data file, which holds samples but no code; give the jitdump"},
        {"\xfd"
         "7zXZ",
         "compressed with xz; jitdis unpacks only zstd and gzip"},
        {"BZh", "compressed with bzip2; jitdis unpacks only zstd and gzip"},
        {"PK\x03\x04", "a zip archive; unpack it first"},
    };
    const uint8_t *bytes;
    size_t size = jd_input_peek(input, 8, &bytes);
    for (size_t i = 0; i < JD_COUNT(kinds); i++)
        if (size >= strlen(kinds[i].magic) &&
            memcmp(bytes, kinds[i].magic, strlen(kinds[i].magic)) == 0)
            return kinds[i].explanation;
    return NULL;
}

/* A log may hold a stray control character, but machine code is full of them. */
static bool is_text(struct jd_input *input)
{
    enum {
        SAMPLE_SIZE = 4096,
        PLAIN_START = 64, /* a serial console's log may have long runs of zeros after this */
    };
    const uint8_t *bytes;
    size_t size = jd_input_peek(input, 1, &bytes), controls = 0;
    size = JD_MIN(size, (size_t)SAMPLE_SIZE);
    for (size_t i = 0; i < size; i++)
        controls += bytes[i] < '\b';
    size_t plain = 0;
    while (plain < size && (bytes[plain] == '\n' || (bytes[plain] >= ' ' && bytes[plain] <= '~')))
        plain++;
    return controls <= size / 32 || plain >= PLAIN_START;
}

enum jitdis_status jd_choose_format(struct jd_reading *reading, const struct jd_format *first,
                                    struct jitdis_error *error, const struct jd_format **out)
{
    struct jd_input *input = &reading->input;
    const char *name = reading->options->format;
    *out = NULL;
    bool is_raw = name && strcmp(name, jd_raw_format.name) == 0;
    enum jitdis_status status = is_raw ? JITDIS_OK : jd_input_decode_utf16(input, error);
    if (status == JITDIS_OK && !is_raw)
        status = jd_input_decode_mail(input, error);
    if (status != JITDIS_OK)
        return status;
    const uint8_t *bytes;
    bool is_empty = jd_input_peek(input, 1, &bytes) == 0;
    for (size_t i = 0; i <= JD_COUNT(formats) && !is_empty; i++) {
        const struct jd_format *format = i ? formats[i - 1] : first;
        if (name ? strcmp(name, format->name) == 0
                 : format->recognise && format->recognise(input)) {
            *out = format;
            return JITDIS_OK;
        }
    }
    if (input->failure.status != JITDIS_OK)
        return jd_fail(error, input->failure.status, "%s", input->failure.message);
    if (is_empty)
        return jd_fail(error, JITDIS_NO_CODE, "%s: the input is empty", input->name);
    if (name)
        return jd_fail(error, JITDIS_BAD_ARGUMENT, "there is no input format \"%s\"", name);
    const char *explanation = explain_foreign(input);
    if (explanation)
        return jd_fail(error, JITDIS_BAD_INPUT, "%s: this is %s", input->name, explanation);
    if (jd_is_perf_map(input))
        return jd_fail(error, JITDIS_BAD_INPUT,
                       "%s: this is a perf map, which holds names but no code; give it with %s, "
                       "beside the jitdump",
                       input->name, JD_SPELL_OPTION(reading->options, maps));
    if (!is_text(input))
        return jd_fail(error, JITDIS_BAD_INPUT,
                       "%s: not in a format that jitdis recognises; if it is bare machine code, "
                       "add %s raw",
                       input->name, JD_SPELL_OPTION(reading->options, format));
    *out = &jd_log_format;
    return JITDIS_OK;
}
