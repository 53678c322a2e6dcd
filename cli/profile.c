#include "profile.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "files.h"
#include "inputs.h"
#include "output.h"
#include "perf.h"
#include "progress.h"

static bool succeeded(enum jitdis_status status, const struct jitdis_error *error)
{
    if (status != JITDIS_OK)
        cli_complain("%s", error->message);
    return status == JITDIS_OK;
}

/* Puts a file with the same bytes in the place of the pipe `fd`. */
static bool replace_by_copy(const char *path, int fd)
{
    struct cli_output copy = {.fd = cli_open_temporary()};
    if (copy.fd < 0)
        return false;
    char buffer[64 << 10];
    ssize_t size;
    while ((size = TEMP_FAILURE_RETRY(read(fd, buffer, sizeof buffer))) > 0 &&
           cli_output_write(&copy, buffer, (size_t)size))
        continue;
    bool is_copied = size == 0 && dup2(copy.fd, fd) >= 0 && lseek(fd, 0, SEEK_SET) == 0;
    if (!is_copied)
        cli_complain("%s: cannot copy it to a temporary file: %s", path, strerror(errno));
    close(copy.fd);
    return is_copied;
}

/* The descriptor behind "-", or behind the name that a shell gives to <(command); else -1. */
static int descriptor_of(const char *path)
{
    if (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdin") == 0)
        return STDIN_FILENO;
    bool is_descriptor =
        strncmp(path, "/dev/fd/", 8) == 0 || strncmp(path, "/proc/self/fd/", 14) == 0;
    return is_descriptor ? (int)strtol(basename(path), NULL, 10) : -1;
}

static bool add_given_samples(struct jitdis_profile *profile, const struct cli_arguments *arguments)
{
    const char *path = arguments->profile_path;
    for (size_t i = 0; i < arguments->operand_count; i++)
        if (descriptor_of(path) == STDIN_FILENO &&
            descriptor_of(arguments->operands[i]) == STDIN_FILENO) {
            cli_complain("standard input cannot be both the code and the profile; name a file");
            return false;
        }
    cli_progress_step("reading samples");
    if (strcmp(path, "-") != 0 && is_perf_data(path))
        return perf_add_samples(profile, path, arguments);
    struct jitdis_error error;
    return succeeded(jitdis_profile_add_samples(profile, path, NULL, &arguments->open, &error),
                     &error);
}

static bool add_recorded_samples(struct jitdis_profile *profile,
                                 const struct cli_arguments *arguments, bool *has_any)
{
    for (size_t i = 0; i < arguments->operand_count; i++) {
        const char *path = arguments->operands[i];
        if (!path_is_folder(path))
            continue;
        cli_progress_step("reading samples");
        struct jitdis_error error;
        enum jitdis_status status =
            jitdis_profile_add_samples(profile, path, NULL, &arguments->open, &error);
        if (status != JITDIS_NO_CODE && !succeeded(status, &error))
            return false;
        *has_any |= status == JITDIS_OK;
    }
    return true;
}

static bool add_code(struct jitdis_profile *profile, const char *path,
                     const struct jitdis_open_options *options)
{
    struct stat status;
    int fd = descriptor_of(path);
    if (fd < 0 && stat(path, &status) == 0 && S_ISFIFO(status.st_mode)) {
        cli_complain("%s: with a profile, code is read twice; give this pipe on standard input",
                     path);
        return false;
    }
    if (fd >= 0 && lseek(fd, 0, SEEK_CUR) < 0 && !replace_by_copy(path, fd))
        return false;
    off_t start = fd < 0 ? 0 : lseek(fd, 0, SEEK_CUR);
    struct jitdis_error error;
    bool is_added = succeeded(jitdis_profile_add_code(profile, path, options, &error), &error);
    if (fd >= 0)
        lseek(fd, start, SEEK_SET);
    return is_added;
}

static bool match_with_code(struct jitdis_profile *profile, const struct cli_arguments *arguments)
{
    cli_progress_step("matching samples with code");
    for (size_t i = 0; i < arguments->operand_count; i++)
        if (!add_code(profile, arguments->operands[i], &arguments->open))
            return false;
    struct jitdis_error error;
    return succeeded(jitdis_profile_finish(profile, &arguments->open, &error), &error);
}

bool cli_read_profile(const struct cli_arguments *arguments, struct jitdis_profile **out)
{
    struct jitdis_error error;
    bool has_samples = arguments->profile_path;
    bool is_read = succeeded(jitdis_profile_create(&error, out), &error) &&
                   (has_samples ? add_given_samples(*out, arguments)
                                : add_recorded_samples(*out, arguments, &has_samples)) &&
                   (!has_samples || match_with_code(*out, arguments));
    if (is_read && has_samples)
        return true;
    cli_progress_stop();
    const struct jitdis_open_options *open = &arguments->open;
    if (is_read && (open->from || open->to || open->thread_count || open->process_count)) {
        cli_complain("--from, --to, --thread and --process choose among samples, and %s has none",
                     arguments->operands[0]);
        is_read = false;
    }
    jitdis_profile_destroy(*out);
    *out = NULL;
    return is_read;
}
