/* A method against a copy with an edit, in each of the differ's formats. */
#include <stdlib.h>

#include "fuzz.h"

static enum jitdis_verdict compare(const struct jitdis_method *old, const struct jitdis_method *new,
                                   size_t way)
{
    static const struct jitdis_diff_options ways[] = {
        {sizeof *ways, JITDIS_FORMAT_TEXT, .color = true, .unproven = true},
        {sizeof *ways, JITDIS_FORMAT_TEXT, .bytes = true, .side_by_side = true, .width = 60},
        {sizeof *ways, JITDIS_FORMAT_JSON},
        {sizeof *ways, JITDIS_FORMAT_MARKDOWN},
        {sizeof *ways, JITDIS_FORMAT_HTML},
    };
    static struct jitdis_differ *differs[JD_COUNT(ways)];
    way %= JD_COUNT(ways);
    if (!differs[way])
        PROMISE(jitdis_differ_create(&ways[way], NULL, &differs[way]) == JITDIS_OK);
    const struct jitdis_comparison *comparison;
    PROMISE(jitdis_compare(differs[way], old, new, NULL, &comparison) == JITDIS_OK);
    enum jitdis_verdict verdict = comparison->verdict;
    PROMISE(jitdis_differ_print(differs[way], collecting_sink(), NULL) == JITDIS_OK);
    check_collected(ways[way].format);

    /* The verdict may have come from a quick way, which must agree with the aligned rows. */
    enum jitdis_verdict worst = JITDIS_SAME;
    for (const struct jitdis_row *row = NULL;;) {
        PROMISE(jitdis_differ_next_row(differs[way], NULL, &row) == JITDIS_OK);
        if (!row)
            break;
        worst = JD_MAX(worst, JD_MIN(row->verdict, JITDIS_DIFFERENT));
    }
    PROMISE(worst == verdict && comparison->verdict == verdict);
    return verdict;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* The last three bytes are the edit: where, how many bytes go, and the one that comes. */
    struct code code = as_code(data, size < 3 ? 0 : size - 3), edited = code;
    if (code.size == 0)
        return 0;
    size_t place = data[size - 3] * code.size / 256,
           removed = JD_MIN(data[size - 2] % 6U, code.size - place);
    uint8_t *bytes = malloc(code.size + 1);
    PROMISE(bytes);
    memcpy(bytes, code.bytes, place);
    bytes[place] = data[size - 1];
    memcpy(bytes + place + 1, code.bytes + place + removed, code.size - place - removed);
    edited.bytes = bytes;
    edited.size += 1 - removed;
    edited.address += code.choices & 4 ? 0x10000 : 0;

    struct jitdis_method *old = as_method(code), *new = as_method(edited);
    struct jitdis_method *twin = as_method(code);
    PROMISE(compare(old, old, 0) == JITDIS_SAME);
    PROMISE(compare(old, twin, 0) != JITDIS_DIFFERENT);
    jitdis_method_destroy(twin);
    compare(old, new, code.choices >> 3);
    jitdis_method_destroy(old);
    jitdis_method_destroy(new);
    free(bytes);
    return 0;
}
