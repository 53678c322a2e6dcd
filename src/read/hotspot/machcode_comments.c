#include "read/hotspot/machcode_comments.h"

#include "base/number.h"
#include "read/hotspot/machcode_header.h"
#include "runtime/runtime.h"

enum {
    LONGEST_COMMENT = 1 << 16,
    LONGEST_NOTE = 1024, /* a longer one goes on in another, or joining would be quadratic */
    MOST_FLAGS = 8,
    LEAST_ADDRESS_DIGITS = 8,
    LONGEST_CALL = 8, /* with the rounding of its address */
};

static bool is_verbatim(const struct jd_log *log)
{
    return log->reading->copier;
}

static bool wants_comments(const struct jd_log *log)
{
    return !log->reading->options->skip_notes && jd_hotspot_of(log)->block.is_wanted;
}

static bool wants_debug_info(const struct jd_log *log)
{
    return !log->reading->options->skip_lines || is_verbatim(log);
}

static struct jd_note *last_note(const struct jitdis_method *method)
{
    return method->notes.count ? &method->notes.at[method->notes.count - 1] : NULL;
}

/* A plain log does not name its CPU, but the registers of the parameters often do. */
static void read_parameter(struct jd_log *log, struct jd_slice text)
{
    static const struct {
        const char *name;
        unsigned arches;
    } registers[] = {
        {"rsi", 1 << JITDIS_ARCH_X86_64},
        {"rdx", 1 << JITDIS_ARCH_X86_64},
        {"ecx", 1 << JITDIS_ARCH_X86},
        {"xmm", 1 << JITDIS_ARCH_X86_64 | 1 << JITDIS_ARCH_X86},
        {"c_rarg", 1 << JITDIS_ARCH_AARCH64 | 1 << JITDIS_ARCH_RISCV64},
        {"Z_", 1 << JITDIS_ARCH_S390X},
        {"R3", 1 << JITDIS_ARCH_PPC64LE | 1 << JITDIS_ARCH_PPC64},
    };

    for (size_t i = 0; i < JD_COUNT(registers); i++)
        if (jd_starts_with(text, registers[i].name))
            jd_hotspot_narrow_arch(jd_hotspot_of(log), registers[i].arches);
}

/* "# parm0: rsi = int", whose second half may be on a line of its own. */
static bool read_frame_layout(struct jd_log *log, struct jd_slice line)
{
    struct jitdis_method *method = log->method;
    struct jd_arena *arena = &method->arena;
    struct jd_note *last = last_note(method);
    struct jd_slice rest = line;
    if (jd_take(&rest, "= ")) {
        if (last && !last->address && last->text && !strchr(last->text, '='))
            last->text = jd_join(arena, last->text, " = ", jd_copy_tidy(arena, rest));
        return jd_hotspot_of(log)->block.is_in_layout;
    }
    if (!jd_take(&rest, "# "))
        return false;
    bool is_identity = jd_take(&rest, "{method}");
    bool is_first = jd_take(&rest, "this:") || jd_take(&rest, "parm0:");
    if (!is_identity && !is_first && !jd_starts_with(rest, "parm") && !jd_starts_with(rest, "[sp"))
        return false;
    jd_hotspot_of(log)->block.is_in_layout = true;
    if (is_identity && !jd_hotspot_of(log)->block.has_code)
        jd_hotspot_read_identity(log, rest);
    if (is_first)
        read_parameter(log, rest);
    if (is_verbatim(log))
        JD_APPEND(arena, method->notes, (struct jd_note){0, jd_copy_slice(arena, jd_trim(line))});
    else if (wants_comments(log) && wants_debug_info(log) && !is_identity && jd_take(&line, "#"))
        JD_APPEND(arena, method->notes, (struct jd_note){0, jd_copy_tidy(arena, line)});
    return true;
}

bool jd_hotspot_read_label(struct jd_log *log, struct jd_slice line)
{
    static const char *const labels[][2] = {
        {"[Verified Entry Point]", "verified entry"},
        {"[Entry Point]", "entry"},
        {"[Stub Code]", "stub code"},
        {"[Exception Handler]", "exception handler"},
        {"[Deopt Handler Code]", "deopt handler"},
        {"[Deopt MH Handler Code]", "deopt handler for method handles"},
        {"[Instructions begin]", "start"},
        {"[Constants]", "constants"},
    };
    if (jd_peek(line) != '[')
        return read_frame_layout(log, line);
    for (size_t i = 0; i < JD_COUNT(labels); i++)
        if (jd_size(line) > 1 && jd_lower(line.at[1]) == jd_lower(labels[i][0][1]) &&
            jd_take(&line, labels[i][0])) {
            jd_hotspot_end_comment(log);
            jd_log_keep_foreign(log, line);
            JD_APPEND(&log->method->arena, log->method->entries,
                      (struct jd_entry){0, labels[i][!is_verbatim(log)]});
            return true;
        }
    return false;
}

/* Takes out, in place, what changes from run to run: "{0x7f69ab400a78}", and a hidden class's
 * address. Returns the new end. */
static char *remove_addresses(char *start, const char *end)
{
    char *out = start;
    struct jd_slice kept = {start, end};
    for (const char *at = start; (at = memchr(at, '0', (size_t)(end - at))); at++) {
        struct jd_slice rest = {at, end};
        char opener = (char)(at > kept.at ? at[-1] : 0);
        uint64_t address;
        if ((opener != '{' && opener != '+' && opener != '/') ||
            jd_take_address(&rest, 16, &address) < LEAST_ADDRESS_DIGITS ||
            (opener == '{' && !jd_take(&rest, "}")))
            continue;
        size_t size = (size_t)(at - 1 - kept.at);
        out = (char *)memmove(out, kept.at, size) + size;
        out -= out > start && out[-1] == ' ' && jd_peek(rest) == ' ';
        kept = rest;
        at = rest.at - 1;
    }
    return (char *)memmove(out, kept.at, jd_size(kept)) + jd_size(kept);
}

static const char *copy_stable(struct jd_arena *arena, struct jd_slice text)
{
    text = jd_trim(text);
    char *copy = jd_arena_alloc(arena, jd_size(text) + 1);
    if (!copy)
        return NULL;
    /* The text of a Java string is kept exactly, even where it looks like an address. */
    const char *quote = jd_peek(text) == '"' ? memrchr(text.at, '"', jd_size(text)) : text.at;
    char *rest = mempcpy(copy, text.at, (size_t)(quote - text.at));
    *remove_addresses(rest, jd_put_tidy(rest, (struct jd_slice){quote, text.end})) = 0;
    return copy;
}

/* The common ones need no copy. */
static const char *name_kind(struct jd_arena *arena, struct jd_slice kind)
{
    static const char *const common[] = {"metadata",    "runtime_call",          "oop",
                                         "static_stub", "internal_word",         "poll_return",
                                         "no_reloc",    "optimized virtual_call"};
    for (size_t i = 0; i < JD_COUNT(common); i++)
        if (jd_size(kind) == strlen(common[i]) &&
            memcmp(kind.at, common[i], strlen(common[i])) == 0)
            return common[i];
    return jd_copy_lower(arena, kind);
}

/* "{runtime_call NAME}", "{oop(DESCRIPTION)}" or just "{KIND}". */
static void read_relocation(struct jd_log *log, struct jd_slice text, struct jd_slice whole)
{
    struct jd_arena *arena = &log->method->arena;
    struct jd_slice kind = {text.at + 1, text.end - 1}, rest = kind, symbol = {text.at, text.at};
    if (jd_take(&rest, "runtime_call")) {
        kind.end = rest.at;
        symbol = rest;
    } else if (jd_size(rest) && rest.end[-1] == ')' && jd_take_through(&rest, "(", &kind)) {
        symbol = (struct jd_slice){rest.at, rest.end - 1};
    }
    if (jd_equals(symbol, "NULL") || jd_equals(symbol, "nullptr"))
        symbol = jd_slice_of("null");
    const char *word = name_kind(arena, kind);
    JD_APPEND(arena, log->method->relocations,
              (struct jd_relocation){jd_hotspot_of(log)->block.address, word,
                                     is_verbatim(log)           ? jd_copy_slice(arena, whole)
                                     : jd_size(jd_trim(symbol)) ? copy_stable(arena, symbol)
                                                                : NULL,
                                     .anchor = JD_STARTS_IN});
}

/* An oop map, a bytecode and the frames that follow it make one note. */
static struct jd_note *debug_note(struct jd_log *log, bool is_start)
{
    struct jd_hotspot_block *block = &jd_hotspot_of(log)->block;
    struct jitdis_method *method = log->method;
    if (is_start) {
        block->outermost = NULL;
        JD_APPEND(&method->arena, method->notes,
                  (struct jd_note){block->address, .anchor = JD_ENDS_IN,
                                   .kind = block->has_map ? JD_NOTE_STACK_MAP : JD_NOTE_SOURCE});
    }
    return method->arena.failed ? NULL : last_note(method);
}

/* "(reexecute) Demo::sum@30 (line 6)" */
static void add_frame(struct jd_log *log, struct jd_note *note, struct jd_slice text)
{
    struct jd_hotspot_block *block = &jd_hotspot_of(log)->block;
    struct jd_frame *frame = jd_arena_alloc(&log->method->arena, sizeof *frame);
    if (!frame)
        return;
    jd_take(&text, "(reexecute)");
    const char *at = memrchr(text.at, '@', jd_size(text));
    struct jd_slice rest = {at ? at + 1 : text.end, text.end};
    int64_t bytecode_index = -1, line = 0;
    if (jd_take_decimal(&rest, &bytecode_index) && jd_take(&rest, "(line"))
        jd_take_decimal(&rest, &line);
    text.end = at ? at : text.end;
    *frame = (struct jd_frame){.function = jd_copy_slice(&log->method->arena, jd_trim(text)),
                               .line = (uint32_t)JD_MAX(line, 0),
                               .bytecode_index = (int32_t)bytecode_index};
    *(block->outermost ? &block->outermost->caller : &note->frame) = frame;
    block->outermost = frame;
}

/* Leaves in `text` what precedes "{reexecute=1 rethrow=0 return_oop=0}", and returns that. */
static struct jd_slice cut_flags(struct jd_slice *text)
{
    const char *end = text->end, *brace = memrchr(text->at, '{', jd_size(*text));
    if (!brace || !jd_starts_with((struct jd_slice){brace, end}, "{reexecute"))
        return (struct jd_slice){end, end};
    text->end = brace;
    return (struct jd_slice){brace + 1, end};
}

/* "iaload {reexecute=1 rethrow=0 return_oop=0}" becomes "iaload, reexecute". */
static const char *describe_bytecode(struct jd_arena *arena, struct jd_slice text)
{
    struct jd_slice flags = cut_flags(&text), name;
    const char *description = jd_copy_tidy(arena, text);
    for (int n = 0; n < MOST_FLAGS && memchr(flags.at, '1', jd_size(flags)) &&
                    jd_take_through(&flags, "=", &name);
         n++)
        if (jd_peek(jd_take_word(&flags)) == '1')
            description = jd_join(arena, description, ", ", jd_copy_tidy(arena, name));
    return description;
}

/* "invokestatic scale {reexecute=0 rethrow=0 return_oop=0}" */
static void read_callee(struct jd_log *log, struct jd_slice text)
{
    struct jd_hotspot_block *block = &jd_hotspot_of(log)->block;
    struct jd_arena *arena = &log->method->arena;
    if (!jd_take(&text, "invoke"))
        return;
    cut_flags(&text);
    jd_take_word(&text);
    if (jd_size(jd_trim(text)))
        JD_APPEND(arena, block->callees,
                  (struct jd_entry){block->address, jd_copy_tidy(arena, text)});
}

static bool read_debug_info(struct jd_log *log, struct jd_slice text, struct jd_slice whole)
{
    struct jd_hotspot_block *block = &jd_hotspot_of(log)->block;
    struct jd_arena *arena = &log->method->arena;
    char first = jd_peek(text);
    bool is_map = first != '-' && first != '*';
    if (is_map && !jd_starts_with(text, "ImmutableOopMap") && !jd_starts_with(text, "OopMap"))
        return false;
    bool is_start = is_map || !block->is_in_debug_info;
    block->has_map = is_start ? is_map : block->has_map;
    block->is_in_debug_info = true;
    text.at += !is_map;
    if (first == '*' && block->has_map)
        read_callee(log, text);
    if (!wants_debug_info(log))
        return true;

    struct jd_note *note = debug_note(log, is_start);
    if (note && note->text && (first == '*' || is_verbatim(log)) &&
        strlen(note->text) > LONGEST_NOTE)
        note = debug_note(log, true);
    if (!note)
        return true;
    if (first == '-' && !is_verbatim(log))
        add_frame(log, note, text);
    else if (is_verbatim(log))
        note->text = jd_join(arena, note->text, "\n", jd_copy_slice(arena, whole));
    else if (is_map)
        note->text = jd_copy_tidy(arena, text);
    else
        note->text = jd_join(arena, describe_bytecode(arena, text), "; ", note->text);
    return true;
}

static void read_comment(struct jd_log *log, struct jd_slice whole)
{
    struct jitdis_method *method = log->method;
    struct jd_slice text = jd_trim((struct jd_slice){whole.at + 1, whole.end}), rest = text;
    if (!jd_size(text) || read_debug_info(log, text, whole))
        return;
    jd_hotspot_of(log)->block.is_in_debug_info = false;
    const char *brace = *text.at == '{' ? memrchr(text.at, '}', jd_size(text)) : NULL;
    if (brace && (brace + 1 == text.end || !memchr(text.at + 1, '{', (size_t)(brace - text.at)) ||
                  brace[-1] == ')')) {
        jd_log_keep_foreign(log, (struct jd_slice){brace + 1, text.end});
        whole.end = text.end = brace + 1;
        read_relocation(log, text, whole);
        return;
    }
    uint64_t handler;
    char line[64];
    if (jd_take(&rest, "implicit exception: dispatches to") &&
        jd_take_address(&rest, 16, &handler)) {
        JD_APPEND(&method->arena, method->entries, (struct jd_entry){handler});
        /* The address as the listing spells it. */
        text = (struct jd_slice){
            line, jd_put_hex(stpcpy(line, "implicit exception: dispatches to "), handler)};
    }
    /* Two semicolons start a remark on the code that follows. */
    bool is_above = jd_take(&text, ";");
    JD_APPEND(&method->arena, method->notes,
              (struct jd_note){is_above && jd_hotspot_of(log)->row.piece_count
                                   ? 0
                                   : jd_hotspot_of(log)->block.address,
                               is_verbatim(log) ? jd_copy_slice(&method->arena, whole)
                                                : jd_copy_tidy(&method->arena, text),
                               .kind = is_above ? JD_NOTE_COMMENT : JD_NOTE_OPERAND});
}

void jd_hotspot_note_intruder(struct jd_hotspot *hotspot, struct jd_slice text)
{
    size_t telling = 0; /* mere digits would be found in any address */
    if (jd_size(text) < sizeof hotspot->intruder)
        return;
    for (size_t i = 0; i < sizeof hotspot->intruder; i++)
        telling += !jd_hex_digits[(uint8_t)text.at[i]] && !strchr(" |", text.at[i]);
    if (telling >= 2)
        memcpy(hotspot->intruder, text.at, sizeof hotspot->intruder);
}

/* Finds text that resembles what another thread last wrote into a row. NULL if there is none. */
static const char *find_intruder(const struct jd_hotspot *hotspot, struct jd_slice text)
{
    const char *known = hotspot->intruder;
    for (; *known && jd_size(text) >= sizeof hotspot->intruder; text.at++) {
        size_t i = 0;
        while (i < sizeof hotspot->intruder &&
               (text.at[i] == known[i] || (jd_is_digit(text.at[i]) && jd_is_digit(known[i]))))
            i++;
        if (i == sizeof hotspot->intruder)
            return text.at;
    }
    return NULL;
}

/* A comment with braces is not over until they close: a Java string may hold line ends. */
static bool is_unfinished(struct jd_slice text)
{
    return jd_size(text) && text.end[-1] != '}' && jd_size(text) < LONGEST_COMMENT &&
           memchr(text.at, '{', jd_size(text));
}

static void add_to_comment(struct jd_log *log, struct jd_slice text)
{
    struct jd_hotspot *hotspot = jd_hotspot_of(log);
    bool is_closed = jd_size(jd_trim(text)) && jd_trim(text).end[-1] == '}';
    const char *intruder = is_closed ? NULL : find_intruder(hotspot, text);
    if (intruder) {
        jd_log_keep_foreign(log, (struct jd_slice){intruder, text.end});
        text.end = intruder;
    }
    hotspot->block.is_comment_torn = intruder;
    jd_buffer_add_slice(&hotspot->comment, text);
}

/* Whether the comment gives only a source position: a frame, or a bytecode with no oop map before
 * it. Half of a log's comments do. */
static bool is_mere_position(const struct jd_log *log, struct jd_slice text)
{
    return jd_size(text) > 3 &&
           (memcmp(text.at, "; -", 3) == 0 ||
            (text.at[1] == '*' && !jd_hotspot_of(log)->block.is_in_debug_info));
}

void jd_hotspot_start_comment(struct jd_log *log, struct jd_slice text)
{
    if (!wants_comments(log))
        return;
    jd_hotspot_end_comment(log);
    if (!wants_debug_info(log) && !jd_hotspot_of(log)->intruder[0] && is_mere_position(log, text))
        return;
    struct jd_slice trimmed = jd_trim(text);
    if (jd_hotspot_of(log)->intruder[0] || is_unfinished(trimmed))
        add_to_comment(log, text);
    else
        read_comment(log, trimmed);
}

bool jd_hotspot_continue_comment(struct jd_log *log, struct jd_slice line)
{
    struct jd_hotspot *hotspot = jd_hotspot_of(log);
    struct jd_slice comment = jd_trim(jd_buffer_slice(&hotspot->comment));
    if (!jd_size(comment) || (!hotspot->block.is_comment_torn && !is_unfinished(comment)))
        return false;
    if (!hotspot->block.is_comment_torn)
        jd_buffer_add(&hotspot->comment, "\n", 1);
    add_to_comment(log, (struct jd_slice){log->text.body.at, line.end});
    return true;
}

void jd_hotspot_end_comment(struct jd_log *log)
{
    struct jd_buffer *comment = &jd_hotspot_of(log)->comment;
    if (comment->size)
        read_comment(log, jd_trim(jd_buffer_slice(comment)));
    comment->size = 0;
}

/* A call still leads to the JVM's resolver, and only its bytecode says which method is meant. */
void jd_hotspot_name_callees(struct jd_log *log)
{
    const struct jd_hotspot_block *block = &jd_hotspot_of(log)->block;
    struct jitdis_method *method = log->method;
    size_t next = 0;
    for (size_t i = 0; i < method->relocations.count; i++) {
        struct jd_relocation *call = &method->relocations.at[i];
        while (next < block->callees.count && block->callees.at[next].address < call->address)
            next++;
        if (next < block->callees.count &&
            block->callees.at[next].address - call->address < LONGEST_CALL && !call->symbol &&
            call->kind && jd_hotspot_runtime.relocation_traits(call) & JD_RELOCATION_CALLS_METHOD)
            call->symbol = block->callees.at[next].name;
    }
}
