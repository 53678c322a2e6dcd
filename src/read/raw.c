/* Bare machine code: the whole input is one method. */
#include "base/limits.h"
#include "read/reader.h"

static enum jitdis_status next_method(void *state, struct jd_reading *reading,
                                      struct jitdis_error *error, struct jitdis_method **out)
{
    (void)state;
    struct jd_input *input = &reading->input;
    const uint8_t *bytes;
    size_t size = jd_input_peek(input, JD_MAX_METHOD_SIZE + 1, &bytes);
    if (size > JD_MAX_METHOD_SIZE)
        return jd_fail(error, JITDIS_TOO_LARGE, "%s: larger than the limit of %zu MB a method",
                       input->name, JD_MAX_METHOD_SIZE >> 20);

    const char *name = basename(input->name);
    if (size == 0 || !jd_reading_wants(reading, name))
        return JITDIS_OK;
    *out = jd_method_create(name, strlen(name), JITDIS_ARCH_UNKNOWN);
    if (!*out)
        return jd_no_memory(error);
    jd_method_add_segment(*out, JD_SEGMENT_CODE, reading->options->base, bytes, size);
    jd_input_skip(input, size);
    return JITDIS_OK;
}

const struct jd_format jd_raw_format = {.name = "raw", .next = next_method};
