#include "read/perf/script.h"

#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

#include "base/hash.h"
#include "read/io/text.h"
#include "read/perf/script_line.h"

enum {
    FIRST_SLOT_COUNT = 256,
    INJECTED_CODE_START = 0x80, /* in the files of `perf inject` */
    EVENT_SIZE = 64,
};

/* Nothing that `perf inject` makes is this large, and no runtime puts its code lower. */
#define LEAST_ABSOLUTE_ADDRESS ((uint64_t)1 << 24)

struct script {
    struct jitdis_profile *profile;
    struct jd_arena arena;
    uint32_t *slots; /* a hash table of places: each is an index plus one */
    size_t slot_count;

    /* A line is held until the next shows whether a call chain follows it. */
    struct jd_sample held;
    bool is_held, has_address, is_default_form, is_of_other_event, in_chain;
    uint64_t held_line;

    char event[EVENT_SIZE]; /* the one that is counted */
    uint64_t other_events, bad_lines, first_bad_line;
};

static size_t hash_of(struct jd_slice symbol, struct jd_slice file)
{
    struct jd_slice parts[] = {symbol, file};
    uint64_t hash = 0;
    for (size_t i = 0; i < JD_COUNT(parts); i++)
        for (const char *at = parts[i].at; at < parts[i].end; at += 8)
            hash = jd_hash_step(hash, jd_load(at, JD_MIN((size_t)(parts[i].end - at), 8), false));
    return hash;
}

static bool is_same(const char *text, struct jd_slice slice)
{
    return strncmp(text, slice.at, jd_size(slice)) == 0 && strlen(text) == jd_size(slice);
}

static uint32_t *slot_of(const struct script *script, struct jd_slice symbol, struct jd_slice file)
{
    for (size_t i = hash_of(symbol, file);; i++) {
        uint32_t *slot = &script->slots[i & (script->slot_count - 1)];
        const struct jd_place *place = *slot ? &script->profile->places.at[*slot - 1] : NULL;
        if (!place || (is_same(place->symbol, symbol) && is_same(place->file, file)))
            return slot;
    }
}

static bool make_room_for_place(struct script *script)
{
    const struct jitdis_profile *profile = script->profile;
    if (2 * profile->places.count < script->slot_count)
        return true;
    for (script->slot_count = FIRST_SLOT_COUNT; script->slot_count < 4 * profile->places.count;)
        script->slot_count *= 2;
    script->slots = jd_arena_zeroed(&script->arena, script->slot_count, sizeof *script->slots);
    for (uint32_t i = 0; script->slots && i < profile->places.count; i++)
        *slot_of(script, jd_slice_of(profile->places.at[i].symbol),
                 jd_slice_of(profile->places.at[i].file)) = i + 1;
    return script->slots;
}

/* "/tmp/perf-PID.map", "[JIT] tid PID" and "jitted-PID-INDEX.so" tell the process. */
static void read_file_name(struct jd_place *place)
{
    struct jd_slice name = jd_slice_of(basename(place->file));
    int64_t pid = 0, index = 0;
    bool is_named =
        (jd_take(&name, "perf-") || jd_take(&name, "jitted-") || jd_take(&name, "[JIT] tid")) &&
        jd_take_decimal(&name, &pid);
    if (is_named && jd_take(&name, "-") && jd_take_decimal(&name, &index) && jd_equals(name, ".so"))
        place->load_number = (uint64_t)index + 1;
    else if (jd_size(name) && !jd_equals(name, ".map"))
        is_named = false;
    place->pid = is_named ? (uint32_t)pid : 0;
    place->is_generated = is_named || strncmp(place->file, "//anon", 6) == 0 ||
                          strncmp(place->file, "[anon", 5) == 0 ||
                          strncmp(place->file, "/memfd:", 7) == 0;
}

static const struct jd_place *find_place(struct script *script, const struct jd_perf_line *line)
{
    struct jitdis_profile *profile = script->profile;
    struct jd_slice none = jd_slice_of("");
    struct jd_slice symbol = is_same("[unknown]", line->symbol) ? none : line->symbol;
    struct jd_slice file = is_same("[unknown]", line->file) ? none : line->file;
    uint32_t *slot = make_room_for_place(script) ? slot_of(script, symbol, file) : NULL;
    if (slot && !*slot) {
        struct jd_place place = {jd_copy_slice(&profile->arena, symbol),
                                 jd_copy_slice(&profile->arena, file)};
        if (!place.symbol || !place.file)
            return NULL;
        read_file_name(&place);
        if (!JD_PUSH(&profile->arena, profile->places, place))
            return NULL;
        *slot = (uint32_t)profile->places.count;
    }
    profile->arena.failed |= !slot;
    return slot ? &profile->places.at[*slot - 1] : NULL;
}

static void locate(struct script *script, const struct jd_perf_line *line, bool is_frame)
{
    struct jd_sample *sample = &script->held;
    const struct jd_place *place = line->has_address ? find_place(script, line) : NULL;
    script->has_address = place;
    if (!place)
        return;
    sample->place = (uint32_t)(place - script->profile->places.at);
    sample->address = line->address;
    if (script->is_default_form && jd_size(line->file) && sample->id_kind == JD_ID_EITHER)
        sample->id_kind = JD_ID_THREAD;
    if (!is_frame)
        return;

    if (place->load_number && (line->has_offset || line->address < LEAST_ABSOLUTE_ADDRESS)) {
        sample->address_kind = JD_ADDRESS_IN_LOAD;
        sample->address = line->has_offset ? line->offset : line->address - INJECTED_CODE_START;
    } else if (!place->is_generated) {
        sample->address_kind = *place->file ? JD_ADDRESS_IN_FILE : JD_ADDRESS_UNLESS_IN_FILE;
    }
}

static void add_sample(struct jitdis_profile *profile, struct jd_sample sample)
{
    if (profile->sample_count == profile->sample_capacity) {
        size_t capacity = JD_MAX(2 * profile->sample_capacity, 1024);
        struct jd_sample *samples = reallocarray(profile->samples, capacity, sizeof *samples);
        profile->arena.failed |= !samples;
        if (!samples)
            return;
        profile->samples = samples;
        profile->sample_capacity = capacity;
    }
    profile->samples[profile->sample_count++] = sample;
    profile->weight += sample.weight;
}

static void release_held(struct script *script)
{
    if (script->is_held && script->is_of_other_event)
        script->other_events++;
    else if (script->is_held && script->has_address)
        add_sample(script->profile, script->held);
    else if (script->is_held && script->bad_lines++ == 0)
        script->first_bad_line = script->held_line;
    script->is_held = false;
}

/* A CPU with two kinds of core has "cpu_core/cycles/:" and "cpu_atom/cycles/:", which add up. */
static bool is_counted(struct script *script, struct jd_slice event)
{
    if (!jd_size(event))
        return true;
    if (jd_starts_with(event, "cpu_"))
        jd_take_through(&event, "/", NULL);
    event.end = event.at + JD_MIN(jd_size(event) - 1, sizeof script->event - 1);
    if (!*script->event)
        memcpy(script->event, event.at, jd_size(event));
    return is_same(script->event, event);
}

static void hold(struct script *script, const struct jd_perf_line *line, uint64_t number)
{
    release_held(script);
    script->held = (struct jd_sample){.time = line->time,
                                      .weight = JD_MAX(line->period, 1),
                                      .process = line->id,
                                      .id_kind = (uint8_t)line->id_kind};
    script->is_held = true;
    script->in_chain = false;
    script->held_line = number;
    script->is_default_form = jd_size(line->event);
    script->is_of_other_event = !is_counted(script, line->event);
    if (line->period && !script->is_of_other_event)
        script->profile->unit =
            jd_contains(line->event, "-clock") ? JITDIS_WEIGHT_NANOSECONDS : JITDIS_WEIGHT_EVENTS;
    locate(script, line, false);
}

static void read_frame(struct script *script, struct jd_slice text, uint64_t number)
{
    struct jd_perf_line line = {.event = jd_slice_of("")};
    if (!script->is_held)
        hold(script, &line, number);
    jd_parse_perf_frame(text, &line);
    locate(script, &line, true);
    release_held(script);
    script->in_chain = true;
}

/* From --header: "# event : name = cpu-clock, ..., use_clockid = 1, clockid = 1". */
static void read_comment(struct script *script, struct jd_slice text)
{
    if (!jd_take(&text, "# event :") || !jd_contains(text, "sample_type"))
        return;
    int64_t clock;
    script->profile->has_other_clock |= !jd_contains(text, "use_clockid = 1");
    script->profile->has_same_clock |= jd_take_through(&text, ", clockid =", NULL) &&
                                       jd_take_decimal(&text, &clock) && clock == CLOCK_MONOTONIC;
}

static void read_line(struct script *script, struct jd_slice text, uint64_t number)
{
    bool has_tab = jd_peek(text) == '\t';
    if (has_tab && script->in_chain)
        return;
    if (jd_peek(text) == '#') {
        read_comment(script, text);
        return;
    }
    /* A fence or a prompt. Any other remark could be a command's name. */
    if (!jd_size(jd_trim(text)) || jd_starts_with(text, "```") || jd_starts_with(text, "$ ")) {
        release_held(script);
        script->in_chain = false;
        return;
    }
    struct jd_perf_line line = jd_parse_perf_line(text);
    /* Pasted text has blanks for the tab. */
    bool is_frame = script->is_held && !script->has_address && script->held.time;
    if (!line.time && script->in_chain)
        return;
    if (!line.time && (has_tab || is_frame))
        read_frame(script, text, number);
    else if (line.has_address || !memmem(text.at, jd_size(text), "PERF_RECORD_", 12))
        hold(script, &line, number);
}

static enum jitdis_status report(const struct script *script, struct jd_reading *reading,
                                 size_t count, struct jitdis_error *error)
{
    const struct jd_input *input = &reading->input;
    if (script->profile->arena.failed)
        return jd_no_memory(error);
    if (input->failure.status != JITDIS_OK && (input->failure.status != JITDIS_BAD_INPUT || !count))
        return jd_fail(error, input->failure.status, "%s", input->failure.message);
    if (count == 0 && script->bad_lines)
        return jd_fail(error, JITDIS_BAD_INPUT,
                       "%s: line %" PRIu64 ": no sampled address here or below; a profile is a "
                       "perf.data, or the text of \"perf script\" with the field \"ip\"",
                       input->name, script->first_bad_line);
    if (input->failure.status != JITDIS_OK && reading->options->warn)
        reading->options->warn(reading->options->user, input->failure.message);
    if (script->bad_lines)
        jd_reading_warn(reading,
                        "line %" PRIu64 ": not a sample; %" PRIu64 " such line(s) were passed over",
                        script->first_bad_line, script->bad_lines);
    if (script->other_events)
        jd_reading_warn(reading,
                        "only the event %s is counted, not the %" PRIu64 " sample(s) of others; "
                        "\"perf script --per-event-dump\" writes a file for each",
                        script->event, script->other_events);
    return JITDIS_OK;
}

static enum jitdis_status refuse_binary(struct jd_input *input, struct jitdis_error *error)
{
    const uint8_t *bytes;
    size_t size = jd_input_peek(input, 64, &bytes);
    if (size >= 8 && memcmp(bytes, "PERFILE2", 8) == 0)
        return jd_fail(error, JITDIS_BAD_INPUT,
                       "%s: perf reads a perf.data only from a plain file; unpack or save it "
                       "first, or give the text of \"perf script\"",
                       input->name);
    if (memchr(bytes, 0, JD_MIN(size, 64)))
        return jd_fail(error, JITDIS_BAD_INPUT,
                       "%s: not a profile, which is a perf.data or the text of \"perf script\"",
                       input->name);
    return JITDIS_OK;
}

enum jitdis_status jd_read_perf_script(struct jd_reading *reading, struct jitdis_profile *profile,
                                       struct jitdis_error *error)
{
    enum jitdis_status status = jd_input_decode_utf16(&reading->input, error);
    if (status == JITDIS_OK)
        status = refuse_binary(&reading->input, error);
    if (status != JITDIS_OK)
        return status;

    struct script script = {.profile = profile};
    size_t count_before = profile->sample_count;
    struct jd_text text = {.input = &reading->input};
    while (!profile->arena.failed && jd_text_next(&text))
        read_line(&script, text.whole, text.number);
    profile->arena.failed |= text.cleaned.failed;
    jd_text_deinit(&text);
    release_held(&script);
    jd_arena_deinit(&script.arena);
    return report(&script, reading, profile->sample_count - count_before, error);
}
