#include "read/history/log_tag.h"

#include "model/history.h"

bool jd_take_tag(struct jd_slice *line, struct jd_tag *tag)
{
    const char *start = memchr(line->at, '<', jd_size(*line));
    const char *end = start ? memchr(start, '>', (size_t)(line->end - start)) : NULL;
    if (!end)
        return false;
    const char *blank = memchr(start, ' ', (size_t)(end - start));
    blank = blank ? blank : end;
    *tag = (struct jd_tag){{start + 1, blank}, {blank, end}};
    line->at = end + 1;
    return true;
}

struct jd_slice jd_tag_value(const struct jd_tag *tag, const char *name)
{
    size_t size = strlen(name);
    const char *end = tag->attributes.end;
    for (const char *at = tag->attributes.at, *open, *close;
         (open = memchr(at, '\'', (size_t)(end - at))) &&
         (close = memchr(open + 1, '\'', (size_t)(end - open - 1)));
         at = close + 1)
        if ((size_t)(open - at) >= size + 2 && *(open - size - 2) == ' ' &&
            memcmp(open - size - 1, name, size) == 0)
            return (struct jd_slice){open + 1, close};
    return (struct jd_slice){0};
}

int64_t jd_tag_number(const struct jd_tag *tag, const char *name, int64_t absent)
{
    struct jd_slice value = jd_tag_value(tag, name);
    uint64_t address;
    int64_t number;
    return !value.at                               ? absent
           : jd_take_address(&value, 16, &address) ? (int64_t)address
           : jd_take_decimal(&value, &number)      ? number
                                                   : absent;
}

/* The JVM writes three decimals, after a point or its locale's comma. */
double jd_tag_seconds(const struct jd_tag *tag)
{
    struct jd_slice value = jd_tag_value(tag, "stamp");
    int64_t whole, thousandths;
    return value.at && jd_take_decimal(&value, &whole) &&
                   (jd_take(&value, ".") || jd_take(&value, ",")) &&
                   jd_take_decimal(&value, &thousandths)
               ? (double)whole + (double)thousandths / 1000
               : JD_NO_TIME;
}

char *jd_unescape_value(struct jd_arena *arena, struct jd_slice value)
{
    static const char *const entities[] = {"&lt;", "&gt;", "&amp;", "&apos;", "&quot;"};
    static const char characters[] = "<>&'\"";
    char *text = jd_copy_slice(arena, value.at ? value : jd_slice_of(""));
    char *out = text ? strchr(text, '&') : NULL;
    if (!out)
        return text;
    for (const char *at = out; *at; out++) {
        size_t i = *at == '&' ? 0 : JD_COUNT(entities);
        while (i < JD_COUNT(entities) && strncmp(at, entities[i], strlen(entities[i])) != 0)
            i++;
        *out = *(i < JD_COUNT(entities) ? &characters[i] : at);
        at += i < JD_COUNT(entities) ? strlen(entities[i]) : 1;
    }
    *out = '\0';
    return text;
}
