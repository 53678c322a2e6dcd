#include "api/annotate.h"

#include <sys/stat.h>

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

enum jitdis_status jd_annotate(const struct jd_reading *reading, struct jitdis_error *error,
                               struct jitdis_method **method)
{
    if (add_source_text(reading, *method))
        return JITDIS_OK;
    jitdis_method_destroy(*method);
    *method = NULL;
    return jd_no_memory(error);
}
