#include "read/hotspot/machcode_header.h"

#include <inttypes.h>

enum {
    POOL_WORD = 4,
    LONGEST_POOL_GAP = 1024,
};

void jd_hotspot_forget_header(struct jd_hotspot_header *header)
{
    if (!header->arena.failed)
        jd_arena_reset(&header->arena);
    header->pool.size = 0;
    *header = (struct jd_hotspot_header){.arena = header->arena, .pool = header->pool};
}

static const char *name_tier(struct jd_arena *arena, struct jd_slice compiler, int64_t level,
                             bool is_osr)
{
    static const char *const c1_levels[] = {"", "-tier1", "-tier2", "-tier3"};
    if (jd_equals(compiler, "n/a"))
        return "native";
    return jd_join(arena, jd_copy_lower(arena, compiler),
                   level > 0 && level < 4 ? c1_levels[level] : "", is_osr ? "-osr" : "");
}

/* "c2)  276  16 %  4  Kernels::kFloat @ 2 (28 bytes)". The time and the level may be missing. */
void jd_hotspot_read_title(struct jd_log *log, struct jd_slice rest)
{
    struct jd_hotspot_header *header = &jd_hotspot_of(log)->header;
    struct jd_slice compiler, word;
    jd_hotspot_forget_header(header);
    if (!jd_take_through(&rest, ")", &compiler))
        return;
    header->is_open = header->is_method = true;
    log->text.is_xml |= jd_contains(rest, "::&lt;");
    if (!log->explanation)
        log->explanation =
            "it has HotSpot's method headers, but no [MachCode] block; run JDK 17 or "
            "later with -XX:+UnlockDiagnosticVMOptions -XX:+PrintAssembly";

    int64_t numbers[3] = {0}, bytecode_index = -1;
    size_t count = 0;
    while (jd_size(word = jd_take_word(&rest)) && !jd_contains(word, "::"))
        count +=
            count < JD_COUNT(numbers) && jd_take_decimal(&word, &numbers[count]) && !jd_size(word);
    /* Of two numbers, a small last one is the level, unless C2 is said to have made it. */
    int64_t last = count ? numbers[count - 1] : 0;
    bool has_level = count == 3 || (count == 2 && jd_equals(compiler, "c1") && last <= 3 &&
                                    jd_hotspot_of(log)->omits_time);
    jd_hotspot_of(log)->omits_time |= count == 1 || jd_equals(compiler, "JVMCI");
    jd_hotspot_of(log)->omits_time &= count < 3;

    /* A name may hold blanks, as Kotlin's do. */
    struct jd_slice name = jd_trim((struct jd_slice){word.at, rest.end}), tail = name;
    bool is_whole = jd_size(name) && name.end[-1] == ')';
    name = jd_before_last(name, '(');
    if (jd_take_through(&tail, "@ ", &word) && jd_take_decimal(&tail, &bytecode_index))
        name = word;
    if (is_whole && jd_size(name) && !jd_contains(name, "&lt;"))
        header->name = jd_copy_tidy(&header->arena, name);
    header->tier = name_tier(&header->arena, compiler, has_level ? last : 0, bytecode_index >= 0);
    if (bytecode_index >= 0)
        header->remark = jd_arena_printf(
            &header->arena, "on-stack replacement, entered at bytecode %" PRId64, bytecode_index);
}

/* " {0x7f69ab400a78} 'kFloat' '(D)D' in 'Kernels'" */
void jd_hotspot_read_identity(struct jd_log *log, struct jd_slice rest)
{
    struct jd_hotspot_header *header = &jd_hotspot_of(log)->header;
    struct jd_slice name, signature, holder;
    bool is_escaped = jd_contains(rest, "&apos;");
    log->text.is_xml |= is_escaped;
    const char *quote = is_escaped ? "&apos;" : "'";
    if (!jd_take_through(&rest, quote, NULL) ||
        !jd_take_through(&rest, is_escaped ? "&apos; &apos;" : "' '", &name) ||
        !jd_take_through(&rest, is_escaped ? "&apos; in &apos;" : "' in '", &signature) ||
        !jd_take_through(&rest, quote, &holder))
        return;
    header->is_method = true;
    header->signature = jd_copy_slice(&header->arena, signature);
    if (header->name)
        return;
    if (jd_starts_with(name, "&lt;"))
        name = jd_slice_of(jd_contains(name, "clinit") ? "<clinit>" : "<init>");
    char *whole = jd_arena_printf(&header->arena, "%.*s::%.*s", (int)jd_size(holder), holder.at,
                                  (int)jd_size(name), name.at);
    for (char *at = whole; at && (at = strchr(at, '/'));)
        *at = '.';
    header->name = whole;
}

/* "0xA, 0xB]", after the bracket. Older builds close it with "[". */
static bool take_range(struct jd_slice *text, uint64_t *start, uint64_t *end)
{
    return jd_take_address(text, 16, start) && jd_take(text, ",") &&
           jd_take_address(text, 16, end) && (jd_take(text, "]") || jd_take(text, "[")) &&
           *start <= *end;
}

/* "name [0xA, 0xB] N bytes", "Decoding Kind 0xP [...] (N bytes)" or
 * "Decoding CodeBlob, name: X, at [...] N bytes". */
void jd_hotspot_read_stub_title(struct jd_log *log, struct jd_slice rest)
{
    struct jd_hotspot_header *header = &jd_hotspot_of(log)->header;
    struct jd_slice name;
    rest = log->text.whole;
    uint64_t start, end;
    int64_t size;
    if (!jd_take_through(&rest, "[0x", &name))
        return;
    rest.at -= 2;
    if (!take_range(&rest, &start, &end))
        return;
    jd_take(&rest, "(");
    if (!jd_take_decimal(&rest, &size) || !jd_take(&rest, "bytes"))
        return;
    jd_hotspot_forget_header(header);
    header->name = jd_copy_slice(&header->arena, name);
    header->start = start;
    header->end = end;
}

/* "argument handler #0 for: static java.lang.System.registerNatives()V (fingerprint = 29, ...)" */
void jd_hotspot_read_handler_title(struct jd_log *log, struct jd_slice rest)
{
    struct jd_hotspot_header *header = &jd_hotspot_of(log)->header;
    struct jd_slice name = log->text.whole;
    rest = name;
    jd_take_through(&rest, "(fingerprint", &name);
    jd_hotspot_forget_header(header);
    header->name = jd_copy_slice(&header->arena, name);
}

/* A stub's title is parsed late, since the lines' prefix is known only at the block's first
 * line. */
static struct jd_slice stub_name(const struct jd_log *log, const char *title)
{
    struct jd_slice name = jd_text_without_prefix(&log->text, jd_slice_of(title)), rest = name;
    if (jd_take_through(&rest, "name:", NULL))
        jd_take_through(&rest, ", at", &name);
    else if (jd_take(&rest, "Decoding ") && !jd_take_through(&rest, "0x", &name))
        name = rest;
    return name;
}

static bool read_range(struct jd_hotspot_header *header, struct jd_slice line)
{
    struct jd_slice name;
    uint64_t start, end;
    if (!jd_take_through(&line, "[", &name) || !take_range(&line, &start, &end) ||
        !jd_take(&line, "="))
        return false;
    if (jd_equals(name, "main code")) {
        header->start = start;
        header->end = end;
    } else if (jd_equals(name, "stub code")) {
        header->stubs = start;
        header->end = end;
    } else if (jd_equals(name, "constants")) {
        header->pool_start = start;
        header->pool_end = end;
    }
    return true;
}

static void lose_pool_words(struct jd_hotspot_header *header, uint64_t end)
{
    for (uint64_t at = header->pool_start + header->pool.size; at < end; at += POOL_WORD) {
        JD_APPEND(&header->arena, header->lost_pool_words, at);
        jd_buffer_add(&header->pool, NULL, POOL_WORD);
    }
}

/* "0xADDRESS: 0xHEX4 0xHEX8", which another thread's line may cut after the address. */
static bool read_pool_row(struct jd_hotspot_header *header, struct jd_slice line)
{
    struct jd_slice rest = line;
    uint64_t address, value;
    unsigned digits = jd_take_address(&rest, 16, &address);
    if (digits && jd_take(&rest, ":")) {
        if (!header->pool_start)
            header->pool_start = address;
        uint64_t gap = address - (header->pool_start + header->pool.size);
        if (gap > LONGEST_POOL_GAP || gap % POOL_WORD || jd_is_machcode_row(line))
            return false;
        lose_pool_words(header, address);
        header->awaits_pool_value = true;
        line = rest;
    } else if (digits == 16) {
        return true;
    }
    if (!header->awaits_pool_value || jd_take_address(&line, 8, &value) != 8)
        return digits;
    header->awaits_pool_value = false;
    jd_buffer_add(&header->pool, &value, POOL_WORD);
    return true;
}

bool jd_hotspot_read_header_line(struct jd_log *log)
{
    struct jd_hotspot_header *header = &jd_hotspot_of(log)->header;
    struct jd_slice line = log->text.body;
    if (jd_starts_with(line, "[Constant Pool"))
        header->is_in_pool = true;
    else if (jd_starts_with(line, "[Code entry alignment"))
        header->is_in_pool = false;
    else
        return (header->is_in_pool && read_pool_row(header, line)) || read_range(header, line);
    return true;
}

static void add_pool(struct jd_log *log)
{
    struct jd_hotspot_header *header = &jd_hotspot_of(log)->header;
    struct jitdis_method *method = log->method;
    if (!header->pool.size)
        return;
    if (header->pool_end - header->pool_start - header->pool.size <= LONGEST_POOL_GAP)
        lose_pool_words(header, header->pool_end & ~(uint64_t)(POOL_WORD - 1));
    jd_method_add_words(method, JD_SEGMENT_CONSTANTS, header->pool_start, header->pool.at,
                        header->pool.size, POOL_WORD);
    for (size_t i = 0; i < header->lost_pool_words.count; i++)
        jd_method_add_gap(method, header->lost_pool_words.at[i], POOL_WORD);
    if (header->lost_pool_words.count)
        jd_reading_warn(log->reading,
                        "line %" PRIu64 ": %s: %zu bytes of its constants are missing",
                        log->text.number, method->name, POOL_WORD * header->lost_pool_words.count);
}

void jd_hotspot_apply_header(struct jd_log *log, uint64_t address)
{
    struct jd_hotspot_header *header = &jd_hotspot_of(log)->header;
    struct jitdis_method *method = log->method;
    struct jd_arena *arena = &method->arena;
    /* A crash file has headers with no code after them. */
    if (header->end && (address < header->start || address >= header->end))
        jd_hotspot_forget_header(header);
    if (!header->name && log->report.name && log->report.crash.method_start == address) {
        header->name = log->report.name;
        header->signature = log->report.signature;
        header->tier = log->report.tier;
        header->is_method = true;
    }
    const char *name = !header->name       ? jd_arena_printf(arena, "code at 0x%" PRIx64, address)
                       : header->is_method ? jd_copy_slice(arena, jd_slice_of(header->name))
                                           : jd_copy_tidy(arena, stub_name(log, header->name));
    method->name = name ? name : method->name;
    if (header->signature)
        method->signature = jd_copy_slice(arena, jd_slice_of(header->signature));
    if (header->tier)
        method->tier = jd_copy_slice(arena, jd_slice_of(header->tier));
    else if (header->name && !header->is_method)
        method->tier = "stub";
    if (header->remark && !log->reading->copier)
        JD_APPEND(arena, method->notes,
                  (struct jd_note){address, jd_copy_slice(arena, jd_slice_of(header->remark))});
    if (header->stubs)
        JD_APPEND(arena, method->entries, (struct jd_entry){header->stubs});
    jd_method_add_segment(method, JD_SEGMENT_CODE, address, "", 0);
    add_pool(log);
}
