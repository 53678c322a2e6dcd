#include "model/json_words.h"

#include <stddef.h>

const char *const jd_segment_words[] = {"code", "cold", "constants", "padding", NULL};
const char *const jd_anchor_words[] = {"at", "starts_in", "ends_in", NULL};
const char *const jd_note_words[] = {"comment", "operand", "source", "stack_map", "deopt", NULL};
const char *const jd_region_words[] = {"data",           "code",        "absolute_table",
                                       "relative_table", "keyed_table", NULL};
const char *const jd_place_words[] = {"at", "ending_at", NULL};
