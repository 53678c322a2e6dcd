#include "diff/judge/content.h"

#include "diff/judge/extent.h"
#include "diff/judge/operand.h"
#include "model/symbols.h"

enum {
    SHORTEST_STRING = 6 /* fewer printable bytes may well be the start of a table */
};

bool jd_judge_read_only(struct jd_judge *judge, const struct jd_operand_pair *operand,
                        enum jitdis_reason *reason)
{
    const uint8_t *bytes[2];
    size_t text_size = SIZE_MAX;
    for (size_t side = 0; side < 2; side++) {
        size_t size = 0;
        bytes[side] =
            jd_symbols_content(jd_method_of(judge, side)->symbols, operand->values[side], &size);
        if (!bytes[side] || size < operand->data_size)
            return false;
        text_size = operand->data_size ? 0 : JD_MIN(text_size, jd_text_size(bytes[side], size));
    }
    if (operand->data_size)
        *reason = jd_judge_literal(judge, operand, bytes);
    else if (text_size > SHORTEST_STRING && memcmp(bytes[0], bytes[1], text_size) != 0)
        *reason = JITDIS_REASON_LITERAL;
    else
        *reason = JITDIS_REASON_UNCAPTURED_DATA;
    return true;
}
