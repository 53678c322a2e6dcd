#include "read/json_scan.h"

struct scanner {
    struct jd_input *input;
    const uint8_t *bytes;
    size_t size, at, limit;
    struct jd_json_extent extent;
};

/* Whether the byte at `at` is there, after reading on if need be. */
JD_HOT bool has_byte(struct scanner *scanner, size_t at)
{
    if (JD_UNLIKELY(at >= scanner->size) && at < scanner->limit)
        scanner->size = jd_input_peek(scanner->input, at + 1, &scanner->bytes);
    return at < scanner->size;
}

/* How many bytes from `at` are neither quotes, backslashes nor line ends, as far as is quickly
 * seen.
 */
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

/* Returns whether it is "items". */
static bool note_key(struct scanner *scanner, size_t at)
{
    static const char *const known[] = {"\"code\"", "\"arch\"", "\"address\"", "\"verdict\"",
                                        "\"summary\""};
    for (size_t i = 0; i < JD_COUNT(known); i++)
        scanner->extent.has_known_key |= is_next(scanner, at, known[i]);
    scanner->extent.has_symbols |= is_next(scanner, at, "\"symbols\"");
    return is_next(scanner, at, "\"items\"");
}

struct jd_json_extent jd_scan_json_object(struct jd_input *input, size_t ahead, bool is_wary)
{
    struct scanner scanner = {input, .at = ahead, .limit = ahead + JD_MAX_JSON_OBJECT_SIZE};
    struct jd_json_extent *extent = &scanner.extent;
    size_t depth = 0, last_string = ahead;
    bool is_in_items = false;
    while (has_byte(&scanner, scanner.at)) {
        uint8_t byte = scanner.bytes[scanner.at++];
        if (byte == '"') {
            last_string = scanner.at - 1;
            pass_string(&scanner);
        } else if (byte == ':') {
            is_in_items = depth == 1 ? note_key(&scanner, last_string) : is_in_items;
        } else if (byte == '{' || byte == '[') {
            extent->is_too_deep |= ++depth > JD_MAX_JSON_DEPTH;
            if (depth == 2 && is_in_items)
                extent->items_start = scanner.at - 1 - ahead;
        } else if (byte == '}' || byte == ']') {
            if (--depth == 1 && is_in_items)
                extent->items_end = scanner.at - ahead;
            if (!depth)
                break;
        } else if (byte == '\n') {
            extent->line_ends++;
            extent->item_line_ends += is_in_items && depth > 1;
            if (is_next(&scanner, scanner.at, is_wary ? "{" : "{\"version\":"))
                break;
        }
    }
    extent->size = scanner.at - ahead;
    extent->is_too_large = extent->size >= JD_MAX_JSON_OBJECT_SIZE;
    return *extent;
}
