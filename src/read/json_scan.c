#include "read/json_scan.h"

struct scanner {
    struct jd_json_text *text; /* NULL if all bytes are there */
    const uint8_t *bytes;
    size_t size, start, at, limit;
    size_t depth;
    size_t string, string_end; /* the last, with its quotes */
    struct jd_json_extent *extent;
    struct jd_json_list_extent *list; /* that is open, if any */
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
    typedef uint8_t bytes16 __attribute__((vector_size(16)));
    bytes16 chunk;
    if (scanner->size - at < sizeof chunk)
        return 0;
    memcpy(&chunk, scanner->bytes + at, sizeof chunk);
    bytes16 special = (bytes16)((chunk == '"') | (chunk == '\\') | (chunk == '\n'));
    uint64_t halves[2];
    memcpy(halves, &special, sizeof halves);
    return halves[0]   ? (size_t)__builtin_ctzll(halves[0]) / 8
           : halves[1] ? 8 + (size_t)__builtin_ctzll(halves[1]) / 8
                       : sizeof chunk;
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

/* A key with an escape could not be found again by its bytes. */
static void open_list(struct scanner *scanner)
{
    struct jd_json_extent *extent = scanner->extent;
    size_t size = scanner->string_end - scanner->string;
    if (extent->list_count == JD_MOST_JSON_LISTS || size < 2 ||
        !is_next(scanner, after_blanks(scanner, scanner->at), "{") ||
        memchr(scanner->bytes + scanner->string, '\\', size))
        return;
    scanner->list = &extent->lists[extent->list_count];
    *scanner->list = (struct jd_json_list_extent){.key = scanner->string + 1 - scanner->start,
                                                  .key_size = size - 2,
                                                  .start = scanner->at - 1 - scanner->start,
                                                  .line_ends_before = extent->line_ends};
}

static void close_list(struct scanner *scanner)
{
    struct jd_json_list_extent *list = scanner->list;
    list->end = scanner->at - scanner->start;
    list->line_ends = scanner->extent->line_ends - list->line_ends_before;
    scanner->extent->list_count++;
    scanner->list = NULL;
    scanner->string = scanner->string_end;
}

JD_HOT void go_deeper(struct scanner *scanner, uint8_t bracket)
{
    scanner->extent->is_too_deep |= ++scanner->depth > JD_MAX_JSON_DEPTH;
    if (scanner->depth == 2 && bracket == '[')
        open_list(scanner);
    else if (scanner->depth == 3 && bracket == '{' && scanner->list)
        scanner->list->count++;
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
    memset(extent, 0, offsetof(struct jd_json_extent, lists));
    while (!extent->is_closed && has_byte(&scanner, scanner.at)) {
        uint8_t byte = scanner.bytes[scanner.at++];
        if (byte == '"') {
            scanner.string = scanner.at - 1;
            pass_string(&scanner);
            scanner.string_end = scanner.at;
        } else if (byte == ':') {
            if (scanner.depth == 1 && scanner.text)
                note_key(&scanner);
        } else if (byte == '{' || byte == '[') {
            go_deeper(&scanner, byte);
        } else if (byte == '}' || byte == ']') {
            if (--scanner.depth == 1 && scanner.list)
                close_list(&scanner);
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
