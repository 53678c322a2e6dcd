#include "api/annotate.h"

#include <sys/stat.h>
#include <unistd.h>

#include "analyse/history/history.h"
#include "capture/recording_read.h"
#include "read/io/lines.h"
#include "read/source/lookup.h"
#include "runtime/runtime.h"

enum {
    MOST_LINES_BEFORE_JVM = 20000
};

/* A recording's samples name the files that each process has mapped. NULL if they name no JVM. */
static const char *recorded_jdk(const char *dump_path, struct jd_arena *arena)
{
    const char *slash = strrchr(dump_path, '/'), *samples, *home = NULL;
    const char *folder = slash ? jd_arena_copy(arena, dump_path, (size_t)(slash - dump_path)) : ".";
    if (!folder || jd_find_recorded_samples(folder, arena, NULL, &samples) != JITDIS_OK)
        return NULL;
    struct jd_input input;
    bool is_open = jd_input_init(&input, samples, NULL) == JITDIS_OK;
    for (struct jd_line line = {0};
         is_open && !home && line.number < MOST_LINES_BEFORE_JVM && jd_next_line(&input, &line);) {
        static const char library[] = "/lib/server/libjvm.so";
        const char *end = memmem(line.text, line.size, library, strlen(library));
        const char *start = end ? memmem(line.text, (size_t)(end - line.text), "r-xp /", 6) : NULL;
        home = start ? jd_arena_copy(arena, start + 5, (size_t)(end - start - 5)) : NULL;
    }
    jd_input_deinit(&input);
    return home;
}

/* Two releases of a file may differ by a line or two, which its methods' bounds do not reveal. */
static void check_jdk(const struct jd_reading *reading)
{
    struct jd_arena arena = {0};
    const char *home = reading->input.path ? recorded_jdk(reading->input.path, &arena) : NULL;
    if (home && access(home, F_OK) == 0)
        jd_rule_out_other_jdks(reading->options->source_roots, home, reading->options);
    jd_arena_deinit(&arena);
}

static bool add_source_text(const struct jd_reading *reading, struct jitdis_method *method)
{
    const struct jitdis_open_options *options = reading->options;
    if (!options->source_roots || options->skip_notes || !method->notes.count)
        return true;
    struct stat status;
    if (method->runtime == &jd_hotspot_runtime &&
        jd_is_new_source_input(options->source_roots, reading->input.name))
        check_jdk(reading);
    bool has_time = fstat(reading->input.fd, &status) == 0 && S_ISREG(status.st_mode);
    return jd_attach_source_text(options->source_roots, method,
                                 has_time ? status.st_mtim : (struct timespec){0}, options);
}

static bool add_history(const struct jitdis_open_options *options, struct jd_decoders *decoders,
                        struct jitdis_method *method)
{
    const struct jd_history *history = (const struct jd_history *)options->history;
    const struct jd_compilation *compilation =
        history && !options->skip_notes ? jd_history_find_code(history, method) : NULL;
    if (!compilation || (!compilation->inlinings.count && !compilation->deoptimizations.count))
        return true;
    /* Code that cannot be decoded cannot be listed either. */
    struct jd_decoder *decoder;
    enum jitdis_status status = jd_decoders_get(decoders, method->arch, NULL, &decoder);
    if (status == JITDIS_OK)
        jd_add_history_notes(history, compilation, decoder, method);
    return status != JITDIS_NO_MEMORY && !method->arena.failed;
}

enum jitdis_status jd_annotate(const struct jd_reading *reading, struct jd_decoders *decoders,
                               struct jitdis_error *error, struct jitdis_method **method)
{
    if (add_source_text(reading, *method) && add_history(reading->options, decoders, *method))
        return JITDIS_OK;
    jitdis_method_destroy(*method);
    *method = NULL;
    return jd_no_memory(error);
}
