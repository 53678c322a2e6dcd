/* The text of data. Each function writes at most JD_VALUE_ROOM bytes and returns the new end. */
#ifndef JD_RENDER_VALUE_H
#define JD_RENDER_VALUE_H

#include "analyse/walk.h"

enum {
    JD_VALUE_ROOM = 512
};

/* What a load of `size` bytes, at most 64, gets: "0x2a", "1.75", "{1, 2, 3, 4}". */
char *jd_put_value(char *out, const uint8_t *bytes, size_t size, enum jd_data_type type,
                   bool big_endian);

/* An item of any kind: ".long 0x0000002a", "case 3: 0x1040", or an instruction. The first word is
 * padded to the decoder's operand column. As for instructions, a target comes last. */
char *jd_put_rare_item(char *out, const struct jd_analysis *analysis, struct jd_item item);

JD_HOT char *jd_put_item(char *out, const struct jd_analysis *analysis, const struct jd_item *item)
{
    if (JD_LIKELY(item->kind == JD_ITEM_INSN))
        return jd_insn_text(item->decoder, &item->insn, out);
    return jd_put_rare_item(out, analysis, *item);
}

#endif
