#include "read/hotspot/machcode.h"

#include <inttypes.h>

#include "base/limits.h"
#include "read/hotspot/machcode_comments.h"
#include "read/hotspot/machcode_header.h"
#include "runtime/runtime.h"

/* Other threads may write into a row, so a row is believed only once the next address confirms its
 * length. */

enum {
    MOST_MISSING = 4096, /* bytes of a block; a row that is further on starts another */
    MOST_FOREIGN_LINES = 4096,
    SAMPLE_SIZE = 4096,
};

static uint64_t code_end(const struct jd_hotspot *hotspot)
{
    return hotspot->block.start + hotspot->code.size;
}

/* Labels come before the address that they are for. */
static void place_labels(struct jd_log *log, uint64_t address)
{
    struct jd_hotspot_block *block = &jd_hotspot_of(log)->block;
    struct jitdis_method *method = log->method;
    for (; block->placed_entries < method->entries.count; block->placed_entries++)
        if (!method->entries.at[block->placed_entries].address)
            method->entries.at[block->placed_entries].address = address;
    for (; block->placed_notes < method->notes.count; block->placed_notes++)
        if (!method->notes.at[block->placed_notes].address)
            method->notes.at[block->placed_notes].address = address;
}

/* A comment is about the unit at its address, whose size shows only in the row after it. */
static void size_comments(struct jd_log *log, uint32_t unit)
{
    struct jd_hotspot_block *block = &jd_hotspot_of(log)->block;
    struct jitdis_method *method = log->method;
    for (; block->sized_notes < method->notes.count; block->sized_notes++)
        method->notes.at[block->sized_notes].size = unit;
    for (; block->sized_relocations < method->relocations.count; block->sized_relocations++)
        method->relocations.at[block->sized_relocations].size = unit;
}

static void add_gap(struct jd_log *log, uint64_t size)
{
    struct jd_hotspot *hotspot = jd_hotspot_of(log);
    if (jd_method_add_gap(log->method, code_end(hotspot), size))
        jd_reading_warn(log->reading,
                        "line %" PRIu64 ": %s: the bytes from 0x%" PRIx64 " on are missing or "
                        "garbled, and are shown as a gap; -XX:+DisplayVMOutputToStderr keeps "
                        "the program's output out of the JVM's",
                        hotspot->block.row_line, log->method->name, code_end(hotspot));
    hotspot->block.missing += size;
    jd_buffer_add(&hotspot->code, NULL, size);
}

/* Removes the row's own digits from `foreign`, leaving only what other threads wrote. */
static void separate_foreign_text(struct jd_log *log)
{
    struct jd_row *row = &jd_hotspot_of(log)->row;
    struct jd_buffer *foreign = &log->foreign;
    for (size_t i = row->piece_count; i-- > 0 && !foreign->failed;) {
        size_t offset = row->pieces[i].text_offset;
        if (offset == SIZE_MAX)
            continue;
        struct jd_row_piece again;
        struct jd_slice rest = {foreign->at + offset, foreign->at + foreign->size};
        if (i == 0 || row->pieces[i].taken || row->pieces[i].bars)
            rest = jd_read_row_piece(rest, row->pieces[i].taken, &again);
        size_t size = jd_size(rest), line_end = log->style.has_crlf + 1U;
        if (size >= line_end && (*rest.at == '\r' || *rest.at == '\n'))
            rest.at += line_end;
        else
            jd_hotspot_note_intruder(jd_hotspot_of(log), rest);
        memmove(foreign->at + offset, rest.at, jd_size(rest));
        foreign->size = offset + jd_size(rest);
    }
    if (!log->reading->copier)
        foreign->size = 0;
}

static void mend_row(struct jd_log *log, size_t least, size_t most)
{
    struct jd_hotspot *hotspot = jd_hotspot_of(log);
    struct jd_row *row = &hotspot->row;
    struct jd_row_piece *first = &row->pieces[0];
    if (jd_mend_row(row, least, most)) {
        for (size_t i = 0; i < row->size; i++)
            if (row->doubtful >> i & 1)
                add_gap(log, 1);
            else
                jd_buffer_add(&hotspot->code, &row->bytes[i], 1);
        return;
    }
    /* The row cannot be mended, so only its certain start is kept. If even that is too long, the
     * fault may lie anywhere in it, and nothing is kept. */
    bool is_sound = first->is_whole_line && row->piece_count == 1;
    size_t sure = is_sound ? first->count : jd_sure_row_start(row);
    jd_buffer_add(&hotspot->code, first->bytes,
                  sure <= most && jd_is_regular_piece(first, sure) ? sure : 0);
}

/* The row has `least` to `most` bytes, unless what follows it is missing. */
static void end_row(struct jd_log *log, size_t least, size_t most)
{
    struct jd_hotspot *hotspot = jd_hotspot_of(log);
    struct jd_row *row = &hotspot->row;
    const struct jd_row_piece *first = &row->pieces[0];
    if (!row->piece_count)
        return;
    bool is_plain = row->piece_count == 1 && first->is_whole_line;
    if (is_plain && first->count >= least && first->count <= most) {
        jd_buffer_add(&hotspot->code, first->bytes, first->count);
        if (first->bars & ~JD_BEFORE_EVERY_USUAL_UNIT)
            jd_hotspot_narrow_arch(hotspot, 1 << JITDIS_ARCH_RISCV64 | 1 << JITDIS_ARCH_S390X);
    } else if (most) {
        mend_row(log, least, most);
    } else {
        for (size_t i = 0; i < row->piece_count; i++)
            row->pieces[i].taken = 0;
    }
    if (log->foreign.size)
        separate_foreign_text(log);
    row->piece_count = 0;
}

static uint32_t first_unit_of(const struct jd_row_piece *piece)
{
    return piece->bars > 1        ? (uint32_t)__builtin_ctzll(piece->bars & ~(uint64_t)1)
           : piece->is_whole_line ? piece->count
                                  : JD_USUAL_UNIT;
}

/* False if nothing in the text can be part of a row. */
static bool add_piece(struct jd_log *log, struct jd_slice text, bool is_first)
{
    struct jd_row *row = &jd_hotspot_of(log)->row;
    if (row->piece_count == JD_MOST_ROW_PIECES)
        return false;
    struct jd_row_piece *piece = &row->pieces[row->piece_count];
    jd_read_row_piece(text, JD_LONGEST_ROW, piece);
    if (!is_first && ((!piece->count && !piece->bars) || jd_repeats_foreign_line(row, piece)))
        return false;
    row->piece_count++;
    piece->text_offset = SIZE_MAX;
    if (!piece->is_whole_line || log->reading->copier) {
        piece->text_offset = log->foreign.size;
        jd_log_keep_foreign_line(log, text);
    }
    if (piece->count)
        size_comments(log, first_unit_of(piece));
    return true;
}

static void begin_code(struct jd_log *log, uint64_t address, unsigned digits)
{
    struct jd_hotspot *hotspot = jd_hotspot_of(log);
    struct jd_hotspot_block *block = &hotspot->block;
    block->has_code = true;
    block->start = block->address = address;
    block->address_digits = digits;
    block->row_line = log->text.number;
    jd_hotspot_narrow_arch(hotspot, jd_arches_of_address(digits));
    jd_hotspot_apply_header(log, address);
    block->is_wanted = jd_reading_wants(log->reading, log->method->name);
    /* Some unselected code is read too, as a sample for guessing the instruction set: the selected
     * code may be a stub that is too short for that. */
    block->is_sample = !block->is_wanted && !log->arch && hotspot->sample.size < SAMPLE_SIZE &&
                       jd_count_bits(hotspot->possible_arches) > 1;
    block->is_wanted |= block->is_sample;
    if (block->is_wanted && hotspot->header.end && address > hotspot->header.start)
        jd_reading_warn(log->reading,
                        "line %" PRIu64 ": %s: its first %" PRIu64 " bytes are missing",
                        log->text.number, log->method->name, address - hotspot->header.start);
}

/* Ends the row that waits, now that the address after it is known. */
static void move_to(struct jd_log *log, uint64_t address)
{
    struct jd_hotspot *hotspot = jd_hotspot_of(log);
    struct jd_hotspot_block *block = &hotspot->block;
    size_t size = address - block->address;
    if (hotspot->comment.size)
        jd_hotspot_end_comment(log);
    end_row(log, size, size);
    if (code_end(hotspot) < address)
        add_gap(log, address - code_end(hotspot));
    place_labels(log, address);
    block->address = address;
    block->row_line = log->text.number;
    block->foreign_lines = 0;
    block->is_in_debug_info = block->is_in_layout = false;
}

static bool is_near(const struct jd_hotspot *hotspot, uint64_t address, uint64_t distance)
{
    return address - hotspot->block.address <= distance && hotspot->code.size < JD_MAX_METHOD_SIZE;
}

/* Takes "0xADDRESS:", or what is left of it where another thread's line follows the digits. */
static unsigned take_row_address(const struct jd_log *log, struct jd_slice *line, uint64_t *address)
{
    const struct jd_hotspot *hotspot = jd_hotspot_of(log);
    const struct jd_hotspot_block *block = &hotspot->block;
    struct jd_slice rest = *line;
    unsigned digits = jd_take_address(&rest, block->has_code ? block->address_digits : 16, address);
    if (digits != 8 && digits != 16)
        return 0;
    if (jd_peek(rest) != ':' && jd_starts_with(rest, "(+0x")) {
        const char *close = memchr(rest.at, ')', jd_size(rest));
        rest.at = close ? close + 1 : rest.at;
    }
    if (jd_peek(rest) == ':')
        rest.at++;
    else if (block->has_code ? !is_near(hotspot, *address, JD_LONGEST_ROW)
                             : hotspot->header.end && *address != hotspot->header.start)
        return 0;
    *line = rest;
    return digits;
}

static enum jd_line_use read_addressed(struct jd_log *log, struct jd_slice rest, uint64_t address,
                                       unsigned digits)
{
    struct jd_hotspot *hotspot = jd_hotspot_of(log);
    if (!hotspot->block.has_code)
        begin_code(log, address, digits);
    if (!hotspot->block.is_wanted)
        return JD_LINE_TAKEN;
    uint64_t allowed = MOST_MISSING - JD_MIN(hotspot->block.missing, (uint64_t)MOST_MISSING);
    if (!is_near(hotspot, address, allowed + JD_LONGEST_ROW)) {
        if (jd_is_machcode_row(log->text.body))
            return JD_LINE_AFTER_BLOCK;
        jd_buffer_add_slice(&log->foreign, log->text.raw);
        return JD_LINE_TAKEN;
    }
    move_to(log, address);
    struct jd_slice text = rest;
    jd_skip_blanks(&text);
    if (jd_peek(text) == ';')
        jd_hotspot_start_comment(log, text);
    else
        add_piece(log, rest, true);
    return JD_LINE_TAKEN;
}

/* A line that starts with neither an address nor a semicolon. */
static enum jd_line_use read_other(struct jd_log *log, struct jd_slice line)
{
    struct jd_hotspot *hotspot = jd_hotspot_of(log);
    struct jd_hotspot_block *block = &hotspot->block;
    struct jd_slice rest = line, before;
    if (jd_take_through(&rest, "[/MachCode]", &before)) {
        block->is_closed = true;
        jd_buffer_add_slice(&log->foreign, before);
        jd_log_keep_foreign(log, rest);
        return JD_LINE_ENDS_BLOCK;
    }
    if (!block->is_begun && jd_take(&rest, "[MachCode]")) {
        block->is_begun = block->has_opener = true;
        jd_log_keep_foreign(log, rest);
        return JD_LINE_TAKEN;
    }
    if (jd_hotspot_read_label(log, line))
        return JD_LINE_TAKEN;
    if (jd_log_starts_anew(log) || ++block->foreign_lines > MOST_FOREIGN_LINES)
        return JD_LINE_AFTER_BLOCK;
    if (!block->is_wanted || jd_hotspot_continue_comment(log, line))
        return JD_LINE_TAKEN;

    /* Another thread may have begun a line that it has yet to end. */
    uint64_t address;
    unsigned digits;
    if (block->has_code && jd_take_through(&rest, "0x", &before)) {
        rest.at = before.end;
        if (jd_size(before) && (digits = take_row_address(log, &rest, &address)) &&
            rest.at[-1] == ':' && is_near(hotspot, address, JD_LONGEST_ROW)) {
            jd_log_keep_foreign_line(log, before);
            return read_addressed(log, rest, address, digits);
        }
    }
    if (!hotspot->row.piece_count || !add_piece(log, line, false))
        jd_buffer_add_slice(&log->foreign, log->text.raw);
    return JD_LINE_TAKEN;
}

static enum jd_line_use read_line(struct jd_log *log)
{
    struct jd_hotspot *hotspot = jd_hotspot_of(log);
    struct jd_slice line = log->text.body;
    jd_skip_blanks(&line);
    if (line.at == line.end)
        return JD_LINE_TAKEN;
    uint64_t address;
    unsigned digits = jd_peek(line) == '0' ? take_row_address(log, &line, &address) : 0;
    /* Another thread's line has come between an address and its colon. */
    if (!digits && jd_peek(line) == ':' && hotspot->row.piece_count) {
        end_row(log, 0, 0);
        address = hotspot->block.address;
        digits = hotspot->block.address_digits;
        line.at++;
    }
    if (digits) {
        hotspot->block.is_begun = true;
        return read_addressed(log, line, address, digits);
    }
    if (jd_peek(line) == ';' && hotspot->block.is_wanted) {
        if (hotspot->row.piece_count == 1 && !hotspot->row.pieces[0].count)
            end_row(log, 0, 0);
        jd_hotspot_start_comment(log, line);
    }
    return jd_peek(line) == ';' ? JD_LINE_TAKEN : read_other(log, line);
}

static void end_code(struct jd_log *log)
{
    struct jd_hotspot *hotspot = jd_hotspot_of(log);
    const struct jd_hotspot_header *header = &hotspot->header;
    const struct jd_hotspot_block *block = &hotspot->block;
    /* On x86 the JVM leaves out what does not fill a unit. */
    uint64_t left = header->end - block->address, slack = header->is_method ? 0 : JD_USUAL_UNIT - 1;
    if (header->end && left <= JD_LONGEST_ROW)
        end_row(log, left > slack ? left - slack : 0, left);
    else
        end_row(log, 0, JD_LONGEST_ROW);
    place_labels(log, code_end(hotspot));

    uint64_t missing = header->end > code_end(hotspot) ? header->end - code_end(hotspot) : 0;
    if (missing && !log->reading->copier)
        JD_APPEND(&log->method->arena, log->method->notes,
                  (struct jd_note){code_end(hotspot),
                                   jd_arena_printf(&log->method->arena,
                                                   "the log lacks the last %" PRIu64 " byte%s",
                                                   missing, missing == 1 ? "" : "s")});
    if (missing > slack)
        jd_reading_warn(log->reading,
                        "line %" PRIu64 ": %s: the block is cut off, %" PRIu64
                        " bytes before its end",
                        block->row_line, log->method->name, missing);
    else if (!header->end && !block->is_closed && block->has_opener)
        jd_reading_warn(log->reading, "line %" PRIu64 ": %s: the block is cut off", block->row_line,
                        log->method->name);
}

static void finish(struct jd_log *log)
{
    struct jd_hotspot *hotspot = jd_hotspot_of(log);
    struct jitdis_method *method = log->method;
    if (hotspot->block.has_code && hotspot->block.is_wanted) {
        jd_hotspot_end_comment(log);
        end_code(log);
    }
    if (hotspot->block.is_sample) {
        jd_buffer_add_slice(&hotspot->sample, jd_buffer_slice(&hotspot->code));
        log->reading->unselected =
            (struct jd_segment){0, (const uint8_t *)hotspot->sample.at, hotspot->sample.size};
        hotspot->code.size = 0;
        hotspot->block.is_wanted = false;
    }
    /* Of a stub shorter than a unit, x86 prints nothing. */
    if (hotspot->code.size ||
        (hotspot->block.is_closed && hotspot->block.has_code && hotspot->block.is_wanted)) {
        unsigned possible = hotspot->possible_arches;
        method->segments.at[0].bytes =
            jd_arena_copy(&method->arena, jd_buffer_slice(&hotspot->code).at, hotspot->code.size);
        method->segments.at[0].size = hotspot->code.size;
        method->runtime = &jd_hotspot_runtime;
        method->is_fragment = hotspot->header.end
                                  ? hotspot->block.start > hotspot->header.start
                                  : !hotspot->block.has_opener && !method->signature;
        method->possible_arches = (uint16_t)possible;
        if (!(possible & (possible - 1)))
            method->arch = (enum jitdis_arch)__builtin_ctz(possible);
        jd_hotspot_name_callees(log);
        jd_report_attach(&log->report, method, false);
    } else {
        jd_log_drop_method(log);
    }
    jd_hotspot_forget_header(&hotspot->header);
}

static struct jd_slice byte_order_mark(struct jd_slice line)
{
    struct jd_slice rest = line;
    return (struct jd_slice){line.at, jd_take(&rest, "\xef\xbb\xbf") ? rest.at : line.at};
}

static const struct jd_block_reader reader = {JD_BLOCK_MACHCODE, read_line, finish,
                                              byte_order_mark};

static void start_block(struct jd_log *log)
{
    struct jd_hotspot *hotspot = jd_hotspot_of(log);
    hotspot->block = (struct jd_hotspot_block){.is_wanted = true};
    hotspot->row.piece_count = hotspot->code.size = hotspot->comment.size = 0;
    hotspot->header.is_open = false;
    if (jd_log_create_method(log))
        log->block = &reader;
}

static void start_at_opener(struct jd_log *log, struct jd_slice rest)
{
    if (jd_peek(rest) != '`') /* prose may quote the marker */
        start_block(log);
}

/* An excerpt may lack the block's first line. */
static void start_at_row(struct jd_log *log, struct jd_slice rest)
{
    (void)rest;
    if (!jd_is_machcode_row(log->marked))
        return;
    jd_text_learn_prefix(&log->text, log->marked.at);
    start_block(log);
}

static void note_xml(struct jd_log *log, struct jd_slice rest)
{
    (void)rest;
    log->text.is_xml = true;
}

static const struct jd_log_marker markers[] = {
    {"[MachCode]", start_at_opener, .starts_anew = true},
    {"0x", start_at_row},
    {"Compiled method (", jd_hotspot_read_title, .starts_anew = true},
    {"# {method}", jd_hotspot_read_identity},
    {"[0x", jd_hotspot_read_stub_title},
    {"argument handler #", jd_hotspot_read_handler_title},
    {"<hotspot_log", note_xml},
    {"<print_nmethod", note_xml},
    {"<writer thread", note_xml},
    {"[Disassembl",
     .explanation = "a disassembler plug-in has already decoded this log, so it holds no bytes; "
                    "read it as it is, or run the JVM without hsdis to get them"},
    {"PrintAssembly is disabled",
     .explanation = "JDK 8 and 11 print no code without a plug-in; install one with \"jitdis hsdis "
                    "install\", or use JDK 17 or later"},
};

static bool read_line_outside(struct jd_log *log, struct jd_slice *searched)
{
    if (!jd_hotspot_of(log)->header.is_open || !jd_size(*searched) ||
        !jd_hotspot_read_header_line(log))
        return false;
    searched->at = searched->end;
    return true;
}

static bool lacks_memory(const void *state)
{
    const struct jd_hotspot *hotspot = state;
    return hotspot->code.failed || hotspot->sample.failed || hotspot->comment.failed ||
           hotspot->header.pool.failed || hotspot->header.arena.failed;
}

static void close_state(void *state)
{
    struct jd_hotspot *hotspot = state;
    jd_buffer_deinit(&hotspot->code);
    jd_buffer_deinit(&hotspot->sample);
    jd_buffer_deinit(&hotspot->comment);
    jd_buffer_deinit(&hotspot->header.pool);
    jd_arena_deinit(&hotspot->header.arena);
}

const struct jd_log_producer jd_machcode_producer = {
    .markers = markers,
    .marker_count = JD_COUNT(markers),
    .read_line = read_line_outside,
    .state_size = sizeof(struct jd_hotspot),
    .lacks_memory = lacks_memory,
    .close = close_state,
};
