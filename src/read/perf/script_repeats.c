#include "read/perf/script_repeats.h"

#include "read/perf/script_line.h"

enum {
    MOST_REMEMBERED = 24 << 20, /* bytes */
    ENTRY_SIZE = 96,            /* about what a text costs besides its bytes */
};

/* The first line end that no tab follows; NULL if there is none well before `end`. */
static const char *end_of_chain(const char *at, const char *end)
{
    for (; end - at > 16; at += 16) {
        unsigned found = jd_bits_of_16((jd_load_16(at) == '\n') & (jd_load_16(at + 1) != '\t'));
        if (found)
            return at + __builtin_ctz(found);
    }
    return NULL;
}

/* Leaves `text` after the time. A command's name may have a colon too. */
static bool take_time(struct jd_slice *text, struct jd_sample_text *sample)
{
    const char *colon = memchr(text->at, ':', jd_size(*text));
    for (; colon; colon = memchr(colon + 1, ':', (size_t)(text->end - colon - 1))) {
        struct jd_slice word = {colon, colon + 1};
        while (word.at > text->at && (uint8_t)word.at[-1] > ' ')
            word.at--;
        if (jd_parse_perf_time(word, &sample->time)) {
            sample->head = (struct jd_slice){text->at, word.at};
            text->at = word.end;
            return !memchr(sample->head.at, '\n', jd_size(sample->head));
        }
    }
    return false;
}

bool jd_split_sample(struct jd_slice text, struct jd_sample_text *sample)
{
    const char *end = jd_peek(text) == '\t' ? NULL : end_of_chain(text.at, text.end);
    struct jd_slice rest = {text.at, end};
    if (!end || !take_time(&rest, sample))
        return false;
    sample->all = (struct jd_slice){text.at, end + 1 + (end[1] == '\n')};

    /* The line's end stops both loops. */
    const char *at = rest.at;
    uint64_t period = 0;
    while (*at == ' ')
        at++;
    for (; jd_is_digit(*at); at++)
        period = 10 * period + (uint64_t)(*at - '0');
    sample->period = *at == ' ' ? period : 0;
    sample->tail = (struct jd_slice){sample->period ? at : rest.at, sample->all.end};
    return true;
}

const struct jd_recalled *jd_recall(const struct jd_repeats *repeats, struct jd_slice text)
{
    uint32_t number = jd_find_number(&repeats->texts, text.at, jd_size(text));
    return number < repeats->meanings.count ? &repeats->meanings.at[number] : NULL;
}

void jd_remember(struct jd_repeats *repeats, struct jd_slice text, struct jd_recalled meaning)
{
    if (repeats->size > MOST_REMEMBERED) {
        jd_arena_deinit(&repeats->arena);
        *repeats = (struct jd_repeats){.has_failed = repeats->has_failed};
    }
    uint32_t number = jd_number(&repeats->texts, &repeats->arena, text.at, jd_size(text));
    if (number == repeats->meanings.count) {
        JD_APPEND(&repeats->arena, repeats->meanings, meaning);
        repeats->size += jd_size(text) + ENTRY_SIZE;
    }
    repeats->has_failed |= repeats->arena.failed;
}
