#include "profile.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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

static bool add_samples(struct jitdis_profile **profile, const char *path,
                        const struct cli_arguments *arguments)
{
    struct jitdis_error error;
    cli_progress_step("reading samples");
    enum jitdis_status status = *profile ? JITDIS_OK : jitdis_profile_create(&error, profile);
    if (status == JITDIS_OK && strcmp(path, "-") != 0 && is_perf_data(path))
        return perf_add_samples(*profile, path, arguments);
    if (status == JITDIS_OK)
        status = jitdis_profile_add_samples(*profile, path, NULL, &arguments->open, &error);
    return succeeded(status, &error);
}

/* False if `folder` is no recording, or one without samples. */
static bool find_samples(const char *folder, char path[PATH_MAX])
{
    static const char *const names[] = {"samples.txt.zst", "samples.txt"};
    snprintf(path, PATH_MAX, "%s/record.json", folder);
    bool is_recording = access(path, F_OK) == 0;
    for (size_t i = 0; is_recording && i < CLI_COUNT(names); i++) {
        snprintf(path, PATH_MAX, "%s/%s", folder, names[i]);
        if (access(path, F_OK) == 0)
            return true;
    }
    return false;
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

static bool read_profile(const struct cli_arguments *arguments, struct jitdis_profile **profile)
{
    const char *path = arguments->profile_path;
    char found[PATH_MAX];
    for (size_t i = 0; i < arguments->operand_count; i++) {
        const char *input = arguments->operands[i];
        if (path && descriptor_of(path) == STDIN_FILENO && descriptor_of(input) == STDIN_FILENO) {
            cli_complain("standard input cannot be both the code and the profile; name a file");
            return false;
        }
        if (!path && find_samples(input, found) && !add_samples(profile, found, arguments))
            return false;
    }
    if (path && !add_samples(profile, find_samples(path, found) ? found : path, arguments))
        return false;
    if (!*profile)
        return true;

    cli_progress_step("matching samples with code");
    for (size_t i = 0; i < arguments->operand_count; i++)
        if (!add_code(*profile, arguments->operands[i], &arguments->open))
            return false;
    struct jitdis_error error;
    return succeeded(jitdis_profile_finish(*profile, &arguments->open, &error), &error);
}

bool cli_read_profile(const struct cli_arguments *arguments, struct jitdis_profile **out)
{
    *out = NULL;
    if (read_profile(arguments, out))
        return true;
    cli_progress_stop();
    jitdis_profile_destroy(*out);
    *out = NULL;
    return false;
}
