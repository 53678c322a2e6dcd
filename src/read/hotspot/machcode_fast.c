/* Nearly all of a log is rows and comments that nothing has disturbed, and there are millions.
 * These are read straight from the input's window, by their columns. Whatever is in any doubt is
 * left for machcode.c. */
#include "base/limits.h"
#include "read/hotspot/machcode_block.h"

enum {
    UNIT_WIDTH = 9,        /* "4881 ec18" */
    UNIT_STEP = 12,        /* with " | " */
    LONGEST_COMMENT = 512, /* here */
    /* More than is read from the start of any line, with the address of the next. */
    MARGIN = LONGEST_COMMENT + 128,
};

/* How wide "  0xADDRESS: " is. */
JD_HOT size_t indent_for(size_t digits)
{
    return digits + 6;
}

JD_HOT bool read_address(const char *line, size_t digits, uint64_t *address)
{
    uint64_t bytes, first = digits == 16 ? jd_load(line + 4, 8, false) : 0x3030303030303030;
    bool is_hex = jd_read_16_digits(first, jd_load(line + digits - 4, 8, false), &bytes);
    *address = __builtin_bswap64(bytes);
    return is_hex && memcmp(line, "  0x", 4) == 0 && memcmp(line + 4 + digits, ": ", 2) == 0;
}

JD_HOT uint64_t digits_of(const char *unit)
{
    return jd_load(unit, 4, false) | jd_load(unit + 5, 4, false) << 32;
}

JD_HOT bool has_bar_after(const char *unit)
{
    return jd_load(unit + UNIT_WIDTH - 1, 4, false) >> 8 == jd_load(" | ", 3, false);
}

/* Reads a row of whole units, two at a time. Returns its size, or 0, and moves `text` to its end.
 */
JD_HOT size_t read_row(const char **text, uint8_t bytes[JD_LONGEST_ROW])
{
    const char *at = *text;
    for (size_t size = 0; size < JD_LONGEST_ROW; size += 2 * (size_t)JD_USUAL_UNIT) {
        bool has_second = has_bar_after(at);
        const char *second = at + (has_second ? UNIT_STEP : 0);
        uint64_t both;
        if (!jd_read_16_digits(digits_of(at), digits_of(second), &both) || at[4] != ' ' ||
            second[4] != ' ')
            return 0;
        memcpy(bytes + size, &both, sizeof both);
        if (!has_bar_after(second)) {
            *text = second + UNIT_WIDTH + (second[UNIT_WIDTH] == ' ');
            return size + (size_t)JD_USUAL_UNIT * (1U + has_second);
        }
        at = second + UNIT_STEP;
    }
    return 0;
}

/* Takes the row at `address` if the next address confirms its length. Returns the line of that. */
JD_HOT const char *take_row(struct jd_log *log, const char *text, uint64_t address, size_t digits)
{
    struct jd_buffer *code = &log->hotspot.code;
    size_t size = read_row(&text, (uint8_t *)code->at + code->size);
    const char *next = size ? jd_after_line_end(text) : NULL;
    const char *after_empty = next ? jd_after_line_end(next) : NULL;
    uint64_t next_address;
    next = after_empty ? after_empty : next;
    if (!next || !read_address(next, digits, &next_address) || next_address != address + size)
        return NULL;
    log->text.number++;
    jd_hotspot_arrive(log, address);
    jd_hotspot_size_comments(log, JD_USUAL_UNIT);
    log->text.number += after_empty != NULL;
    log->hotspot.block.address = next_address;
    code->size += size;
    return next;
}

/* Returns the next line. `address` is NULL for a comment that goes on from the line before. */
JD_HOT const char *take_comment(struct jd_log *log, const char *text, const uint64_t *address)
{
    const char *end = jd_end_of_printable(text, text + LONGEST_COMMENT);
    const char *next = end ? jd_after_line_end(end) : NULL;
    if (!next || (log->text.is_xml && memchr(text, '&', (size_t)(end - text))))
        return NULL;
    log->text.number++;
    if (address)
        jd_hotspot_arrive(log, *address);
    jd_hotspot_start_comment(log, (struct jd_slice){text, end});
    return next;
}

JD_HOT bool is_blank_up_to(const char *line, size_t indent)
{
    uint32_t blanks =
        jd_bits_of_16(jd_load_16(line) == ' ') | jd_bits_of_16(jd_load_16(line + 16) == ' ') << 16;
    return !(~blanks << (32 - indent));
}

JD_HOT bool is_clean(const struct jd_log *log)
{
    const struct jd_hotspot *hotspot = &log->hotspot;
    return !hotspot->comment.size && !log->foreign.size &&
           hotspot->code.capacity - hotspot->code.size >= JD_LONGEST_ROW &&
           hotspot->code.size < JD_MAX_METHOD_SIZE;
}

JD_HOT const char *take_lines(struct jd_log *log, const char *line, const char *last, size_t digits)
{
    const struct jd_hotspot *hotspot = &log->hotspot;
    const size_t indent = indent_for(digits);
    uint64_t found;
    if (hotspot->row.piece_count) {
        if (!read_address(line, digits, &found) ||
            found - hotspot->block.address != hotspot->row.pieces[0].count ||
            hotspot->row.piece_count > 1 || !hotspot->row.pieces[0].is_whole_line)
            return line;
        jd_hotspot_move_to(log, found);
    }
    bool is_confirmed = false; /* the line's address, by the row before it */

    for (const char *next; line < last && is_clean(log); line = next) {
        uint64_t address = hotspot->block.start + hotspot->code.size;
        bool has_address = is_confirmed || (line[2] == '0' && read_address(line, digits, &found) &&
                                            found == address);
        is_confirmed = has_address && line[indent] != ';';
        if (is_confirmed)
            next = take_row(log, line + indent, address, digits);
        else if (has_address)
            next = take_comment(log, line + indent, &address);
        else if (line[indent] == ';' && is_blank_up_to(line, indent))
            next = take_comment(log, line + indent, NULL);
        else
            next = NULL;
        if (!next)
            break;
    }
    return line;
}

void jd_hotspot_read_clean_lines(struct jd_log *log)
{
    struct jd_text *text = &log->text;
    struct jd_input *input = text->input;
    const struct jd_hotspot_block *block = &log->hotspot.block;
    if (log->reading->copier || text->prefix_size || text->unread.at != text->unread.end ||
        !block->has_code || !block->is_wanted || input->end - input->start <= MARGIN)
        return;
    const char *start = (const char *)input->window + input->start;
    const char *last = (const char *)input->window + input->end - MARGIN;
    uint64_t first_number = text->number;
    const char *end = block->address_digits == 16 ? take_lines(log, start, last, 16)
                                                  : take_lines(log, start, last, 8);
    text->line.number += text->number - first_number;
    jd_input_pass(input, (size_t)(end - start));
}
