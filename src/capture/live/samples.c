/* Reading perf's text for the addresses at which generated code ran, and for dumps. */
#include "capture/live/accounts.h"
#include "capture/live/unnamed.h"
#include "capture/recording_format.h"
#include "read/perf/script_line.h"

/* Of the programs that had that number, the one that ran at the time. An exec is noticed late, so
 * one that has no such code is passed over. */
static struct jd_watched *program_with(const struct jitdis_capture *capture, uint64_t address)
{
    struct jd_watched *found = jd_capture_find(capture, capture->sample_pid);
    for (struct jd_watched *each = found ? found->earlier : NULL; each; each = each->earlier)
        if (each->end >= capture->sample_time && jd_page_at(&each->pages, address))
            found = each;
    return found;
}

static void take_address(struct jitdis_capture *capture, const struct jd_perf_line *line,
                         bool is_in_chain)
{
    const struct jd_watched *latest = jd_capture_find(capture, capture->sample_pid);
    size_t file_size = jd_size(line->file);
    bool is_generated = file_size && jd_names_generated_memory(line->file.at, file_size);
    bool is_return = capture->is_in_callers;
    capture->is_in_callers = true;

    /* In a call chain, perf counts an address from the start of the file that holds it. */
    uint64_t address =
        latest && is_in_chain
            ? jd_pages_address_in_file(&latest->pages, line->file.at, file_size, line->address)
            : 0;
    if (!address && is_in_chain && !is_generated && !jd_equals(line->file, "[unknown]"))
        return;
    address = address ? address : line->address;
    struct jd_watched *watched = program_with(capture, address);
    if (!is_generated && !(watched && jd_page_at(&watched->pages, address)))
        return;
    bool has_code =
        watched && jd_unnamed_add_sample(watched, address, capture->sample_time, is_return);
    /* An offset in a file says nothing of code whose pages were never seen. */
    bool is_offset =
        is_in_chain && address == line->address && jd_starts_with(line->file, "/memfd:");
    capture->generated_samples += !is_return;
    capture->samples_without_bytes += !is_return && !has_code && !is_offset;
}

/* A runtime maps its dump, so that perf learns where that is:
 * "... PERF_RECORD_MMAP2 PID/TID: [RANGE]: r-xp PATH". Says whether the line is to be kept. */
static bool take_mapping(struct jitdis_capture *capture, struct jd_slice text)
{
    int64_t pid;
    jd_take_word(&text);
    if (!jd_take_decimal(&text, &pid) || pid <= 0 || pid > UINT32_MAX ||
        !jd_take_through(&text, "]:", NULL))
        return true;
    jd_take_word(&text);
    text = jd_trim(text);
    if (!memmem(text.at, jd_size(text), "/jit-", strlen("/jit-")))
        return true;
    jd_take_mapped_dump(capture, (uint32_t)pid,
                        jd_format_path("%.*s", (int)jd_size(text), text.at).text);
    const struct jd_watched *watched = jd_capture_find(capture, (uint32_t)pid);
    return !watched || watched->pid == watched->inner_pid;
}

/* Says whether the line is to be kept. */
static bool take_line(struct jitdis_capture *capture, struct jd_slice text)
{
    static const char event[] = " PERF_RECORD_MMAP";
    struct jd_perf_line line = {0};
    if (jd_peek(text) == '\t') {
        jd_parse_perf_frame(text, &line);
        if (line.has_address)
            take_address(capture, &line, true);
        return true;
    }
    const char *record = memmem(text.at, jd_size(text), event, strlen(event));
    if (record)
        return take_mapping(capture, (struct jd_slice){record, text.end});
    line = jd_parse_perf_line(text);
    capture->sample_pid = line.id;
    capture->sample_time = line.time;
    capture->is_in_callers = false;
    if (line.has_address)
        take_address(capture, &line, false);
    return true;
}

/* A reader of samples ties a process to its code by the name of the dump that it has mapped. Those
 * of containers are stored under the number that perf knows, since two may have the same inner one.
 * So such a line takes the place of perf's own. */
static enum jitdis_status name_renumbered_dumps(struct jitdis_capture *capture,
                                                struct jitdis_error *error)
{
    enum jitdis_status status = JITDIS_OK;
    for (size_t i = 0; status == JITDIS_OK && i < capture->all.count; i++) {
        const struct jd_watched *watched = capture->all.at[i];
        if (watched->pid == watched->inner_pid ||
            (!watched->accounts.count && !watched->pages.all.count))
            continue;
        int pid = (int)watched->pid;
        struct jd_path line = jd_format_path(
            "jitdis 0/0 0.000000000: PERF_RECORD_MMAP %d/%d: [0x0(0x0) @ 0]: x /" JD_RECORDING_DUMP
            "\n",
            pid, pid, pid);
        status =
            jitdis_recording_add_samples(capture->recording, line.text, strlen(line.text), error);
    }
    return status;
}

enum jitdis_status jitdis_capture_add_samples(struct jitdis_capture *capture, const char *text,
                                              size_t size, struct jitdis_error *error)
{
    jitdis_capture_stop(capture);
    enum jitdis_status status =
        capture->has_samples ? JITDIS_OK : name_renumbered_dumps(capture, error);
    capture->has_samples = true;
    for (const char *end = text + size, *next; status == JITDIS_OK && text < end; text = next) {
        const char *newline = memchr(text, '\n', (size_t)(end - text));
        struct jd_slice line = {text, newline ? newline : end};
        next = newline ? newline + 1 : end;
        if (!jd_size(line) || take_line(capture, line))
            status = jitdis_recording_add_samples(capture->recording, text, (size_t)(next - text),
                                                  error);
    }
    return status;
}
