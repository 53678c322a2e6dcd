#include "read/log.h"

#include "base/arch.h"

enum marker {
    /* These cannot be inside a block. */
    MACHCODE,
    METHOD_TITLE,
    HEX_CODE_FILE,
    FATAL_ERROR,
    OLD_FATAL_ERROR,
    INSTRUCTIONS,
    COMPILATION,
    FIRST_WEAK_MARKER,

    PHASE = FIRST_WEAK_MARKER,
    IDENTITY,
    RANGE,
    HANDLER_TITLE,
    ADDRESS,
    SIGNAL,
    JAVA_VM,
    VM_INFO,
    XML_LOG,
    XML_METHOD,
    XML_WRITER,
    DISASSEMBLY,
    NO_PLUG_IN,
    V8_LISTING,
    OOPS_BUG,
    OOPS_FAULT,
    OOPS_TRAP,
    OOPS_RIP,
    OOPS_EIP,
    OOPS_PSTATE,
    OOPS_CODE,
    MARKER_COUNT,
};

static const char *const markers[MARKER_COUNT] = {
    [MACHCODE] = "[MachCode]",
    [METHOD_TITLE] = "Compiled method (",
    [HEX_CODE_FILE] = "<<<HexCodeFile",
    [FATAL_ERROR] = "# A fatal error has been",
    [OLD_FATAL_ERROR] = "# An unexpected error has been",
    [INSTRUCTIONS] = "Instructions: (pc=",
    [COMPILATION] = "begin_compilation",
    [PHASE] = "begin_cfg",
    [IDENTITY] = "# {method}",
    [RANGE] = "[0x",
    [HANDLER_TITLE] = "argument handler #",
    [ADDRESS] = "0x",
    [SIGNAL] = ") at pc=",
    [JAVA_VM] = "# Java VM:",
    [VM_INFO] = ") for ",
    [XML_LOG] = "<hotspot_log",
    [XML_METHOD] = "<print_nmethod",
    [XML_WRITER] = "<writer thread",
    [DISASSEMBLY] = "[Disassembl",
    [NO_PLUG_IN] = "PrintAssembly is disabled",
    [V8_LISTING] = "Instructions (size =",
    [OOPS_BUG] = "BUG: ",
    [OOPS_FAULT] = "Unable to handle kernel",
    [OOPS_TRAP] = "general protection fault",
    [OOPS_RIP] = "RIP: ",
    [OOPS_EIP] = "EIP: ",
    [OOPS_PSTATE] = "pstate: ",
    [OOPS_CODE] = "Code: ",
};

/* Two characters rule out nearly every place, so that a line is read once for all markers. */
static void index_markers(struct jd_log *log)
{
    for (unsigned marker = 0; marker < MARKER_COUNT; marker++)
        for (size_t i = 0; i < 2; i++)
            for (unsigned c = 0; c < 128; c++)
                if (jd_lower((char)c) == jd_lower(markers[marker][i]) ||
                    (c == '\t' && markers[marker][i] == ' '))
                    log->marker_starts[i][c] |= 1U << marker;
}

/* Moves `text` to the next of the `wanted` markers, and gives what follows that in `rest`. */
static enum marker find_marker(const struct jd_log *log, struct jd_slice *text, uint32_t wanted,
                               struct jd_slice *rest)
{
    for (const char *at = text->at; text->end - at >= 2; at++) {
        uint32_t candidates =
            log->marker_starts[0][(uint8_t)at[0]] & log->marker_starts[1][(uint8_t)at[1]] & wanted;
        for (; candidates; candidates &= candidates - 1) {
            enum marker marker = (enum marker)__builtin_ctz(candidates);
            *rest = (struct jd_slice){at, text->end};
            if (jd_take(rest, markers[marker])) {
                text->at = at;
                return marker;
            }
        }
    }
    return MARKER_COUNT;
}

bool jd_log_starts_anew(const struct jd_log *log)
{
    struct jd_slice text = log->text.whole, rest;
    return find_marker(log, &text, (1U << FIRST_WEAK_MARKER) - 1, &rest) != MARKER_COUNT;
}

bool jd_log_create_method(struct jd_log *log)
{
    log->method = jd_method_create("", 0, log->arch);
    log->is_out_of_memory |= !log->method;
    if (log->method)
        log->method->arch_is_doubtful = log->arch_is_doubtful;
    return log->method;
}

void jd_log_drop_method(struct jd_log *log)
{
    log->is_out_of_memory |= log->method && log->method->arena.failed;
    jitdis_method_destroy(log->method);
    log->method = NULL;
}

void jd_log_read_platform(struct jd_log *log, struct jd_slice text)
{
    static const char *const systems[] = {"linux-", "windows-", "bsd-", "solaris-", "aix-"};
    for (size_t i = 0; i < JD_COUNT(systems); i++)
        for (struct jd_slice rest = text; jd_take_through(&rest, systems[i], NULL);) {
            char name[16] = {0};
            for (size_t n = 0; n + 1 < sizeof name && jd_is_alphanumeric(jd_peek(rest)); n++)
                name[n] = *rest.at++;
            enum jitdis_arch arch = jitdis_arch_from_name(name);
            /* JDK 8's early builds for little-endian PowerPC call it ppc64 too. */
            log->arch_is_doubtful = arch == JITDIS_ARCH_PPC64;
            log->arch = arch ? arch : log->arch;
        }
}

unsigned jd_arches_of_address(unsigned digits)
{
    unsigned arches = 0;
    for (unsigned arch = 1; arch < JD_ARCH_COUNT; arch++)
        if (jd_arch(arch)->pointer_size * 2U == digits)
            arches |= 1U << arch;
    return arches;
}

static void read_hint(struct jd_log *log, enum marker marker, struct jd_slice line,
                      struct jd_slice rest)
{
    switch (marker) {
    case IDENTITY:
        jd_hotspot_read_identity(log, rest);
        break;
    case RANGE:
        jd_hotspot_read_stub_title(log);
        break;
    case HANDLER_TITLE:
        jd_hotspot_read_handler_title(log);
        break;
    case SIGNAL:
        jd_report_read_signal(log);
        break;
    case JAVA_VM:
        jd_log_read_platform(log, rest);
        break;
    case VM_INFO:
        if (jd_take_through(&rest, "JRE (", &line))
            jd_log_read_platform(log, line);
        break;
    case XML_LOG:
    case XML_METHOD:
    case XML_WRITER:
        log->text.is_xml = true;
        break;
    case DISASSEMBLY:
        log->explanation = "a disassembler plug-in has already decoded this log, so it holds no "
                           "bytes; read it as it is, or run the JVM without hsdis to get them";
        break;
    case NO_PLUG_IN:
        log->explanation = "JDK 8 and 11 print no code without a plug-in; install one with "
                           "\"jitdis hsdis install\", or use JDK 17 or later";
        break;
    case V8_LISTING:
        log->explanation = "this is V8's own listing; run with --perf-prof instead, and give "
                           "jitdis the jit-PID.dump that it writes";
        break;
    case OOPS_BUG:
    case OOPS_FAULT:
    case OOPS_TRAP:
        jd_oops_read_cause(log, line);
        break;
    case OOPS_RIP:
    case OOPS_EIP:
        jd_oops_read_place(log, rest, marker == OOPS_RIP ? JITDIS_ARCH_X86_64 : JITDIS_ARCH_X86);
        break;
    case OOPS_PSTATE:
        jd_oops_read_place(log, rest, JITDIS_ARCH_AARCH64);
        break;
    default:
        break;
    }
}

/* Acts on a marker at the start of `line`. Returns the reader of the block that it starts. */
static const struct jd_block_reader *read_marker(struct jd_log *log, enum marker marker,
                                                 struct jd_slice line, struct jd_slice rest)
{
    if (marker == ADDRESS ? jd_is_machcode_row(line) : marker < FIRST_WEAK_MARKER)
        jd_text_learn_prefix(&log->text, line.at);
    switch (marker) {
    case ADDRESS:
    case MACHCODE:
        if (marker == ADDRESS ? !jd_is_machcode_row(line) : jd_peek(rest) == '`')
            return NULL;
        return jd_hotspot_start_block(log) ? &jd_machcode_reader : NULL;
    case HEX_CODE_FILE:
        return jd_hcf_start_block(log) ? &jd_hcf_reader : NULL;
    case INSTRUCTIONS:
        return jd_report_start_window(log, rest) ? &jd_instructions_reader : NULL;
    case OOPS_CODE:
        return jd_oops_start_block(log, rest) ? &jd_oops_reader : NULL;
    case METHOD_TITLE:
        jd_hotspot_read_title(log, rest);
        return NULL;
    case FATAL_ERROR:
    case OLD_FATAL_ERROR:
        jd_report_read_fatal_error(log);
        return NULL;
    case COMPILATION:
    case PHASE:
        log->hcf.awaited = marker == PHASE ? &log->hcf.phase : &log->hcf.method;
        log->hcf.awaited->size = log->hcf.phase.size = 0;
        return NULL;
    default:
        read_hint(log, marker, line, rest);
        return NULL;
    }
}

static void copy(const struct jd_log *log, struct jd_slice text)
{
    const struct jd_copier *copier = log->reading->copier;
    if (copier)
        copier->copy(copier->user, text.at, jd_size(text));
}

/* A HexCodeFile starts amid its line; any other block has its lines to itself. */
static void note_style(struct jd_log *log)
{
    struct jd_text *text = &log->text;
    struct jd_block_style *style = &log->style;
    struct jd_slice before = {text->raw.at, text->raw.at}, rest = text->raw;
    *style = (struct jd_block_style){.kind = log->block->kind, .is_xml = text->is_xml};
    style->has_crlf = jd_size(rest) >= 2 && rest.end[-2] == '\r';
    if (text->prefix_size) {
        memcpy(style->prefix, text->prefix, text->prefix_size);
        style->prefix[text->prefix_size] = ' ';
    }
    if (style->kind == JD_BLOCK_HEX_CODE_FILE) {
        if (!jd_take_through(&rest, markers[HEX_CODE_FILE], &before))
            jd_take_through(&rest, "&lt;&lt;&lt;HexCodeFile", &before);
    } else if (style->kind != JD_BLOCK_MACHCODE) {
        before = text->raw;
    } else if (jd_take(&rest, "\xef\xbb\xbf")) {
        before.end = rest.at;
    }
    copy(log, before);
    text->raw.at = before.end;
}

static void read_outside(struct jd_log *log)
{
    struct jd_slice line = log->text.whole, rest;
    if (log->hotspot.header.is_open && jd_size(line) && jd_hotspot_read_header_line(log))
        line.at = line.end;
    else if (log->hcf.awaited)
        jd_hcf_read_name(log);
    else if (log->report.is_open)
        jd_report_read_line(log);

    /* Each kind counts once in a line, so that a long one takes no more than its length. */
    uint32_t wanted = UINT32_MAX;
    while (jd_size(line) > 16 &&
           jd_bits_of_16((jd_load_16(line.at) == '-') | (jd_load_16(line.at) == '=')) == 0xffff)
        line.at += 16; /* the rulers between methods */

    for (enum marker marker;
         !log->block && (marker = find_marker(log, &line, wanted, &rest)) != MARKER_COUNT;) {
        log->block = read_marker(log, marker, line, rest);
        wanted &= ~(1U << marker);
    }
    if (!log->block) {
        copy(log, log->text.raw);
        return;
    }
    log->held.size = log->foreign.size = 0;
    log->repeats_line = true;
    if (log->reading->copier)
        note_style(log);
}

static void end_block(struct jd_log *log)
{
    const struct jd_copier *copier = log->reading->copier;
    log->block->finish(log);
    log->block = NULL;
    struct jitdis_error error;
    enum jitdis_status status = log->method ? jd_method_finish(log->method, &error) : JITDIS_OK;
    if (status != JITDIS_OK) {
        if (status != JITDIS_NO_MEMORY)
            jd_reading_warn(log->reading, "%s", error.message);
        jd_log_drop_method(log);
    }
    log->is_complete = log->method;
    if (copier && log->method)
        copier->replace(copier->user, &log->style);
    copy(log, jd_buffer_slice(log->method ? &log->foreign : &log->held));
}

static void read_inside(struct jd_log *log)
{
    enum jd_line_use use = log->block->read_line(log);
    log->repeats_line = use == JD_LINE_AFTER_BLOCK;
    if (log->reading->copier && !log->repeats_line)
        jd_buffer_add_slice(&log->held, log->text.raw);
    if (use != JD_LINE_TAKEN)
        end_block(log);
}

static bool has_run_out(const struct jd_log *log)
{
    const struct jd_hotspot *hotspot = &log->hotspot;
    return log->is_out_of_memory || log->text.cleaned.failed || log->held.failed ||
           log->foreign.failed || hotspot->code.failed || hotspot->sample.failed ||
           hotspot->comment.failed || hotspot->header.pool.failed || hotspot->header.arena.failed ||
           log->hcf.text.failed || log->hcf.method.failed || log->hcf.phase.failed ||
           log->report.window.failed || log->report.arena.failed;
}

/* Reads until a method is complete or the text ends. */
static enum jitdis_status advance(struct jd_log *log, struct jitdis_error *error)
{
    while (!log->is_complete) {
        if (!log->repeats_line && !jd_text_next(&log->text)) {
            if (log->block)
                end_block(log);
            break;
        }
        log->repeats_line = false;
        if (log->block)
            read_inside(log);
        else
            read_outside(log);
    }
    return has_run_out(log) ? jd_no_memory(error) : JITDIS_OK;
}

/* Whether text holds code shows only once it is found, which may be far from the start. */
static enum jitdis_status open_log(void *state, struct jd_reading *reading,
                                   struct jitdis_error *error)
{
    struct jd_log *log = state;
    log->reading = reading;
    log->text.input = &reading->input;
    index_markers(log);
    if (reading->copier)
        return JITDIS_OK;
    enum jitdis_status status = advance(log, error);
    const struct jitdis_error *failure = &reading->input.failure;
    if (status != JITDIS_OK || log->method || reading->passed_over || failure->status != JITDIS_OK)
        return status;
    if (log->explanation)
        return jd_fail(error, JITDIS_NO_CODE, "%s: %s", reading->input.name, log->explanation);
    return reading->warning_count || reading->options->format
               ? JITDIS_OK
               : jd_refuse_unknown(&reading->input, error);
}

static enum jitdis_status next_method(void *state, struct jd_reading *reading,
                                      struct jitdis_error *error, struct jitdis_method **out)
{
    (void)reading;
    struct jd_log *log = state;
    enum jitdis_status status = advance(log, error);
    *out = log->method;
    log->method = NULL;
    log->is_complete = false;
    return status;
}

static void close_log(void *state)
{
    struct jd_log *log = state;
    struct jd_buffer *buffers[] = {
        &log->held,       &log->foreign,        &log->hotspot.code,        &log->hotspot.comment,
        &log->hcf.method, &log->hcf.phase,      &log->hotspot.header.pool, &log->report.window,
        &log->hcf.text,   &log->hotspot.sample,
    };
    for (size_t i = 0; i < JD_COUNT(buffers); i++)
        jd_buffer_deinit(buffers[i]);
    jd_arena_deinit(&log->hotspot.header.arena);
    jd_arena_deinit(&log->report.arena);
    jd_text_deinit(&log->text);
    jitdis_method_destroy(log->method);
}

const struct jd_format jd_log_format = {
    .name = "log",
    .state_size = sizeof(struct jd_log),
    .open = open_log,
    .next = next_method,
    .close = close_log,
};
