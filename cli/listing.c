#include "listing.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "inputs.h"
#include "parallel.h"
#include "profile.h"
#include "progress.h"

/* A batch is large enough that handing it over costs nothing, and its text fits the CPU's cache. */
enum {
    BATCH_CODE_SIZE = 32 << 10,
    BATCH_METHODS = 256,
};

struct shared {
    const struct cli_arguments *arguments;
    struct cli_inputs inputs;
    bool is_watched; /* the output may be on the screen, where progress would get in its way */
};

struct worker {
    struct jitdis_printer *printer;
    struct jitdis_method *batch[BATCH_METHODS];
    size_t count;
    bool is_first; /* this batch starts the output */
};

static void *start_worker(void *user, struct jitdis_sink sink)
{
    const struct shared *shared = user;
    struct worker *worker = calloc(1, sizeof *worker);
    struct jitdis_error error;
    if (worker && jitdis_printer_create(&shared->arguments->print, sink, &error,
                                        &worker->printer) == JITDIS_OK)
        return worker;
    cli_complain("%s", worker ? error.message : "out of memory");
    free(worker);
    return NULL;
}

static bool take_batch(void *user, void *state, bool *is_last)
{
    struct shared *shared = user;
    struct worker *worker = state;
    size_t size = 0;
    worker->is_first = shared->inputs.method_count == 0;
    for (worker->count = 0; worker->count < BATCH_METHODS && size < BATCH_CODE_SIZE;) {
        struct jitdis_method *method = cli_next_method(&shared->inputs);
        *is_last = !method;
        if (!method)
            break;
        worker->batch[worker->count++] = method;
        size += jitdis_method_size(method);
    }
    if (worker->is_first && shared->is_watched)
        cli_progress_stop();
    return worker->count > 0;
}

static bool print_batch(void *state)
{
    struct worker *worker = state;
    struct jitdis_error error;
    enum jitdis_status status = worker->is_first
                                    ? jitdis_print_start(worker->printer, worker->batch[0], &error)
                                    : JITDIS_OK;
    for (size_t i = 0; i < worker->count; i++) {
        if (status == JITDIS_OK)
            status = jitdis_print(worker->printer, worker->batch[i], &error);
        jitdis_method_destroy(worker->batch[i]);
    }
    if (status != JITDIS_OK && status != JITDIS_IO_ERROR)
        cli_complain("%s", error.message);
    return status == JITDIS_OK;
}

static void finish_worker(void *state)
{
    struct worker *worker = state;
    jitdis_printer_destroy(worker->printer);
    free(worker);
}

static bool end_document(struct cli_output *output, const struct jitdis_print_options *options,
                         const struct cli_inputs *inputs)
{
    struct jitdis_printer *printer;
    struct jitdis_error error;
    enum jitdis_status status = jitdis_printer_create(
        options, (struct jitdis_sink){cli_output_write, output}, &error, &printer);
    if (status == JITDIS_OK)
        status = jitdis_print_totals(printer, inputs->method_count, inputs->code_size, &error);
    if (status == JITDIS_OK)
        status = jitdis_print_end(printer, &error);
    jitdis_printer_destroy(printer);
    /* A failed write is reported on closing. */
    if (status == JITDIS_OK || status == JITDIS_IO_ERROR)
        return true;
    cli_complain("%s", error.message);
    return false;
}

bool cli_is_watched(int fd)
{
    struct stat status;
    return isatty(fd) || fstat(fd, &status) != 0 || S_ISFIFO(status.st_mode);
}

int cli_print_methods(const struct cli_arguments *arguments)
{
    struct cli_output output;
    if (!cli_output_open(&output, arguments->output_path, arguments))
        return CLI_TROUBLE;
    struct jitdis_profile *profile;
    if (!cli_read_profile(arguments, &profile))
        return cli_output_close(&output, false, CLI_TROUBLE);
    struct jitdis_open_options options = arguments->open;
    options.profile = profile;
    if (strcmp(arguments->operands[0], "-") != 0 || !isatty(STDIN_FILENO)) { /* not while pasting */
        cli_output_page(&output);
        cli_progress_step("reading code");
    }

    struct shared shared = {
        arguments,
        {.options = &options, .paths = arguments->operands, .path_count = arguments->operand_count},
        cli_is_watched(output.fd)};
    struct cli_work work = {&shared, start_worker, NULL, take_batch, print_batch, finish_worker};
    bool finished = cli_run_parallel(&work, arguments->jobs, &output);
    cli_progress_stop();
    int status = cli_close_inputs(&shared.inputs);
    jitdis_profile_destroy(profile);
    if (!finished ||
        (shared.inputs.method_count && !end_document(&output, &arguments->print, &shared.inputs)))
        status = CLI_TROUBLE;
    return cli_output_close(&output, status == CLI_SUCCESS, status);
}
