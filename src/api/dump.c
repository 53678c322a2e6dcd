/* The conveniences of jitdis/sinks.h that are no sinks. */
#include "base/os/temporary.h"
#include "jitdis/sinks.h"

FILE *jitdis_temporary_file(void)
{
    return jd_open_temporary();
}

enum jitdis_status jitdis_dump(struct jitdis_builder *builder, FILE *file)
{
    struct jitdis_method *method;
    struct jitdis_printer *printer = NULL;
    struct jitdis_error error;
    enum jitdis_status status = jitdis_builder_finish(builder, &error, &method);
    if (status == JITDIS_OK)
        status = jitdis_printer_create(NULL, jitdis_file_sink(file), &error, &printer);
    if (status == JITDIS_OK)
        status = jitdis_print(printer, method, &error);
    if (status != JITDIS_OK)
        fprintf(file, "no listing: %s\n", error.message);
    jitdis_printer_destroy(printer);
    jitdis_method_destroy(method);
    return status;
}
