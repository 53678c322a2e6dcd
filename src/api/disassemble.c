/* A listing in one call, for callers in other languages. */
#include "base/error.h"
#include "jitdis/instruction.h"
#include "jitdis/sinks.h"

int64_t jitdis_disassemble(const char *arch, const void *bytes, size_t size, uint64_t address,
                           char *text, size_t capacity)
{
    struct jitdis_method_options options = {
        sizeof options, arch ? jitdis_arch_from_name(arch) : JITDIS_ARCH_UNKNOWN, address,
        .starts_at_zero = !address};
    struct jitdis_buffer buffer = {text, capacity};
    struct jitdis_method *method = NULL;
    struct jitdis_printer *printer = NULL;
    struct jitdis_error error;
    enum jitdis_status status =
        arch && !options.arch
            ? jd_fail(&error, JITDIS_BAD_ARGUMENT, "no instruction set is named '%s'", arch)
            : jitdis_builder_finish(jitdis_builder_create("code", bytes, size, &options), &error,
                                    &method);
    if (status == JITDIS_OK)
        status = jitdis_printer_create(NULL, jitdis_buffer_sink(&buffer), &error, &printer);
    if (status == JITDIS_OK)
        status = jitdis_print(printer, method, &error);
    jitdis_printer_destroy(printer);
    jitdis_method_destroy(method);
    if (status == JITDIS_OK)
        return (int64_t)buffer.needed - 1;
    snprintf(text, capacity, "%s", error.message);
    return -(int64_t)status;
}
