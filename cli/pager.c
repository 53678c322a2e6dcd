#include "pager.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os.h"
#include "progress.h"

/* Global, for the signal handler. */
static pid_t pager;
static int pipe_fd = -1, saved_stderr = -1;

static const char *pager_command(void)
{
    const char *command = getenv("JITDIS_PAGER");
    command = command ? command : getenv("PAGER");
    command = command ? command : "less";
    return *command && strcmp(command, "cat") != 0 ? command : NULL;
}

/* A plain name is started without a shell, so that a missing program shows before any output is
 * lost to it. */
static bool spawn_pager(const char *command, int input)
{
    char *plain[] = {(char *)command, NULL},
         *by_shell[] = {(char *)"sh", (char *)"-c", (char *)command, NULL};
    char **words = strpbrk(command, "|&;<>()$`\\\"' \t\n*?[#~=%") ? by_shell : plain;
    posix_spawn_file_actions_t actions;
    if (posix_spawn_file_actions_init(&actions) != 0)
        return false;
    bool has_started = posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO) == 0 &&
                       posix_spawnp(&pager, words[0], &actions, NULL, words, environ) == 0;
    posix_spawn_file_actions_destroy(&actions);
    return has_started;
}

/* The shell must not get the terminal back while the pager still has it. */
static void wait_and_die(int signal_number)
{
    close(pipe_fd);
    cli_pager_wait();
    raise(signal_number);
}

int cli_pager_start(void)
{
    if (!cli_takes_escapes(STDOUT_FILENO))
        return STDOUT_FILENO;
    /* Leave at once if all fits, keep colours, and do not clear the screen. */
    setenv("LESS", "FRX", false);
    setenv("LV", "-c", false);
    const char *command = pager_command();
    int ends[2];
    if (!command || !cli_open_pipe(ends))
        return STDOUT_FILENO;
    bool has_started = spawn_pager(command, ends[0]);
    close(ends[0]);
    if (!has_started) {
        pager = 0;
        close(ends[1]);
        return STDOUT_FILENO;
    }
    pipe_fd = ends[1];
    if (isatty(STDERR_FILENO) && (saved_stderr = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0)) >= 0)
        dup2(pipe_fd, STDERR_FILENO);
    struct sigaction old, action = {.sa_handler = wait_and_die, .sa_flags = (int)SA_RESETHAND};
    if (sigaction(SIGINT, NULL, &old) == 0 && old.sa_handler == SIG_DFL)
        sigaction(SIGINT, &action, NULL);
    return pipe_fd;
}

void cli_pager_wait(void)
{
    if (!pager)
        return;
    pipe_fd = -1;
    if (saved_stderr >= 0) {
        dup2(saved_stderr, STDERR_FILENO);
        close(saved_stderr);
        saved_stderr = -1;
    }
    TEMP_FAILURE_RETRY(waitpid(pager, NULL, 0));
    pager = 0;
}
