/* With -XX:PrintAssemblyOptions=hsdis-print-bytes, JDK 8 and 11 put each instruction's bytes in
 * comments after it:
 *
 *   0x00007f651866e2a0: mov    %eax,-0x14000(%rsp)  ;...89842400 c0feff
 *
 * This rewrites those lines as the rows that read/listing/listing.c reads. */
#include <inttypes.h>
#include <stdio.h>

#include "base/limits.h"
#include "read/listing/listing.h"
#include "read/listing/producers.h"
#include "runtime/runtime.h"

#define BYTES_COMMENT ";..."

enum {
    ROW_ROOM = 64
};

struct hsdis {
    struct jd_buffer rows, identity;
    uint64_t first_line, address; /* of the next byte */
};

/* Writes one line for each line, so that a warning has the right number. */
static enum jd_line_use read_line(struct jd_log *log)
{
    struct hsdis *hsdis = log->state;
    struct jd_slice line = jd_trim(log->text.body), rest = line;
    uint64_t address;
    bool has_address = jd_take_address(&rest, 16, &address) && jd_take(&rest, ":");
    bool is_section =
        jd_starts_with(line, "[") && line.end[-1] == ']' && !jd_starts_with(line, "[Disassembl");
    if ((!has_address && !is_section && jd_size(line) && *line.at != ';' && *line.at != '#') ||
        jd_starts_with(line, "# {method}") || hsdis->rows.size > JD_MAX_LINE_SIZE)
        return JD_LINE_AFTER_BLOCK;
    hsdis->address = has_address ? address : hsdis->address;
    if (jd_take_through(&rest, BYTES_COMMENT, NULL)) {
        char row[ROW_ROOM];
        jd_buffer_add(&hsdis->rows, row,
                      (size_t)snprintf(row, sizeof row, "0x%" PRIx64 ": ", hsdis->address));
        for (struct jd_slice word; jd_size(word = jd_take_word(&rest));) {
            jd_buffer_add_slice(&hsdis->rows, word);
            hsdis->address += jd_size(word) / 2;
        }
        jd_buffer_add_slice(&hsdis->rows, jd_slice_of("  bytes"));
    } else if (jd_starts_with(line, ";") && !jd_starts_with(line, ";;")) {
        jd_buffer_add_slice(&hsdis->rows, jd_slice_of("                    "));
        jd_buffer_add_slice(&hsdis->rows, line);
    } else if (!has_address) {
        jd_buffer_add_slice(&hsdis->rows, line);
    }
    jd_buffer_add(&hsdis->rows, "\n", 1);
    return JD_LINE_TAKEN;
}

/* "{0x00007f6529400b88} 'kVector' '([F[FF)V' in 'Kernels'" */
static void name_method(struct jitdis_method *method, struct jd_slice identity)
{
    struct jd_slice parts[3];
    method->name = "stub";
    for (size_t i = 0; i < JD_COUNT(parts); i++)
        if (!jd_take_through(&identity, "'", NULL) || !jd_take_through(&identity, "'", &parts[i]))
            return;
    char *name = jd_arena_printf(&method->arena, "%.*s::%.*s", (int)jd_size(parts[2]), parts[2].at,
                                 (int)jd_size(parts[0]), parts[0].at);
    for (char *slash = name; slash && (slash = strchr(slash, '/'));)
        *slash = '.';
    method->name = name ? name : "";
    method->signature = jd_copy_slice(&method->arena, parts[1]);
}

static void finish(struct jd_log *log)
{
    struct hsdis *hsdis = log->state;
    if (!jd_log_create_method(log))
        return;
    struct jitdis_method *method = log->method;
    name_method(method, jd_buffer_slice(&hsdis->identity));
    hsdis->identity.size = 0;
    method->runtime = &jd_hotspot_runtime;
    struct jd_listing listing = {
        log->reading,
        {.unread = jd_buffer_slice(&hsdis->rows), .number = hsdis->first_line - 1},
        JD_ADDRESS_FIRST,
        .is_one_method = true};
    if (jd_reading_wants(log->reading, method->name))
        jd_read_listed_method(&listing, method);
    jd_text_deinit(&listing.text);
    if (!method->segments.count)
        jd_log_drop_method(log);
}

static const struct jd_block_reader reader = {JD_BLOCK_REPORT, read_line, finish};

static void start_block(struct jd_log *log, struct jd_slice rest)
{
    struct hsdis *hsdis = log->state;
    struct jd_slice line = log->text.body;
    uint64_t number;
    if (log->reading->copier || !jd_take_hex(&rest, 16, &number) ||
        !jd_take_address(&line, 16, &number) || !jd_take(&line, ":"))
        return;
    hsdis->rows.size = 0;
    hsdis->first_line = log->text.number;
    log->block = &reader;
}

static void read_identity(struct jd_log *log, struct jd_slice rest)
{
    struct hsdis *hsdis = log->state;
    hsdis->identity.size = 0;
    jd_buffer_add_slice(&hsdis->identity, rest);
}

static const struct jd_log_marker markers[] = {
    {BYTES_COMMENT, start_block},
    {"# {method}", read_identity},
};

static bool lacks_memory(const void *state)
{
    const struct hsdis *hsdis = state;
    return hsdis->rows.failed || hsdis->identity.failed;
}

static void close_state(void *state)
{
    struct hsdis *hsdis = state;
    jd_buffer_deinit(&hsdis->rows);
    jd_buffer_deinit(&hsdis->identity);
}

const struct jd_log_producer jd_hsdis_producer = {
    .markers = markers,
    .marker_count = JD_COUNT(markers),
    .state_size = sizeof(struct hsdis),
    .lacks_memory = lacks_memory,
    .close = close_state,
};
