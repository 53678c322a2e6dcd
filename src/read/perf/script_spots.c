#include "read/perf/script_spots.h"

enum {
    INJECTED_CODE_START = 0x80 /* in the files of `perf inject` */
};

/* Nothing that `perf inject` makes is this large, and no runtime puts its code lower. */
#define LEAST_ABSOLUTE_ADDRESS ((uint64_t)1 << 24)

static uint32_t number_name(struct jitdis_profile *profile, struct jd_slice name)
{
    /* With DWARF, perf has "(inlined)" in place of the file. */
    bool is_none = jd_equals(name, "[unknown]") || jd_equals(name, "inlined");
    return jd_number(&profile->names, &profile->arena, name.at,
                     is_none ? 0 : strnlen(name.at, jd_size(name)));
}

static bool is_anonymous(const char *file)
{
    return strncmp(file, "//anon", 6) == 0 || strncmp(file, "[anon", 5) == 0;
}

/* Memory that is mapped twice, to be written in one place and run in another. */
static bool is_memory_file(const char *file)
{
    return strncmp(file, "/memfd:", 7) == 0 || strncmp(file, "/dev/shm/", 9) == 0;
}

/* "/tmp/perf-PID.map", "[JIT] tid PID" and "jitted-PID-INDEX.so" tell the process. */
static struct jd_place describe_place(const struct jitdis_profile *profile, uint32_t symbol,
                                      uint32_t file)
{
    struct jd_place place = {profile->names.keys.at[symbol].bytes,
                             profile->names.keys.at[file].bytes, .file_number = file};
    struct jd_slice name = jd_slice_of(basename(place.file));
    int64_t pid = 0, index = 0;
    bool is_named =
        (jd_take(&name, "perf-") || jd_take(&name, "jitted-") || jd_take(&name, "[JIT] tid")) &&
        jd_take_decimal(&name, &pid);
    if (is_named && jd_take(&name, "-") && jd_take_decimal(&name, &index) && jd_equals(name, ".so"))
        place.load_number = (uint64_t)index + 1;
    else if (jd_size(name) && !jd_equals(name, ".map"))
        is_named = false;
    place.pid = is_named ? (uint32_t)pid : 0;
    place.is_generated = is_named || is_anonymous(place.file) || is_memory_file(place.file);
    return place;
}

uint32_t jd_number_spot(struct jitdis_profile *profile, const struct jd_perf_line *line,
                        enum jd_spot_use use)
{
    uint32_t names[2] = {number_name(profile, line->symbol)};
    names[1] = number_name(profile, line->file);
    struct jd_spot spot = {line->address,
                           jd_number(&profile->place_keys, &profile->arena, names, sizeof names)};
    const struct jd_place *place = JD_ITEM_FOR(&profile->arena, profile->places, spot.place,
                                               describe_place(profile, names[0], names[1]));
    if (!place)
        return JD_NO_NUMBER;

    if (use == JD_SPOT_ALONE) {
        spot.address_kind = JD_ADDRESS_ABSOLUTE;
    } else if (place->load_number && (line->has_offset || line->address < LEAST_ABSOLUTE_ADDRESS)) {
        spot.address_kind = JD_ADDRESS_IN_LOAD;
        spot.address = line->has_offset ? line->offset : line->address - INJECTED_CODE_START;
    } else if (!place->is_generated) {
        spot.address_kind = *place->file ? JD_ADDRESS_IN_FILE : JD_ADDRESS_UNLESS_IN_FILE;
    } else if (is_memory_file(place->file) && line->address < JD_LARGEST_FILE_OFFSET) {
        spot.address_kind = JD_ADDRESS_IN_FILE;
    }
    spot.address -= use == JD_SPOT_CALLER;
    return jd_number(&profile->spots, &profile->arena, &spot, sizeof spot);
}

static bool take_number(struct jd_slice *text, uint64_t *value)
{
    return jd_take_address(text, 16, value) || jd_take_hex(text, 16, value);
}

/* "PERF_RECORD_MMAP2 7/8: [0x7f00(0x1000) @ 0 fe:00 1095 22]: r-xp /tmp/jit-1.dump" */
void jd_read_mapping(struct jitdis_profile *profile, struct jd_slice text, uint64_t time)
{
    struct jd_perf_mapping mapping = {.time = time};
    int64_t pid, tid, dump_pid;
    if (!jd_take_through(&text, "PERF_RECORD_MMAP", NULL))
        return;
    text.at += jd_peek(text) == '2';
    if (!jd_take_decimal(&text, &pid) || !jd_take(&text, "/") || !jd_take_decimal(&text, &tid) ||
        pid <= 0 || !jd_take(&text, ": [") || !take_number(&text, &mapping.address) ||
        !jd_take(&text, "(") || !take_number(&text, &mapping.size) || !jd_take(&text, ") @") ||
        !take_number(&text, &mapping.offset))
        return;
    struct jd_slice identity = text;
    int64_t inode;
    if (jd_contains(jd_take_word(&identity), ":") && jd_take_decimal(&identity, &inode))
        mapping.inode = (uint64_t)inode;
    if (!jd_take_through(&text, "]:", NULL))
        return;
    bool is_executable = jd_contains(jd_take_word(&text), "x");
    mapping.pid = (uint32_t)pid;
    mapping.file_number = number_name(profile, jd_trim(text));
    if (mapping.file_number == JD_NO_NUMBER)
        return;
    JD_APPEND(&profile->arena, profile->thread_pids,
              (struct jd_keyed_index){(uint32_t)tid, mapping.pid});

    const char *file = profile->names.keys.at[mapping.file_number].bytes;
    struct jd_slice name = jd_slice_of(basename(file));
    if (jd_take(&name, "jit-") && jd_take_decimal(&name, &dump_pid) && jd_contains(name, ".dump"))
        JD_APPEND(&profile->arena, profile->dump_pids,
                  (struct jd_keyed_index){mapping.pid, (uint32_t)dump_pid});
    else if (is_executable && !is_anonymous(file) && mapping.offset < JD_LARGEST_FILE_OFFSET)
        JD_APPEND(&profile->arena, profile->mappings, mapping);
}
