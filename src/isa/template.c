#include "isa/template.h"

enum {
    MOST_TOKENS = 4
};

/* The digits of a hex number in the text. */
struct token {
    size_t start, end;
    uint64_t magnitude;
    bool is_negative;
};

struct hole {
    const struct token *token;
    uint64_t scale, mask;
};

static size_t find_tokens(const char *text, size_t size, struct token tokens[MOST_TOKENS + 1])
{
    size_t count = 0;
    for (size_t at = 3; at < size && count <= MOST_TOKENS; at++) {
        if (text[at - 1] != 'x' || text[at - 2] != '0')
            continue;
        struct token token = {.start = at};
        token.is_negative =
            text[at - 3] == '-' || (at > 3 && text[at - 3] == ' ' && text[at - 4] == '-');
        for (; at < size &&
               ((text[at] >= '0' && text[at] <= '9') || (text[at] >= 'a' && text[at] <= 'f'));
             at++)
            token.magnitude =
                token.magnitude << 4 | (uint64_t)((text[at] & 15) + (text[at] > '9' ? 9 : 0));
        token.end = at;
        tokens[count++] = token;
    }
    return count;
}

/* A number may be shown scaled by a power of two, and a negative one by its magnitude or, without
 * a sign, as so many bits. Whichever it is holds for all numbers of that sign. */
static bool explain(struct hole *hole, uint64_t number, const struct token *token)
{
    if (!token->magnitude)
        return false;
    int shift = __builtin_ctzll(token->magnitude) - __builtin_ctzll(number);
    if (shift < 0)
        return false;
    *hole = (struct hole){token, (uint64_t)1 << shift, UINT64_MAX};
    if ((int64_t)number < 0 && token->is_negative)
        hole->scale = -hole->scale;
    else if ((int64_t)number < 0)
        hole->mask >>= __builtin_clzll(token->magnitude);
    return (number * hole->scale & hole->mask) == token->magnitude;
}

static bool place_holes(struct hole holes[2], const struct token *tokens, size_t token_count,
                        const uint64_t *numbers, const uint8_t *wanted, size_t wanted_count)
{
    if (wanted[0] == JD_TARGET) {
        holes[0] = (struct hole){&tokens[token_count - 1], 1, UINT64_MAX};
        return true;
    }
    size_t ways = 0;
    struct hole first, second = {0};
    for (size_t i = 0; i < token_count; i++) {
        if (!explain(&first, numbers[wanted[0]], &tokens[i]))
            continue;
        /* With one number, the inner loop runs once. */
        for (size_t j = i + 1; j < (wanted_count == 2 ? token_count : i + 2); j++)
            if (wanted_count == 1 || explain(&second, numbers[wanted[1]], &tokens[j])) {
                holes[0] = first;
                holes[1] = second;
                ways++;
            }
    }
    return ways == 1;
}

bool jd_template_learn(struct jd_template *template, const char *text, size_t size,
                       const uint64_t numbers[JD_NUMBER_COUNT], const uint8_t *wanted,
                       size_t wanted_count)
{
    struct token tokens[MOST_TOKENS + 1];
    struct hole holes[2];
    size_t token_count = wanted_count ? find_tokens(text, size, tokens) : 0;
    if (token_count < wanted_count || token_count > MOST_TOKENS ||
        (wanted_count && !place_holes(holes, tokens, token_count, numbers, wanted, wanted_count)))
        return false;

    memset(template, 0, offsetof(struct jd_template, pieces));
    template->hole_count = (uint8_t)wanted_count;
    char *out = template->pieces;
    size_t from = 0;
    for (size_t i = 0; i <= wanted_count; i++) {
        size_t to = i < wanted_count ? holes[i].token->start : size;
        template->piece_sizes[i] = (uint8_t)(to - from);
        out = mempcpy(out, text + from, to - from);
        if (i < wanted_count) {
            template->numbers[i] = wanted[i];
            template->scales[i] = holes[i].scale;
            template->masks[i] = holes[i].mask;
            from = holes[i].token->end;
        }
    }
    return true;
}
