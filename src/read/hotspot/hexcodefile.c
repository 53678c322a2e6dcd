#include "read/hotspot/hexcodefile.h"

#include <inttypes.h>

#include "base/limits.h"
#include "base/options.h"
#include "base/os/pages.h"
#include "model/hcf_syntax.h"
#include "read/hotspot/hexcodefile_comments.h"
#include "read/io/recent_strings.h"
#include "runtime/runtime.h"

enum {
    SHOWN_BEFORE_FAULT = 48,
    SHOWN_AFTER_FAULT = 24,
    HUGE_BLOCK_SIZE = 1 << 20,
};

struct hcf {
    struct jd_buffer method, phase; /* from the enclosing .cfg */
    struct jd_buffer *awaited;      /* the one that the next quoted name is for */
    struct jd_buffer text;
    uint64_t first_line;
    size_t first_column, prefix_width;
    bool is_closed, is_prefixed;
    bool is_bare;       /* it has no markers, as Graal's toString writes it */
    bool is_in_section; /* of a bare one: the last line has not ended with a delimiter */
};

struct parser {
    struct jd_log *log;
    struct jitdis_method *method;
    bool has_platform, is_ours;
    struct jd_slice text;
    const char *counted; /* line ends before here are in `line` */
    uint64_t line;
    struct jd_recent_strings comments;
    const void *held; /* the memory of the text before this has been released */
};

/* A line of the enclosing .cfg that may name the method or the phase. */
static bool read_name(struct jd_log *log, struct jd_slice *searched)
{
    (void)searched;
    struct hcf *hcf = log->state;
    if (!hcf->awaited)
        return false;
    struct jd_slice line = jd_trim(log->text.body);
    if (jd_take_through(&line, hcf->awaited == &hcf->method ? "method \"" : "name \"", NULL)) {
        line.end -= line.end > line.at && line.end[-1] == '"';
        jd_buffer_add_slice(hcf->awaited, line);
        hcf->awaited = NULL;
    } else if (jd_contains(line, "end_")) {
        hcf->awaited = NULL;
    }
    return true;
}

static enum jd_line_use refuse_block(struct jd_log *log)
{
    const struct hcf *hcf = log->state;
    struct jd_input *input = &log->reading->input;
    jd_set_error(&input->failure, JITDIS_TOO_LARGE,
                 "%s: the HexCodeFile at line %" PRIu64 " is longer than the limit of %zu MB",
                 input->name, hcf->first_line, JD_MAX_LINE_SIZE >> 20);
    jd_input_pass(input, input->end - input->start);
    input->ended = true;
    return JD_LINE_ENDS_BLOCK;
}

/* A block without markers ends before the first line that neither goes on with a section nor
 * starts one. */
static bool goes_on_without_markers(struct hcf *hcf, struct jd_slice line)
{
    static const char *const sections[] = {"HexCode ", "Comment ", "OperandComment ", "JumpTable ",
                                           "LookupTable "};
    line = jd_trim(line);
    bool goes_on = hcf->is_in_section || !jd_size(line);
    for (size_t i = 0; i < JD_COUNT(sections); i++)
        goes_on |= jd_starts_with(line, sections[i]);
    size_t size = strlen(JD_HCF_DELIMITER);
    if (goes_on && jd_size(line))
        hcf->is_in_section =
            jd_size(line) < size || memcmp(line.end - size, JD_HCF_DELIMITER, size) != 0;
    return goes_on;
}

static enum jd_line_use read_line(struct jd_log *log)
{
    struct hcf *hcf = log->state;
    struct jd_slice line = log->text.body, raw = log->text.raw;
    struct jd_slice rest = line, before;
    const char *end =
        jd_contains(line, ">>>") && jd_take_through(&rest, JD_HCF_END, &before) ? before.end : NULL;
    if (!end && hcf->text.size &&
        (jd_equals(line, "end_nmethod") || jd_contains(line, JD_HCF_START)))
        return JD_LINE_AFTER_BLOCK;
    if (hcf->is_bare && !end && !goes_on_without_markers(hcf, line))
        return JD_LINE_AFTER_BLOCK;
    if (hcf->text.size > JD_MAX_LINE_SIZE)
        return refuse_block(log);
    hcf->is_prefixed |= hcf->text.size && line.at != log->text.whole.at;
    jd_buffer_add_slice(&hcf->text, (struct jd_slice){line.at, end ? end : line.end});
    jd_buffer_add(&hcf->text, "\n", 1);
    if (!end)
        return JD_LINE_TAKEN;
    hcf->is_closed = true;
    if (jd_take_through(&raw, JD_HCF_END, NULL) || jd_take_through(&raw, "File&gt;&gt;&gt;", NULL))
        jd_text_resume(&log->text, raw.at, JD_HCF_END);
    return JD_LINE_ENDS_BLOCK;
}

static void count_lines(struct parser *parser, const char *to)
{
    for (; parser->counted < to; parser->counted++)
        parser->line += *parser->counted == '\n';
}

/* Shows the line with a caret under `at`. Returns false. */
static bool complain(struct parser *parser, const char *at, const char *cause)
{
    const struct hcf *hcf = parser->log->state;
    struct jd_slice text = parser->text;
    if (parser->log->reading->warning_count > JD_MOST_WARNINGS)
        return false;
    count_lines(parser, at);
    const char *start = memrchr(text.at, '\n', (size_t)(at - text.at));
    const char *end = memchr(at, '\n', (size_t)(text.end - at));
    size_t column = start ? hcf->prefix_width + (size_t)(at - start)
                          : hcf->first_column + (size_t)(at - text.at) + 1;
    int before = (int)JD_MIN(at - (start ? start + 1 : text.at), SHOWN_BEFORE_FAULT);
    int after = (int)JD_MIN((end ? end : text.end) - at, SHOWN_AFTER_FAULT);
    jd_reading_warn(parser->log->reading, "line %" PRIu64 ", column %zu: %s\n  %.*s\n  %*s^",
                    parser->line, column, cause, before + after, at - before, before, "");
    return false;
}

static bool read_platform(struct parser *parser, struct jd_slice rest)
{
    struct jd_slice name = jd_take_word(&rest);
    int64_t width;
    if (parser->has_platform)
        return complain(parser, name.at, "a second Platform section; a block has one");
    parser->has_platform = true;
    if (!jd_take_decimal(&rest, &width))
        return complain(parser, jd_trim(rest).at, "expected the word size, such as 64");
    const char *copy = jd_copy_slice(&parser->method->arena, name);
    enum jitdis_arch arch = copy ? jitdis_arch_from_name(copy) : JITDIS_ARCH_UNKNOWN;
    parser->method->arch = arch == JITDIS_ARCH_X86 && width == 64 ? JITDIS_ARCH_X86_64 : arch;
    parser->method->arch_is_doubtful = false;
    const struct jitdis_open_options *options = parser->log->reading->options;
    if (arch || options->arch)
        return true;
    const char *complaint = jd_arena_printf(
        &parser->method->arena, "not an instruction set that jitdis knows; %s names one",
        JD_SPELL_OPTION(options, arch));
    return complaint && complain(parser, name.at, complaint);
}

static bool read_code(struct parser *parser, struct jd_slice rest, bool is_cut_off)
{
    uint64_t start;
    if (parser->method->segments.count)
        return complain(parser, rest.at, "a second HexCode section; a block has one");
    if ((!jd_take_address(&rest, 16, &start) && !jd_take_hex(&rest, 16, &start)) ||
        (jd_size(rest) && !jd_is_blank(*rest.at)))
        return complain(parser, jd_trim(rest).at,
                        "expected the start address, in up to 16 hex digits");
    if (jd_hcf_read_segment(parser->method, JD_SEGMENT_CODE, start, &rest) ||
        (is_cut_off && jd_size(rest) == 1))
        return true;
    bool is_odd =
        jd_hex_digits[(uint8_t)*rest.at] && (jd_size(rest) == 1 || jd_is_blank(rest.at[1]));
    return complain(parser, rest.at + (!is_odd && jd_hex_digits[(uint8_t)*rest.at]),
                    is_odd ? "the code has an odd number of hex digits" : "not a hex digit");
}

static bool take_number(struct parser *parser, struct jd_slice *rest, int64_t least, int64_t most,
                        const char *cause, int64_t *number)
{
    const char *at = jd_trim(*rest).at;
    return (jd_take_decimal(rest, number) && *number >= least && *number <= most &&
            (!jd_size(*rest) || jd_is_blank(*rest->at))) ||
           complain(parser, at, cause);
}

static bool add_table(struct parser *parser, const char *at, struct jd_region table)
{
    if (!jd_method_bytes_at(parser->method, table.address, table.size))
        return complain(parser, at, "the table does not lie within the code");
    JD_APPEND(&parser->method->arena, parser->method->regions, table);
    return true;
}

static bool read_jump_table(struct parser *parser, uint64_t address, struct jd_slice rest)
{
    struct jd_slice format = jd_take_word(&rest);
    bool is_keyed = jd_equals(format, "8") || jd_equals(format, "KEY2_OFFSET") ||
                    jd_equals(format, "VALUE_AND_OFFSET");
    if (!is_keyed && !jd_equals(format, "4") && !jd_equals(format, "OFFSET") &&
        !jd_equals(format, "OFFSET_ONLY"))
        return complain(parser, format.at, "expected the entry format: OFFSET or KEY2_OFFSET");
    int64_t low, high;
    uint8_t entry_size = is_keyed ? 8 : 4;
    return take_number(parser, &rest, INT32_MIN, INT32_MAX, "expected the lowest case", &low) &&
           take_number(parser, &rest, low, INT32_MAX, "expected the highest case", &high) &&
           add_table(parser, format.at,
                     (struct jd_region){address, (uint64_t)(high - low + 1) * entry_size, address,
                                        low,
                                        is_keyed ? JD_REGION_TABLE_KEYED : JD_REGION_TABLE_RELATIVE,
                                        .entry_size = entry_size});
}

static bool read_lookup_table(struct parser *parser, uint64_t address, struct jd_slice rest)
{
    const char *at = jd_trim(rest).at;
    int64_t pairs, key_size, offset_size;
    if (!take_number(parser, &rest, 0, INT32_MAX, "expected the number of pairs", &pairs) ||
        !take_number(parser, &rest, 1, 8, "expected the size of a key, 1 to 8", &key_size) ||
        !take_number(parser, &rest, 1, 8, "expected the size of an offset, 1 to 8", &offset_size))
        return false;
    bool is_usual = key_size == 4 && offset_size == 4;
    return !pairs || add_table(parser, at,
                               (struct jd_region){
                                   address, (uint64_t)(pairs * (key_size + offset_size)), address,
                                   0, is_usual ? JD_REGION_TABLE_KEYED : JD_REGION_DATA,
                                   .entry_size = is_usual ? 8 : 0});
}

static bool wants_comments(const struct parser *parser)
{
    const struct jitdis_open_options *options = parser->log->reading->options;
    return !options->skip_notes && !options->skip_lines;
}

static bool read_comment(struct parser *parser, uint64_t address, struct jd_slice text,
                         enum jd_note_kind kind)
{
    struct jitdis_method *method = parser->method;
    struct jd_slice rest = text = jd_trim(text);
    if (jd_take(&rest, JD_HCF_EXTENSION)) {
        parser->is_ours = true;
        return jd_hcf_read_extension(method, address, rest) ||
               complain(parser, text.at, "a malformed comment of jitdis's own");
    }
    if (parser->log->reading->options->skip_notes)
        return true;
    if (!parser->is_ours)
        jd_hcf_read_graal_comment(method, address, text);
    if (wants_comments(parser))
        JD_APPEND(&method->arena, method->notes,
                  (struct jd_note){address, jd_copy_shared(&method->arena, &parser->comments, text),
                                   .kind = (uint8_t)kind});
    return true;
}

/* False if the block is of no use. A fault in a comment or table only loses that. */
static bool read_section(struct parser *parser, struct jd_slice rest, bool is_cut_off)
{
    struct jd_slice kind = jd_take_word(&rest);
    if (!jd_size(kind))
        return true;
    if (jd_equals(kind, "Platform"))
        return read_platform(parser, rest);
    if (jd_equals(kind, "HexCode"))
        return read_code(parser, rest, is_cut_off);

    bool is_comment = jd_equals(kind, "Comment"), is_operand = jd_equals(kind, "OperandComment");
    bool is_jump_table = jd_equals(kind, "JumpTable");
    int64_t position;
    if (!is_comment && !is_operand && !is_jump_table && !jd_equals(kind, "LookupTable")) {
        complain(parser, kind.at, "not a kind of section that HexCodeFile has");
        return true;
    }
    if (!parser->has_platform || !parser->method->segments.count)
        return complain(parser, kind.at, "the Platform and HexCode sections must come first");
    if (!take_number(parser, &rest, 0, INT32_MAX, "expected a position in the code", &position))
        return true;
    uint64_t address = jitdis_method_address(parser->method) + (uint64_t)position;
    if (is_comment || is_operand)
        read_comment(parser, address, rest, is_comment ? JD_NOTE_COMMENT : JD_NOTE_OPERAND);
    else if (is_jump_table)
        read_jump_table(parser, address, rest);
    else
        read_lookup_table(parser, address, rest);
    return true;
}

static bool take_section(struct jd_slice *text, struct jd_slice *section)
{
    const char *start = text->at;
    while (jd_take_through(text, JD_HCF_DELIMITER, section))
        if (section->end > start && jd_is_blank(section->end[-1])) {
            *section = jd_trim((struct jd_slice){start, section->end});
            return true;
        }
    *section = jd_trim((struct jd_slice){start, text->end});
    return false;
}

/* Releases the parsed text of a huge block, since the method has copies of its comments. The
 * current line is kept for error messages. */
static void release_text(struct parser *parser, struct jd_slice section)
{
    const char *line_end = section.at - 1;
    while (line_end > parser->counted && *line_end == ' ')
        line_end--;
    if (*line_end != '\n')
        return;
    count_lines(parser, line_end);
    jd_release_pages(&parser->held, line_end);
}

static size_t count_sections(struct jd_slice text)
{
    size_t count = 0;
    for (; (text.at = memmem(text.at, jd_size(text), JD_HCF_DELIMITER, strlen(JD_HCF_DELIMITER)));
         text.at++)
        count++;
    return count;
}

static bool read_sections(struct parser *parser)
{
    const struct hcf *hcf = parser->log->state;
    struct jd_slice text = parser->text, section;
    bool is_huge = jd_size(text) > HUGE_BLOCK_SIZE;
    if (is_huge && wants_comments(parser))
        JD_RESERVE(&parser->method->arena, parser->method->notes, count_sections(text));
    while (take_section(&text, &section)) {
        if (!read_section(parser, section, false))
            return false;
        if (is_huge && section.at > parser->counted)
            release_text(parser, section);
    }
    if (!hcf->is_closed) {
        if (jd_starts_with(section, "HexCode ") && !read_section(parser, section, true))
            return false;
        complain(parser, section.end,
                 hcf->is_bare ? "the block is cut off: " JD_HCF_DELIMITER " is missing"
                              : "the block is cut off: " JD_HCF_END " is missing");
    }
    if (parser->has_platform && parser->method->segments.count)
        return true;
    return hcf->is_closed &&
           complain(parser, section.at, "the block lacks its Platform or HexCode section");
}

/* From "HotSpotCompilation-78[Kernels.kFloat(double)]". */
static void name_after_compilation(const struct hcf *hcf, struct jitdis_method *method)
{
    struct jd_slice name = jd_trim(jd_buffer_slice(&hcf->method)), rest = name, before;
    if (jd_take_through(&rest, "[", &before) && jd_contains(before, "Compilation-") &&
        rest.end[-1] == ']')
        name = (struct jd_slice){rest.at, rest.end - 1};
    const char *parameters = memchr(name.at, '(', jd_size(name));
    if (parameters) {
        method->signature = jd_copy_slice(&method->arena, (struct jd_slice){parameters, name.end});
        name.end = parameters;
    }
    const char *copy = jd_size(name) ? jd_copy_slice(&method->arena, name) : NULL;
    method->name = copy ? copy : "HexCodeFile";
    struct jd_slice phase = jd_buffer_slice(&hcf->phase);
    method->tier = jd_equals(phase, "After code generation")     ? "generated"
                   : jd_equals(phase, "After code installation") ? "installed"
                   : jd_size(phase) ? jd_copy_tidy(&method->arena, phase)
                                    : NULL;
    method->runtime = &jd_hotspot_runtime;
}

static void finish(struct jd_log *log)
{
    struct hcf *hcf = log->state;
    hcf->is_closed |= hcf->is_bare && !hcf->is_in_section;
    bool is_refused = !hcf->is_closed && log->reading->input.failure.status == JITDIS_TOO_LARGE;
    if (is_refused || !hcf->text.at || !jd_log_create_method(log))
        return;
    struct jd_slice text = {hcf->text.at, hcf->text.at + hcf->text.size};
    struct parser parser = {log,
                            log->method,
                            .text = text,
                            .counted = text.at,
                            .line = hcf->first_line,
                            .held = text.at};
    /* Text before the marker is no prefix unless the other lines have it too. */
    if (!hcf->is_prefixed) {
        log->text.prefix_size = hcf->prefix_width = 0;
        log->style.prefix[0] = 0;
    }
    bool is_sound = read_sections(&parser);
    if (!parser.is_ours)
        name_after_compilation(hcf, log->method);
    if (!is_sound || !jd_reading_wants(log->reading, log->method->name))
        jd_log_drop_method(log);
}

/* A HexCodeFile may start in the middle of a line. */
static struct jd_slice text_before_marker(struct jd_slice line)
{
    struct jd_slice before = {line.at, line.at};
    if (!jd_take_through(&line, JD_HCF_START, &before) &&
        !jd_take_through(&line, "&lt;&lt;&lt;HexCodeFile", &before))
        jd_take_through(&line, "Platform ", &before);
    return before;
}

static const struct jd_block_reader reader = {JD_BLOCK_HEX_CODE_FILE, read_line, finish,
                                              text_before_marker};

static void start_block(struct jd_log *log, struct jd_slice rest)
{
    struct hcf *hcf = log->state;
    rest = log->text.body;
    hcf->is_bare = !jd_take(&rest, JD_HCF_START);
    hcf->is_in_section = true;
    /* Prose may speak of the marker. */
    if (jd_size(jd_trim(rest)) && !jd_starts_with(rest, "Platform") &&
        !jd_starts_with(rest, "HexCode"))
        return;
    log->text.body = rest;
    hcf->text.size = 0;
    hcf->first_line = log->text.number;
    hcf->first_column = (size_t)(rest.at - log->text.whole.at);
    hcf->prefix_width = log->text.prefix_size ? log->text.prefix_size + 1 : 0;
    hcf->is_closed = hcf->is_prefixed = false;
    log->block = &reader;
}

static void start_bare_block(struct jd_log *log, struct jd_slice rest)
{
    int64_t word_size;
    jd_take_word(&rest);
    if (!jd_take_decimal(&rest, &word_size) || !jd_take(&rest, JD_HCF_DELIMITER))
        return;
    jd_text_learn_prefix(&log->text, log->marked.at);
    start_block(log, rest);
}

static void await_phase(struct jd_log *log, struct jd_slice rest)
{
    (void)rest;
    struct hcf *hcf = log->state;
    hcf->awaited = &hcf->phase;
    hcf->phase.size = 0;
}

static void await_method(struct jd_log *log, struct jd_slice rest)
{
    (void)rest;
    struct hcf *hcf = log->state;
    hcf->awaited = &hcf->method;
    hcf->method.size = hcf->phase.size = 0;
}

static const struct jd_log_marker markers[] = {
    {JD_HCF_START, start_block, .starts_anew = true},
    {"Platform ", start_bare_block},
    {"begin_compilation", await_method, .starts_anew = true},
    {"begin_cfg", await_phase},
};

static bool lacks_memory(const void *state)
{
    const struct hcf *hcf = state;
    return hcf->text.failed || hcf->method.failed || hcf->phase.failed;
}

static void close_state(void *state)
{
    struct hcf *hcf = state;
    jd_buffer_deinit(&hcf->text);
    jd_buffer_deinit(&hcf->method);
    jd_buffer_deinit(&hcf->phase);
}

const struct jd_log_producer jd_hcf_producer = {
    .markers = markers,
    .marker_count = JD_COUNT(markers),
    .read_line = read_name,
    .state_size = sizeof(struct hcf),
    .lacks_memory = lacks_memory,
    .close = close_state,
};
