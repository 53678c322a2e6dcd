/* The last line of "jitdis list --format json". */
#include <inttypes.h>

#include "render/render.h"

void jd_write_json_totals(struct jd_output *output, bool follows_summaries, uint64_t method_count,
                          uint64_t code_size)
{
    if (follows_summaries)
        jd_printf(output, "{\"summary\":{\"methods\":%" PRIu64 ",\"bytes\":%" PRIu64 "}}\n",
                  method_count, code_size);
}
