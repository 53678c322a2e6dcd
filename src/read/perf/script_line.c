#include "read/perf/script_line.h"

enum {
    ADDRESS_WIDTH = 16,       /* perf pads an address to this */
    LEAST_ADDRESS_DIGITS = 8, /* with fewer and no padding, it could be an id, a period or a word */
    NANOSECOND_DIGITS = 9,
};

static bool parse_number(struct jd_slice word, int64_t *value)
{
    return jd_is_digit(jd_peek(word)) && jd_take_decimal(&word, value) && !jd_size(word);
}

static bool parse_address(struct jd_slice word, uint64_t *value)
{
    return (jd_take_address(&word, 16, value) || jd_take_hex(&word, 16, value)) && !jd_size(word);
}

/* perf cuts digits off, so this gives the latest time that it can stand for: code is loaded before
 * it runs. */
bool jd_parse_perf_time(struct jd_slice word, uint64_t *time)
{
    if (!jd_is_digit(jd_peek(word)) || word.end[-1] != ':')
        return false;
    uint64_t sum = 0;
    while (jd_is_digit(*word.at))
        sum = 10 * sum + (uint64_t)(*word.at++ - '0');
    if (*word.at++ != '.')
        return false;
    for (int i = 0; i < NANOSECOND_DIGITS; i++)
        sum = 10 * sum + (jd_is_digit(*word.at) ? (uint64_t)(*word.at++ - '0') : 9);
    if (jd_size(word) == 1)
        *time = sum;
    return jd_size(word) == 1;
}

/* "25504" or "25504/25511" */
static bool parse_id(struct jd_slice word, struct jd_perf_line *line)
{
    int64_t id, thread;
    const char *start = word.at;
    if (!jd_is_digit(jd_peek(word)) || !jd_take_decimal(&word, &id) || id > UINT32_MAX)
        return false;
    bool has_thread = jd_take(&word, "/") && jd_take_decimal(&word, &thread);
    if (jd_size(word))
        return false;
    line->id = (uint32_t)id;
    line->tid = (uint32_t)(has_thread ? thread : id);
    line->command.end = start;
    line->id_kind = has_thread ? JD_ID_PROCESS : JD_ID_EITHER;
    return true;
}

/* The file's own name may have brackets: "(/memfd:doublemapper (deleted))". */
static struct jd_slice take_file(struct jd_slice *text)
{
    size_t depth = 0;
    for (const char *at = text->end; at > text->at && text->end[-1] == ')';) {
        at--;
        depth += *at == ')';
        if (*at != '(' || --depth > 0)
            continue;
        if (at > text->at && !jd_is_blank(at[-1]))
            break; /* a function's parameters */
        struct jd_slice file = {at + 1, text->end - 1};
        text->end = at;
        return file;
    }
    return (struct jd_slice){text->end, text->end};
}

void jd_parse_perf_frame(struct jd_slice text, struct jd_perf_line *line)
{
    line->has_address = parse_address(jd_take_word(&text), &line->address);
    text = jd_trim(text);
    line->file = take_file(&text);
    line->symbol = text = jd_trim(text);
    const char *plus = memrchr(text.at, '+', jd_size(text));
    struct jd_slice offset = {plus ? plus + 1 : text.end, text.end};
    line->has_offset = jd_take_address(&offset, 16, &line->offset) && !jd_size(offset);
    if (line->has_offset)
        line->symbol.end = plus;
}

/* As against a word such as "add". */
static bool is_hex_number(struct jd_slice word)
{
    uint64_t value;
    bool has_digit = false;
    for (const char *at = word.at; at < word.end && !has_digit; at++)
        has_digit = jd_is_digit(*at);
    return has_digit && parse_address(word, &value);
}

/* `word` is the first of `rest`. A command is padded too, and may be called "cc". */
static bool is_surely_address(struct jd_slice rest, struct jd_slice word)
{
    bool is_padded = word.end - rest.at >= ADDRESS_WIDTH;
    uint64_t value;
    return jd_size(word) >= LEAST_ADDRESS_DIGITS ? parse_address(word, &value)
                                                 : is_padded && is_hex_number(word);
}

static bool is_event(struct jd_slice word)
{
    /* A listing has an address before a colon. */
    return jd_size(word) > 1 && word.end[-1] == ':' &&
           !is_hex_number((struct jd_slice){word.at, word.end - 1});
}

static void parse_after_time(struct jd_slice text, struct jd_perf_line *line)
{
    struct jd_slice rest = text, first = jd_take_word(&rest);
    int64_t period;
    if (parse_number(first, &period)) {
        struct jd_slice after = rest, second = jd_take_word(&after);
        if (is_event(second) || is_surely_address(rest, second)) {
            line->period = (uint64_t)period;
            text = rest;
            rest = after;
            first = second;
        }
    }
    if (is_event(first)) {
        line->event = first;
        text = rest;
    }
    jd_parse_perf_frame(text, line);
}

/* A command may end in a number, so the id is the last one before the time. */
static bool parse_with_time(struct jd_slice text, struct jd_perf_line *line)
{
    for (struct jd_slice word; jd_size(word = jd_take_word(&text));) {
        if (jd_parse_perf_time(word, &line->time)) {
            parse_after_time(text, line);
            return true;
        }
        if (!parse_id(word, line) && !line->id_kind && *word.at != '[')
            line->command.end = word.end;
    }
    return false;
}

/* For text from an address on. Where perf would have a symbol and a file, a perf map or a hex dump
 * has more numbers. A listing has "0x", which perf never prints. */
static bool is_other_kind_of_line(struct jd_slice text)
{
    uint64_t value;
    struct jd_slice first = jd_take_word(&text);
    text = jd_trim(text);
    if (!jd_size(text) || jd_size(take_file(&text)))
        return false;
    struct jd_slice second = jd_take_word(&text);
    return jd_starts_with(first, "0x") || (jd_size(text) && parse_address(second, &value));
}

/* Here the number before an event is its period, if another has come before it. */
static void parse_without_time(struct jd_slice text, struct jd_perf_line *line)
{
    struct jd_perf_line before_last = *line;
    for (struct jd_slice rest = text, word; jd_size(word = jd_take_word(&rest)); text = rest) {
        if (is_surely_address(text, word) || jd_size(line->event)) {
            bool is_alone = text.at == line->command.at;
            if (!is_other_kind_of_line(text) && (is_alone || !jd_starts_with(word, "0x")))
                jd_parse_perf_frame(text, line);
            return;
        }
        struct jd_perf_line last = *line;
        if (parse_id(word, line)) {
            before_last = last;
        } else if (is_event(word)) {
            if (before_last.id_kind)
                *line = before_last;
            line->period = before_last.id_kind ? last.id : 0;
            line->event = word;
        } else if (!line->id_kind && *word.at != '[') {
            line->command.end = word.end;
        }
    }
}

struct jd_perf_line jd_parse_perf_line(struct jd_slice text)
{
    struct jd_slice none = {text.at, text.at};
    struct jd_perf_line empty = {.command = none, .event = none, .symbol = none, .file = none};
    struct jd_perf_line line = empty;
    if (!parse_with_time(text, &line)) {
        line = empty;
        parse_without_time(text, &line);
    }
    line.command = jd_trim(line.command);
    return line;
}
