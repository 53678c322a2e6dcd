#include "api/annotate.h"

#include <sys/stat.h>

#include "analyse/history/history.h"
#include "read/source/lookup.h"

static bool add_source_text(const struct jd_reading *reading, struct jitdis_method *method)
{
    const struct jitdis_open_options *options = reading->options;
    if (!options->source_roots || options->skip_notes || !method->notes.count)
        return true;
    struct stat status;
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
