#include "output.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "files.h"
#include "pager.h"
#include "perf.h"

/* Global, for the signal handler. */
static char temporary_path[PATH_MAX];

static void remove_temporary_and_die(int signal_number)
{
    unlink(temporary_path);
    raise(signal_number);
}

static void ignore_signal(int signal_number)
{
    (void)signal_number;
}

/* A handler, not SIG_IGN, which the programs that we start would inherit. */
static void handle_unless_ignored(int signal_number, void (*handler)(int), int flags)
{
    struct sigaction old, action = {.sa_handler = handler, .sa_flags = flags};
    if (sigaction(signal_number, NULL, &old) == 0 && old.sa_handler == SIG_DFL)
        sigaction(signal_number, &action, NULL);
}

void cli_survive_failed_writes(void)
{
    handle_unless_ignored(SIGPIPE, ignore_signal, SA_RESTART);
    handle_unless_ignored(SIGXFSZ, ignore_signal, SA_RESTART);
}

static bool is_named_as_input(const struct stat *file, const struct cli_arguments *arguments)
{
    for (size_t i = 0; i < arguments->input_count; i++)
        if (arguments->inputs[i].st_dev == file->st_dev &&
            arguments->inputs[i].st_ino == file->st_ino)
            return true;
    return false;
}

/* Whether the file would be read as part of its folder. Bare hex would not, and an old listing may
 * pass for that; it is told by its method, which is named after the file. */
static bool would_be_read_in_folder(const char *path)
{
    struct jitdis_source *source;
    struct jitdis_method *method = NULL;
    struct jitdis_open_options options = {sizeof options, .arch = JITDIS_ARCH_X86_64,
                                          .skip_notes = true};
    if (jitdis_source_open(path, &options, NULL, &source) == JITDIS_OK)
        jitdis_source_next(source, NULL, &method);
    bool has_code = method && strcmp(jitdis_method_name(method), basename(path)) != 0;
    jitdis_method_destroy(method);
    jitdis_source_close(source);
    return has_code;
}

/* Any file of a recording belongs to it, whether the folder is named or only one of its files. */
static bool is_of_a_recording_that_is_read(const char *path, const struct cli_arguments *arguments)
{
    struct path folder = path_parent(path);
    if (!jitdis_is_recorded_file(basename(path)) ||
        !path_is_taken(path_format("%s/record.json", folder.text).text))
        return false;
    bool is_read = false;
    DIR *entries = opendir(folder.text);
    struct stat status;
    for (const struct dirent *entry; entries && !is_read && (entry = readdir(entries));)
        is_read = strcmp(entry->d_name, "..") != 0 &&
                  stat(path_format("%s/%s", folder.text, entry->d_name).text, &status) == 0 &&
                  is_named_as_input(&status, arguments);
    if (entries)
        closedir(entries);
    return is_read;
}

static bool is_read_with_its_folder(const char *path, const struct cli_arguments *arguments)
{
    struct stat folder;
    return stat(path_format("%s/.", path_parent(path).text).text, &folder) == 0 &&
           (is_of_a_recording_that_is_read(path, arguments) ||
            (is_named_as_input(&folder, arguments) &&
             (jitdis_is_recorded_file(basename(path)) || is_perf_data(path) ||
              would_be_read_in_folder(path))));
}

static bool is_an_input(const char *path, const struct stat *file,
                        const struct cli_arguments *arguments)
{
    return is_named_as_input(file, arguments) ||
           is_read_with_its_folder(path_resolve(path).text, arguments) ||
           is_read_with_its_folder(path_format("%s%s", *path == '/' ? "" : "./", path).text,
                                   arguments);
}

static int open_temporary(struct cli_output *output, const char *path, const struct stat *existing)
{
    output->final_path = existing ? realpath(path, NULL) : strdup(path);
    if (!output->final_path || (existing && access(path, W_OK) != 0))
        return -1;
    /* Hidden, so that it is not taken for an input if it lies in a folder that is being read. */
    int folder_size = (int)(basename(output->final_path) - output->final_path);
    snprintf(temporary_path, sizeof temporary_path, "%.*s.jitdis-XXXXXX", folder_size,
             output->final_path);
    int fd = mkostemp(temporary_path, O_CLOEXEC);
    if (fd < 0)
        return -1;

    static const int fatal_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXCPU};
    for (size_t i = 0; i < CLI_COUNT(fatal_signals); i++)
        handle_unless_ignored(fatal_signals[i], remove_temporary_and_die, (int)SA_RESETHAND);
    mode_t mask = umask(0);
    umask(mask);
    fchmod(fd, existing ? existing->st_mode & ACCESSPERMS : DEFFILEMODE & ~mask);
    return fd;
}

bool cli_output_open(struct cli_output *output, const char *path,
                     const struct cli_arguments *arguments)
{
    *output = (struct cli_output){.fd = STDOUT_FILENO, .name = path ? path : "standard output"};
    cli_survive_failed_writes();
    if (!path || strcmp(path, "/dev/stdout") == 0) /* which may be open to append to a file */
        return true;

    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && S_ISREG(status.st_mode) && arguments && is_an_input(path, &status, arguments)) {
        cli_complain("%s is an input, and is not overwritten; name another file", path);
        return false;
    }
    output->fd = exists && !S_ISREG(status.st_mode)
                     ? open(path, O_WRONLY | O_CLOEXEC)
                     : open_temporary(output, path, exists ? &status : NULL);
    if (output->fd >= 0)
        return true;
    cli_complain("cannot write %s: %s", path, strerror(errno));
    free(output->final_path);
    return false;
}

bool cli_output_write(void *user, const char *bytes, size_t size)
{
    struct cli_output *output = user;
    while (size > 0 && !output->error_number) {
        ssize_t written = TEMP_FAILURE_RETRY(write(output->fd, bytes, size));
        if (written < 0) {
            output->error_number = errno;
            break;
        }
        bytes += written;
        size -= (size_t)written;
    }
    errno = output->error_number;
    return !output->error_number;
}

void cli_output_page(struct cli_output *output)
{
    if (output->fd == STDOUT_FILENO)
        output->fd = cli_pager_start();
}

void cli_output_keep_as_private_as(const struct cli_output *output, const char *input)
{
    struct stat original, copy;
    if (!output->final_path || fstat(output->fd, &copy) != 0 ||
        (strcmp(input, "-") == 0 ? fstat(STDIN_FILENO, &original) : stat(input, &original)) != 0 ||
        !S_ISREG(original.st_mode))
        return;
    /* The members of another group are just others to the original. */
    mode_t others = original.st_mode & S_IRWXO, group = original.st_mode & S_IRWXG;
    if (copy.st_gid != original.st_gid)
        group = (others &= group >> 3) << 3;
    fchmod(output->fd, copy.st_mode & (S_IRWXU | group | others));
}

int cli_output_close(struct cli_output *output, bool is_complete, int status)
{
    if (output->fd != STDOUT_FILENO && close(output->fd) != 0 && !output->error_number)
        output->error_number = errno;
    cli_pager_wait();
    if (output->final_path) {
        bool keeps = is_complete && !output->error_number;
        if (keeps && rename(temporary_path, output->final_path) != 0)
            output->error_number = errno;
        if (!keeps || output->error_number)
            unlink(temporary_path);
        free(output->final_path);
    }
    if (!output->error_number || output->error_number == EPIPE)
        return status;
    cli_complain("cannot write %s: %s", output->name, strerror(output->error_number));
    return CLI_TROUBLE;
}
