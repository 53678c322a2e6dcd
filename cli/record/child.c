#include "record/child.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* A shell's. */
enum {
    NOT_EXECUTABLE = 126,
    NOT_FOUND = 127,
    SIGNALLED = 128,
};

bool record_child_prepare(struct record_child *child, char *const *command,
                          const struct jitdis_capture *capture)
{
    *child = (struct record_child){0};
    record_hold_signals(&child->signals);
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
        sigprocmask(SIG_SETMASK, &child->signals.original_mask, NULL);
        jitdis_capture_execute(capture, command);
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

/* The command's orphans are our children too. */
static bool has_ended(pid_t child, int *status)
{
    pid_t ended;
    while ((ended = waitpid(-1, status, WNOHANG)) > 0 && ended != child)
        continue;
    return ended != 0;
}

bool record_child_run(struct record_child *child, const char *name, struct jitdis_capture *capture)
{
    int error_number = 0, status = 0;
    send(child->gate, "", 1, MSG_NOSIGNAL);
    bool has_started = recv(child->gate, &error_number, sizeof error_number, MSG_WAITALL) <= 0;
    close(child->gate);
    if (!has_started)
        cli_complain("cannot start %s: %s", name, strerror(error_number));

    while (!has_ended(child->pid, &status)) {
        for (siginfo_t signal; record_take_signal(&child->signals, &signal);)
            if (should_forward(&signal, child->pid))
                kill(child->pid, signal.si_signo);
        jitdis_capture_watch(capture, RECORD_STEP_MILLISECONDS);
    }
    child->fatal_signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    child->exit_status =
        child->fatal_signal ? SIGNALLED + child->fatal_signal : WEXITSTATUS(status);
    return has_started;
}
