#include "read/log/markers.h"

enum {
    BITS = 64
};

void jd_index_log_marker(struct jd_marker_index *index, const struct jd_log_marker *marker)
{
    size_t number = index->count++;
    index->markers[number] = marker;
    index->may_be_in_block[number] = !marker->starts_anew;
    for (size_t i = 0; i < 2; i++)
        for (unsigned c = 0; c < 128; c++)
            if (jd_lower((char)c) == jd_lower(marker->text[i]) ||
                (c == '\t' && marker->text[i] == ' '))
                index->starts[i][c] |= (uint64_t)1 << number % BITS;
}

size_t jd_find_log_marker(const struct jd_marker_index *index, const bool ignored[JD_MOST_MARKERS],
                          struct jd_slice *text, struct jd_slice *rest)
{
    for (const char *at = text->at; text->end - at >= 2; at++) {
        uint64_t candidates = index->starts[0][(uint8_t)at[0]] & index->starts[1][(uint8_t)at[1]];
        for (; candidates; candidates &= candidates - 1)
            for (size_t i = (size_t)__builtin_ctzll(candidates); i < index->count; i += BITS) {
                *rest = (struct jd_slice){at, text->end};
                if (!ignored[i] && jd_take(rest, index->markers[i]->text)) {
                    text->at = at;
                    return i;
                }
            }
    }
    return index->count;
}
