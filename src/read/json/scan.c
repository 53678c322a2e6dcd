#include "read/json/scan.h"

enum {
    LONGEST_PARSED_CODE = 32
};

struct scanner {
    struct jd_json_text *text; /* NULL if all bytes are there */
    const uint8_t *bytes;
    size_t size, start, at, limit;
    size_t depth;
    size_t string, string_end; /* the last of the object itself, with its quotes */
    bool follows_key;          /* a colon has come since that */
    struct jd_json_extent *extent;
    struct jd_json_span *list; /* that is open, if any */
};

/* Whether the byte at `at` is there, after reading on if need be. */
JD_HOT bool has_byte(struct scanner *scanner, size_t at)
{
    if (JD_UNLIKELY(at >= scanner->size) && at < scanner->limit && scanner->text)
        scanner->size = jd_json_text_peek(scanner->text, at + 1, &scanner->bytes);
    return at < scanner->size;
}

/* How many of the next 16 bytes are neither quotes, backslashes nor line ends. */
JD_HOT size_t plain_run(const struct scanner *scanner, size_t at)
{
    if (scanner->size - at < 16)
        return 0;
    jd_chars16 chars = jd_load_16((const char *)scanner->bytes + at);
    return (size_t)__builtin_ctz(jd_bits_of_16((chars == '"') | (chars == '\\') | (chars == '\n')) |
                                 1U << 16);
}

/* Goes past the closing quote, or up to the line end that shows the string to be cut off. */
JD_HOT void pass_string(struct scanner *scanner)
{
    size_t at = scanner->at;
    bool is_escaped = false;
    for (; at += is_escaped ? 0 : plain_run(scanner, at), has_byte(scanner, at); at++) {
        uint8_t byte = scanner->bytes[at];
        if (byte == '\n' || (byte == '"' && !is_escaped)) {
            at += byte == '"';
            break;
        }
        is_escaped = byte == '\\' && !is_escaped;
    }
    scanner->at = at;
}

static bool is_next(struct scanner *scanner, size_t at, const char *text)
{
    for (; *text; text++, at++)
        if (!has_byte(scanner, at) || scanner->bytes[at] != (uint8_t)*text)
            return false;
    return true;
}

static size_t after_blanks(struct scanner *scanner, size_t at)
{
    while (has_byte(scanner, at) &&
           (jd_is_blank((char)scanner->bytes[at]) || scanner->bytes[at] == '\r'))
        at++;
    return at;
}

/* Whether the string at `at` is hex digits, as far as it is looked at. */
static bool is_hex_string(struct scanner *scanner, size_t at)
{
    enum {
        LOOKED_AT = 16
    };
    if (!is_next(scanner, at++, "\""))
        return false;
    size_t end = at;
    while (end < at + LOOKED_AT && has_byte(scanner, end) &&
           (jd_hex_digits[scanner->bytes[end]] || scanner->bytes[end] == ' '))
        end++;
    return end == at + LOOKED_AT || is_next(scanner, end, "\"");
}

static void note_key(struct scanner *scanner)
{
    static const char *const ours[] = {"\"code\"",    "\"arch\"", "\"address\"",
                                       "\"verdict\"", "\"old\"",  "\"new\""};
    for (size_t i = 0; i < JD_COUNT(ours); i++)
        scanner->extent->our_key_count += is_next(scanner, scanner->string, ours[i]);
    if (is_next(scanner, scanner->string, "\"code\""))
        scanner->extent->has_hex_code = is_hex_string(scanner, after_blanks(scanner, scanner->at));
}

/* For the value at `start`, whose key is the last string. NULL if it is to be parsed with its
 * object: a key with an escape could not be found again by its bytes. */
static struct jd_json_span *open_span(struct scanner *scanner, size_t start)
{
    struct jd_json_extent *extent = scanner->extent;
    size_t size = scanner->string_end - scanner->string;
    if (extent->span_count == JD_MOST_JSON_SPANS || size < 2 ||
        memchr(scanner->bytes + scanner->string, '\\', size))
        return NULL;
    struct jd_json_span *span = &extent->spans[extent->span_count];
    *span = (struct jd_json_span){.key = scanner->string + 1 - scanner->start,
                                  .key_size = size - 2,
                                  .start = start - scanner->start,
                                  .line_ends_before = extent->line_ends};
    return span;
}

/* The value ends where the scanner is. */
static void close_span(struct scanner *scanner, struct jd_json_span *span)
{
    span->end = scanner->at - scanner->start;
    span->line_ends = scanner->extent->line_ends - span->line_ends_before;
    scanner->extent->span_count++;
    scanner->string = scanner->string_end;
}

/* For the string from `start` that was just passed. */
static void note_long_string(struct scanner *scanner, size_t start)
{
    const uint8_t *inside = scanner->bytes + start + 1;
    size_t size = scanner->at - start - 2;
    if (!is_next(scanner, scanner->string, "\"code\"") || inside[size] != '"' ||
        memchr(inside, '\\', size))
        return;
    struct jd_json_span *span = open_span(scanner, start);
    if (span)
        close_span(scanner, span);
}

JD_HOT void take_string(struct scanner *scanner)
{
    size_t start = scanner->at - 1;
    pass_string(scanner);
    if (JD_UNLIKELY(scanner->depth == 1)) {
        if (scanner->follows_key && scanner->at - start > LONGEST_PARSED_CODE)
            note_long_string(scanner, start);
        scanner->follows_key = false;
        scanner->string = start;
        scanner->string_end = scanner->at;
    }
}

JD_HOT void go_deeper(struct scanner *scanner, uint8_t bracket)
{
    scanner->extent->is_too_deep |= ++scanner->depth > JD_MAX_JSON_DEPTH;
    if (scanner->depth == 2 && bracket == '[' &&
        is_next(scanner, after_blanks(scanner, scanner->at), "{"))
        scanner->list = open_span(scanner, scanner->at - 1);
    else if (scanner->depth == 3 && bracket == '{' && scanner->list)
        scanner->list->count++;
}

/* Of 64 characters, a bit for each. */
struct marks {
    uint64_t quotes, brackets;
    uint64_t unusual; /* backslashes, line ends and all that is not printable ASCII */
};

JD_HOT struct marks marks_of(const uint8_t *bytes)
{
    struct marks marks = {0};
    for (unsigned i = 0; i < 64; i += 16) {
        jd_chars16 chars = jd_load_16((const char *)bytes + i), folded = chars | 0x20;
        marks.quotes |= (uint64_t)jd_bits_of_16(chars == '"') << i;
        marks.brackets |= (uint64_t)jd_bits_of_16((folded == '{') | (folded == '}')) << i;
        marks.unusual |= jd_bits_of_16((chars < ' ') | (chars == '\\'));
    }
    return marks;
}

/* Most of our own output is the list "items". Goes through a list 64 characters at a time, up to
 * its closing bracket or anything unusual. */
JD_HOT void hurry_through_list(struct scanner *scanner)
{
    uint64_t quoted = 0;
    for (; scanner->size - scanner->at >= 64; scanner->at += 64) {
        struct marks marks = marks_of(scanner->bytes + scanner->at);
        if (marks.unusual)
            break;
        /* A character is quoted if an odd number of quotes lead up to it. */
        quoted = marks.quotes ^ quoted >> 63;
        for (unsigned shift = 1; shift < 64; shift *= 2)
            quoted ^= quoted << shift;
        for (uint64_t left = marks.brackets & ~quoted; left; left &= left - 1) {
            size_t at = scanner->at + (size_t)__builtin_ctzll(left);
            if ((scanner->bytes[at] | 0x20) == '{') {
                go_deeper(scanner, scanner->bytes[at]);
            } else if (scanner->depth > 2) {
                scanner->depth--;
            } else {
                scanner->at = at;
                return;
            }
        }
    }
    if (quoted >> 63)
        pass_string(scanner);
}

/* Whether the line that starts here belongs to the next object. */
static bool starts_next(struct scanner *scanner, bool is_wary)
{
    if (!scanner->text || !is_next(scanner, scanner->at, "{"))
        return false;
    scanner->extent->may_hold_others = true;
    return is_wary || is_next(scanner, scanner->at, "{\"version\":");
}

static void scan(struct scanner scanner, bool is_wary)
{
    struct jd_json_extent *extent = scanner.extent;
    memset(extent, 0, offsetof(struct jd_json_extent, spans));
    while (!extent->is_closed && has_byte(&scanner, scanner.at)) {
        uint8_t byte = scanner.bytes[scanner.at++];
        if (byte == '"') {
            take_string(&scanner);
        } else if (byte == ':') {
            scanner.follows_key = true;
            if (scanner.depth == 1 && scanner.text)
                note_key(&scanner);
        } else if (byte == '{' || byte == '[') {
            go_deeper(&scanner, byte);
            if (scanner.list)
                hurry_through_list(&scanner);
        } else if (byte == '}' || byte == ']') {
            if (--scanner.depth == 1 && scanner.list) {
                close_span(&scanner, scanner.list);
                scanner.list = NULL;
            }
            extent->is_closed = !scanner.depth;
        } else if (byte == '\n') {
            extent->line_ends++;
            if (starts_next(&scanner, is_wary))
                break;
        } else if (byte == '\x1b' || byte >= 0x80) {
            extent->is_disguised = true;
        }
    }
    extent->size = scanner.at - scanner.start;
    extent->is_too_large = extent->size >= JD_MAX_JSON_OBJECT_SIZE;
}

void jd_scan_json_object(struct jd_json_text *text, size_t ahead, bool is_wary,
                         struct jd_json_extent *extent)
{
    scan((struct scanner){text, .start = ahead, .at = ahead,
                          .limit = ahead + JD_MAX_JSON_OBJECT_SIZE, .extent = extent},
         is_wary);
}

void jd_scan_json_bytes(const uint8_t *bytes, size_t size, struct jd_json_extent *extent)
{
    scan((struct scanner){.bytes = bytes, .size = size, .extent = extent}, false);
}
