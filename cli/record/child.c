#include "record/child.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "record/runtimes.h"

/* A shell's. */
enum {
    NOT_EXECUTABLE = 126,
    NOT_FOUND = 127,
    SIGNALLED = 128,
};

static void hold_signals(struct record_child *child)
{
    static const int signals[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2, SIGCHLD};
    sigemptyset(&child->held);
    for (size_t i = 0; i < CLI_COUNT(signals); i++)
        sigaddset(&child->held, signals[i]);
    sigprocmask(SIG_BLOCK, &child->held, &child->original_mask);
}

bool record_child_prepare(struct record_child *child, char *const *command, size_t word_count,
                          const char *folder, bool takes_callers)
{
    struct record_libraries libraries;
    record_find_libraries(&libraries);
    *child = (struct record_child){0};
    hold_signals(child);
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0 ||
        (child->pid = fork()) < 0) {
        cli_complain("cannot start %s: %s", command[0], strerror(errno));
        return false;
    }
    close(ends[child->pid == 0 ? 0 : 1]);
    child->gate = ends[0];
    if (child->pid > 0)
        return true;

    char go;
    if (read(ends[1], &go, 1) == 1) {
        sigprocmask(SIG_SETMASK, &child->original_mask, NULL);
        if (takes_callers)
            record_keep_frame_pointers();
        record_execute(command, word_count, folder, &libraries);
    }
    int error_number = errno;
    send(ends[1], &error_number, sizeof error_number, MSG_NOSIGNAL);
    _exit(error_number == ENOENT ? NOT_FOUND : NOT_EXECUTABLE);
}

/* The terminal's signals reach the child by themselves; one from "kill" may be for us alone.
 * So is a hangup, if we lead the session. */
static bool should_forward(const siginfo_t *signal, pid_t child)
{
    if (signal->si_code == SI_KERNEL)
        return signal->si_signo == SIGHUP;
    return signal->si_signo != SIGCHLD && signal->si_pid != child;
}

bool record_child_run(struct record_child *child, const char *name)
{
    int error_number = 0, status = 0;
    send(child->gate, "", 1, MSG_NOSIGNAL);
    bool has_started = recv(child->gate, &error_number, sizeof error_number, MSG_WAITALL) <= 0;
    close(child->gate);
    if (!has_started)
        cli_complain("cannot start %s: %s", name, strerror(error_number));

    for (siginfo_t signal; waitpid(child->pid, &status, WNOHANG) == 0;)
        if (sigwaitinfo(&child->held, &signal) > 0 && should_forward(&signal, child->pid))
            kill(child->pid, signal.si_signo);
    child->fatal_signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    child->exit_status =
        child->fatal_signal ? SIGNALLED + child->fatal_signal : WEXITSTATUS(status);
    return has_started;
}

void record_child_release_signals(const struct record_child *child)
{
    while (sigtimedwait(&child->held, NULL, &(struct timespec){0}) > 0)
        continue;
    sigprocmask(SIG_SETMASK, &child->original_mask, NULL);
}
