#include "inputs.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#include "progress.h"

struct jitdis_method *cli_next_method(struct cli_inputs *inputs)
{
    struct jitdis_method *method = NULL;
    while (!method && (inputs->source || inputs->next_path < inputs->path_count)) {
        struct jitdis_error error;
        enum jitdis_status status;
        if (!inputs->source) {
            status = jitdis_source_open(inputs->paths[inputs->next_path++], inputs->options, &error,
                                        &inputs->source);
        } else if ((status = jitdis_source_next(inputs->source, &error, &method)) == JITDIS_OK &&
                   !method) {
            jitdis_source_close(inputs->source);
            inputs->source = NULL;
        }
        if (status != JITDIS_OK) {
            cli_complain("%s", error.message);
            inputs->has_complained = true;
            inputs->had_trouble |= status != JITDIS_NO_CODE;
        }
    }
    if (method) {
        cli_progress_count(++inputs->method_count);
        inputs->code_size += jitdis_method_size(method);
    }
    return method;
}

int cli_close_inputs(struct cli_inputs *inputs)
{
    jitdis_source_close(inputs->source);
    inputs->source = NULL;
    if (inputs->had_trouble)
        return CLI_TROUBLE;
    if (inputs->method_count)
        return CLI_SUCCESS;
    if (!inputs->has_complained && inputs->options->pattern_count)
        cli_complain("no method matches \"%s\"%s; \"jitdis list\" shows the names",
                     inputs->options->patterns[0],
                     inputs->options->pattern_count > 1 ? " or the other patterns" : "");
    return CLI_NOTHING_FOUND;
}

int cli_open_temporary(void)
{
    FILE *file = jitdis_temporary_file();
    int fd = file ? fcntl(fileno(file), F_DUPFD_CLOEXEC, 0) : -1;
    if (fd < 0)
        cli_complain("cannot make a temporary file: %s; set TMPDIR to another folder",
                     strerror(errno));
    if (file)
        fclose(file);
    return fd;
}
