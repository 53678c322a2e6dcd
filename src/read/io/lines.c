#include "read/io/lines.h"

#include <inttypes.h>

#include "base/limits.h"

bool jd_next_line(struct jd_input *input, struct jd_line *line)
{
    const uint8_t *bytes, *newline = NULL;
    size_t searched = 0, held;
    while (!newline && (held = jd_input_peek(input, searched + 1, &bytes)) > searched) {
        newline = memchr(bytes + searched, '\n', held - searched);
        searched = newline ? (size_t)(newline - bytes) : held;
        if (searched > JD_MAX_LINE_SIZE) {
            jd_set_error(&input->failure, JITDIS_TOO_LARGE,
                         "%s: line %" PRIu64 " is longer than the limit of %zu MB", input->name,
                         line->number + 1, JD_MAX_LINE_SIZE >> 20);
            return false;
        }
    }
    if (!newline && searched == 0)
        return false;
    jd_input_skip(input, searched + (newline != NULL));

    size_t mark =
        line->number == 0 && searched >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    while (searched > mark && bytes[searched - 1] == '\r')
        searched--;
    *line = (struct jd_line){(const char *)bytes + mark, searched - mark, line->number + 1};
    return true;
}
