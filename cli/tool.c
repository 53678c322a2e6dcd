#include "tool.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os.h"

#define NOT_STARTED "it cannot be started: %s"

static _Noreturn void become(const struct tool *tool, int input, int output)
{
    for (const struct variable *variable = tool->variables; variable->name; variable++)
        if (variable->value)
            setenv(variable->name, variable->value, 1);
        else
            unsetenv(variable->name);
    if (tool->is_sheltered)
        setpgid(0, 0);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    if (tool->is_piped)
        dup2(input, STDIN_FILENO);
    dup2(tool->is_piped ? output : tool->messages, STDOUT_FILENO);
    dup2(tool->messages, STDERR_FILENO);
    alarm(tool->seconds);
    execv(tool->arguments[0], (char *const *)tool->arguments);
    dprintf(tool->messages, NOT_STARTED, strerror(errno));
    _exit(CLI_TROUBLE);
}

static void close_if_open(int fd)
{
    if (fd >= 0)
        close(fd);
}

void tool_start(struct tool *tool)
{
    int input[2] = {-1, -1}, output[2] = {-1, -1};
    tool->messages = cli_open_scratch_file();
    bool is_ready = tool->messages >= 0;
    if (is_ready && tool->is_piped)
        is_ready = cli_open_pipe(input) && cli_open_pipe(output) &&
                   (tool->output = fdopen(output[0], "r"));
    tool->pid = is_ready ? fork() : -1;
    if (tool->pid == 0)
        become(tool, input[0], output[1]);
    tool->error_number = errno;
    tool->input = input[1];
    close_if_open(input[0]);
    close_if_open(output[1]);
    if (!tool->output)
        close_if_open(output[0]);
}

bool tool_finish(struct tool *tool, char *messages, size_t size)
{
    int status = -1;
    close_if_open(tool->input);
    if (tool->output)
        fclose(tool->output);
    tool->output = NULL;
    if (tool->pid < 0) {
        snprintf(messages, size, NOT_STARTED, strerror(tool->error_number));
    } else {
        /* If it ended early, it may have been reaped along with a recorded command's orphans. */
        TEMP_FAILURE_RETRY(waitpid(tool->pid, &status, 0));
        ssize_t used = pread(tool->messages, messages, size - 1, 0);
        while (used > 0 && messages[used - 1] == '\n')
            used--;
        messages[used > 0 ? used : 0] = '\0';
    }
    close_if_open(tool->messages);
    return status == 0;
}
