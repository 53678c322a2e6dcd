/* Which words of two lines make the difference. */
#include "render/diff.h"

enum {
    MOST_WORDS = 96,
    LONG_NUMBER = 7, /* with its 0x */
};

struct words {
    struct jd_row_side *side;
    struct jitdis_highlight at[MOST_WORDS];
    size_t count;
};

static bool is_separator(char c)
{
    return c == ' ' || c == ',' || c == ';' || c == '[' || c == ']' || c == '(' || c == ')' ||
           c == '{' || c == '}' || c == '*';
}

static void split(struct words *words, uint32_t at, uint32_t end)
{
    const char *text = words->side->text;
    for (words->count = 0; at < end; at++) {
        uint32_t start = at;
        while (at < end && (!is_separator(text[at]) || words->count == MOST_WORDS - 1))
            at++;
        if (at > start)
            words->at[words->count++] = (struct jitdis_highlight){start, at};
    }
}

static bool are_equal(const struct words words[2], size_t old_index, size_t new_index)
{
    struct jitdis_highlight one = words[0].at[old_index], other = words[1].at[new_index];
    return one.end - one.start == other.end - other.start &&
           memcmp(words[0].side->text + one.start, words[1].side->text + other.start,
                  one.end - one.start) == 0;
}

/* The target, or the distance to it: these change whenever anything moves. */
static bool is_place(const struct words *words, size_t index)
{
    const char *text = words->side->text, *word = text + words->at[index].start;
    word += *word == '#';
    word += *word == '-';
    if (!words->side->item.insn.facts.reference || strncmp(word, "0x", 2) != 0)
        return false;
    for (size_t back = 1; back <= 2 && back <= index; back++) {
        const char *before = text + words->at[index - back].start;
        if (before[-(before > text)] == '[' &&
            (strncmp(before, "rip", 3) == 0 || strncmp(before, "pc", 2) == 0))
            return true;
    }
    const char *after = text + words->at[index].end;
    return strncmp(after, "(%rip", 5) == 0 ||
           (index == words->count - 1 && after - word >= LONG_NUMBER && !strstr(text, "rip"));
}

static void mark(struct words *words, size_t first, size_t end)
{
    struct jd_row_side *side = words->side;
    if (first < end && side->line.highlight_count < JD_MOST_HIGHLIGHTS)
        side->highlights[side->line.highlight_count++] =
            (struct jitdis_highlight){words->at[first].start, words->at[end - 1].end};
}

/* Returns whether it marked any. */
static bool mark_changes(struct words words[2], bool skips_places)
{
    size_t counts[2] = {words[0].count, words[1].count}, first = 0, last = 0;
    bool has_marked = false;
    for (size_t i = 0; counts[0] == counts[1] && i < counts[0]; i++)
        if (!are_equal(words, i, i) && !(skips_places && is_place(&words[0], i))) {
            mark(&words[0], i, i + 1);
            mark(&words[1], i, i + 1);
            has_marked = true;
        }
    if (counts[0] == counts[1])
        return has_marked;

    size_t common = JD_MIN(counts[0], counts[1]);
    while (first < common && are_equal(words, first, first))
        first++;
    while (first + last < common && are_equal(words, counts[0] - 1 - last, counts[1] - 1 - last))
        last++;
    for (size_t side = 0; side < 2; side++)
        mark(&words[side], first, counts[side] - last);
    return true;
}

void jd_highlight(struct jd_row_side sides[2], enum jitdis_reason reason)
{
    struct words words[2];
    for (size_t side = 0; side < 2; side++) {
        words[side].side = &sides[side];
        split(&words[side], 0, sides[side].line.comment_start);
    }
    if (mark_changes(words, reason >= JITDIS_REASON_ENCODING && reason != JITDIS_REASON_TARGET) &&
        reason != JITDIS_REASON_TARGET)
        return;
    /* A literal's value and a callee's name are in the comment. */
    for (size_t side = 0; side < 2; side++)
        split(&words[side], sides[side].line.comment_start, (uint32_t)sides[side].size);
    mark_changes(words, false);
}
