#include "history.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "files.h"
#include "inputs.h"
#include "output.h"
#include "profile.h"
#include "progress.h"

static bool create(const struct cli_arguments *arguments, const struct jitdis_open_options *options,
                   struct jitdis_history **history)
{
    struct jitdis_error error;
    cli_progress_step("reading the history");
    enum jitdis_status status =
        jitdis_history_create((const char *const *)arguments->operands, arguments->operand_count,
                              options, &error, history);
    cli_progress_stop();
    if (status != JITDIS_OK)
        cli_complain("%s", error.message);
    for (size_t i = 0; *history && i < (*history)->warning_count; i++)
        arguments->open.warn(arguments->open.user, (*history)->warnings[i]);
    return status == JITDIS_OK;
}

static bool can_be_read_again(const char *path)
{
    struct stat status;
    return strcmp(path, "-") != 0 &&
           (stat(path, &status) != 0 || S_ISREG(status.st_mode) || S_ISDIR(status.st_mode));
}

bool cli_read_compiler_logs(struct cli_arguments *arguments)
{
    bool has_log = false;
    for (size_t i = 0; i < arguments->operand_count; i++) {
        const char *path = arguments->operands[i];
        if (!can_be_read_again(path))
            return true;
        has_log = has_log || jitdis_has_compiler_log(path, arguments->operand_count > 1 &&
                                                               !path_is_folder(path));
    }
    struct jitdis_open_options options = arguments->open;
    options.skip_notes = true;
    options.warn = NULL; /* reading the code again will tell of its faults */
    struct jitdis_history *history = NULL;
    if (!has_log || !create(arguments, &options, &history))
        return !has_log;
    arguments->open.history = history;
    size_t kept = 0;
    for (size_t i = 0; i < arguments->operand_count; i++)
        if (!history->is_only_log[i])
            arguments->operands[kept++] = arguments->operands[i];
    /* With no code at all, reading the logs as code says so. */
    arguments->operand_count = kept ? kept : arguments->operand_count;
    arguments->operands[arguments->operand_count] = NULL;
    return true;
}

/* A history reads its inputs more than once. The copy lasts until the process ends. */
static bool replace_by_copy(char **operand)
{
    static char names[8][32];
    static size_t count;
    bool is_standard_input = strcmp(*operand, "-") == 0;
    int from = is_standard_input ? STDIN_FILENO : open(*operand, O_RDONLY | O_CLOEXEC);
    int fd = from >= 0 && count < CLI_COUNT(names) ? cli_open_temporary() : -1;
    bool is_copied = fd >= 0;
    char buffer[1 << 16];
    for (ssize_t size; is_copied && (size = read(from, buffer, sizeof buffer)) != 0;)
        is_copied = size > 0 && write(fd, buffer, (size_t)size) == size;
    if (from >= 0 && !is_standard_input)
        close(from);
    if (!is_copied) {
        cli_complain("%s: cannot make a copy of this input; give it as a file", *operand);
        return false;
    }
    snprintf(names[count], sizeof *names, "/dev/fd/%d", fd);
    *operand = names[count++];
    return true;
}

static int print(const struct cli_arguments *arguments, const struct jitdis_history *history,
                 struct cli_output *output)
{
    struct jitdis_error error;
    if (history->method_count &&
        jitdis_history_print(history, &arguments->print,
                             (struct jitdis_sink){cli_output_write, output}, &error) != JITDIS_OK &&
        !output->error_number) { /* a failed write is reported on closing */
        cli_complain("%s", error.message);
        return CLI_TROUBLE;
    }
    if (history->unread_count || history->method_count)
        return history->unread_count ? CLI_TROUBLE : CLI_SUCCESS;
    if (arguments->open.pattern_count)
        cli_complain("no compiled method matches \"%s\"; \"jitdis list\" shows the names",
                     arguments->open.patterns[0]);
    else
        cli_complain("the input holds no compilation of a method");
    return CLI_NOTHING_FOUND;
}

int cli_print_history(struct cli_arguments *arguments)
{
    struct cli_output output;
    if (!cli_output_open(&output, arguments->output_path, arguments))
        return CLI_TROUBLE;
    bool is_read = true;
    for (size_t i = 0; is_read && i < arguments->operand_count; i++)
        is_read =
            can_be_read_again(arguments->operands[i]) || replace_by_copy(&arguments->operands[i]);
    struct jitdis_profile *profile = NULL;
    struct jitdis_history *history = NULL;
    struct jitdis_open_options options = arguments->open;
    is_read = is_read && cli_read_profile(arguments, &profile);
    options.profile = profile;
    int status = is_read && create(arguments, &options, &history)
                     ? print(arguments, history, &output)
                     : CLI_TROUBLE;
    jitdis_history_destroy(history);
    jitdis_profile_destroy(profile);
    return cli_output_close(&output, status == CLI_SUCCESS, status);
}
