#include "capture/live/attach_jvm.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/clock.h"
#include "capture/live/accounts.h"
#include "capture/memory.h"
#include "capture/recording_format.h"
#include "capture/request_format.h"

#define LISTENER_PATIENCE (5 * JD_SECOND)
#define LISTENER_PAUSE_MICROSECONDS 2000
#define REPLY_PATIENCE_SECONDS 120
/* A JVM that is still starting may not be able to take the signal yet, and the child of its
 * fork, which uses next to no time, never is. */
#define YOUNGEST_JVM (200 * JD_MILLISECOND)

#define AGENT_NAME "libjitdis-jvmti.so"

struct attachment {
    const struct jd_watched *watched;
    struct jd_process_status status;
    int temporary; /* the JVM's /tmp */
    int agent;     /* our own file */
    int place;     /* a folder of ours in that /tmp, with a copy of the agent and then its dump */
    struct jd_path place_name;
    int dump;
    char reply[512];
};

static const struct jd_mapping *find_mapping(const struct jd_watched *watched, const char *part)
{
    size_t count;
    const struct jd_mapping *mappings = jd_process_mappings(watched->process, &count);
    for (size_t i = 0; i < count; i++)
        if (strstr(mappings[i].path, part))
            return &mappings[i];
    return NULL;
}

/* Such a JVM would answer the signal by printing its threads. The first of the digits that follow
 * this name among its counters says whether it can be attached to. */
static bool has_attaching_turned_off(const struct jd_watched *watched)
{
    static const char counter[] = "sun.rt.jvmCapabilities", option[] = "+DisableAttachMechanism";
    struct jd_arena arena = {0};
    const struct jd_mapping *counters = find_mapping(watched, "/hsperfdata_");
    size_t size = counters ? counters->end - counters->start : 0;
    char *bytes = jd_arena_zeroed(&arena, size + sizeof counter + 8, 1);
    size = bytes && counters ? jd_process_read(watched->process, counters->start, bytes, size) : 0;
    const char *name = size ? memmem(bytes, size, counter, sizeof counter) : NULL;
    bool is_off = name && name[sizeof counter] == '0';
    for (int i = 0; i < 2; i++) {
        struct jd_word_list words =
            jd_read_process_words(watched->pid, i ? "environ" : "cmdline", &arena);
        is_off |=
            words.at && memmem(words.at, (size_t)(words.end - words.at), option, strlen(option));
    }
    jd_arena_deinit(&arena);
    return is_off;
}

static int connect_to_listener(const struct attachment *self)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    struct jd_path name = jd_format_path(".java_pid%u", self->status.inner_pid);
    (void)snprintf(address.sun_path, sizeof address.sun_path, "%.100s",
                   jd_path_through(self->temporary, name.text).text);
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct ucred peer;
    if (fd >= 0 &&
        (connect(fd, (const struct sockaddr *)&address, sizeof address) != 0 ||
         getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) != 0 ||
         (uint32_t)peer.pid != self->watched->pid)) {
        close(fd);
        return -1;
    }
    return fd;
}

/* A JVM starts to listen when it gets SIGQUIT and finds this file. */
static int wake_listener(const struct attachment *self)
{
    struct jd_path name = jd_format_path(".attach_pid%u", self->status.inner_pid);
    int sign = openat(self->temporary, name.text,
                      O_WRONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (sign < 0)
        return -1;
    close(sign);
    int fd = -1;
    uint64_t deadline = jd_monotonic_time() + LISTENER_PATIENCE;
    if (kill((pid_t)self->watched->pid, SIGQUIT) == 0)
        while ((fd = connect_to_listener(self)) < 0 && jd_monotonic_time() < deadline &&
               jd_cpu_time_of(self->watched->pid))
            usleep(LISTENER_PAUSE_MICROSECONDS);
    unlinkat(self->temporary, name.text, 0);
    return fd;
}

/* The JVM may not see our files, or be allowed to read them. The name depends only on the JVM and
 * on the agent's file, so that a JVM which is recorded again finds the library loaded.
 * Returns 0 or an error's number. */
static int place_agent(struct attachment *self)
{
    struct stat agent, folder;
    if (fstat(self->agent, &agent) != 0)
        return errno;
    self->place_name =
        jd_format_path(".jitdis-%u-%" PRIx64, self->status.inner_pid, (uint64_t)agent.st_mtime);
    mkdirat(self->temporary, self->place_name.text, S_IRWXU);
    self->place = openat(self->temporary, self->place_name.text,
                         O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (self->place < 0 || fstat(self->place, &folder) != 0)
        return errno;
    if (folder.st_uid != geteuid() || folder.st_mode & (S_IWGRP | S_IWOTH))
        return EPERM;
    if (flock(self->place, LOCK_EX | LOCK_NB) != 0)
        return errno;
    unlinkat(self->place, AGENT_NAME, 0);
    int copy = openat(self->place, AGENT_NAME, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRWXU);
    if (copy < 0)
        return errno;
    ssize_t sent = sendfile(copy, self->agent, NULL, (size_t)agent.st_size);
    int error = sent < 0 ? errno : sent < agent.st_size ? ENOSPC : 0;
    return close(copy) != 0 ? errno : error;
}

/* A request is the protocol's version, a command and three arguments, each ending in a NUL. */
static void ask_to_load(struct attachment *self, int connection)
{
    char request[512];
    int size =
        snprintf(request, sizeof request,
                 "1%cload%c/tmp/%.100s/" AGENT_NAME "%ctrue%c" JD_ATTACH_OPTION "/tmp/%.100s", 0, 0,
                 self->place_name.text, 0, 0, self->place_name.text);
    setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){REPLY_PATIENCE_SECONDS},
               sizeof(struct timeval));
    if (send(connection, request, (size_t)size + 1, MSG_NOSIGNAL) > 0)
        (void)!recv(connection, self->reply, sizeof self->reply - 1, MSG_WAITALL);
    for (char *newline; (newline = strchr(self->reply, '\n'));)
        *newline = ' ';
}

/* Returns why it failed, or NULL. */
static const char *load_agent(struct attachment *self)
{
    int connection = connect_to_listener(self);
    /* The signal would end a JVM that runs with -Xrs. */
    if (connection < 0 && (!(self->status.caught_signals >> (SIGQUIT - 1) & 1) ||
                           has_attaching_turned_off(self->watched)))
        return "it has attaching turned off";
    if (connection < 0)
        connection = wake_listener(self);
    if (connection < 0)
        return "it does not answer, or its /tmp cannot be written";
    int error = place_agent(self);
    const char *fault = !error                 ? NULL
                        : error == EWOULDBLOCK ? "it is being recorded already"
                                               : strerror(error);
    if (!error) {
        ask_to_load(self, connection);
        struct jd_path dump = jd_format_path(JD_RECORDING_DUMP, (int)self->status.inner_pid);
        self->dump = openat(self->place, dump.text, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
        unlinkat(self->place, dump.text, 0);
        unlinkat(self->place, AGENT_NAME, 0);
        fault = self->dump >= 0 ? NULL : *self->reply ? self->reply : "it does not answer";
    }
    if (self->place >= 0 && error != EWOULDBLOCK)
        unlinkat(self->temporary, self->place_name.text, AT_REMOVEDIR);
    close(connection);
    return fault;
}

/* A JVM answers only its own user. Acting as that user also keeps it from leading us, by a link in
 * its /tmp, to a file that it could not write itself. */
static const char *load_agent_as_its_user(struct attachment *self)
{
    uint32_t user = geteuid(), group = getegid();
    bool is_other = user != self->status.user || group != self->status.group;
    const char *fault = !is_other || jd_act_as(self->status.user, self->status.group)
                            ? load_agent(self)
                            : "only its own user and group, or root, may attach to it";
    if (is_other)
        jd_act_as(user, group);
    return fault;
}

void jd_attach_to_jvm(struct jitdis_capture *capture, struct jd_watched *watched)
{
    struct attachment self = {watched, .place = -1, .dump = -1};
    if (!find_mapping(watched, "/libjvm.so") ||
        !jd_read_process_status(watched->pid, &self.status) ||
        !jd_process_find_symbol(watched->process, "libjvm.so", "gHotSpotVMStructs"))
        return;
    watched->was_offered_agent = true;
    self.agent = capture->options.agent ? open(capture->options.agent, O_RDONLY | O_CLOEXEC) : -1;
    self.temporary =
        open(jd_path_in_process(watched->pid, "/tmp").text, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    const char *fault = self.agent < 0       ? "this jitdis has no agent"
                        : self.temporary < 0 ? "it has no /tmp"
                                             : load_agent_as_its_user(&self);
    if (fault && jd_cpu_time_of(watched->pid))
        jd_capture_warn(capture, "the JVM %u did not load the agent, so its code has no names: %s",
                        watched->pid, fault);
    if (!fault) {
        jd_adopt_dump(capture, watched, self.dump);
        if (JD_PUSH(&capture->arena, capture->leases, self.place))
            self.place = -1;
    }
    const int descriptors[] = {self.agent, self.temporary, self.place};
    for (size_t i = 0; i < JD_COUNT(descriptors); i++)
        if (descriptors[i] >= 0)
            close(descriptors[i]);
}

void jd_attach_to_jvm_without_agent(struct jitdis_capture *capture, struct jd_watched *watched)
{
    if (watched->was_offered_agent || watched->accounts.count || !watched->pages.all.count)
        return;
    uint64_t first_code = watched->pages.all.at[0].versions.at[0].first_seen;
    if (jd_monotonic_time() - first_code < YOUNGEST_JVM || watched->cpu_time < YOUNGEST_JVM / 2)
        return;
    jd_attach_to_jvm(capture, watched);
    watched->was_offered_agent = true;
}

void jd_dismiss_agents(struct jitdis_capture *capture)
{
    for (size_t i = 0; i < capture->leases.count; i++)
        close(capture->leases.at[i]);
    capture->leases.count = 0;
}
