#include "recorded.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    PATIENCE_SECONDS = 30, /* with a recorder that has been stopped */
};

static atomic_bool is_silent;

/* Copied at the start, since a program may clear its environment or write its title over it. */
static char folder_path[PATH_MAX], abstract_name[64];

__attribute__((constructor(101))) static void remember_recorder(void)
{
    const char *folder = getenv(JD_FOLDER_VARIABLE), *name = getenv(JD_SOCKET_VARIABLE);
    (void)snprintf(folder_path, sizeof folder_path, "%s", folder ? folder : "");
    (void)snprintf(abstract_name, sizeof abstract_name, "%s", name ? name : "");
}

void recorder_fall_silent(void)
{
    is_silent = true;
}

static bool connect_to(int fd, const struct sockaddr_un *address)
{
    return TEMP_FAILURE_RETRY(connect(fd, (const struct sockaddr *)address, sizeof *address)) == 0;
}

/* The folder's own path may be too long for an address. */
static bool connect_in_folder(int fd)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    int folder = openat(AT_FDCWD, folder_path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return false;
    (void)snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/" JD_FOLDER_SOCKET,
                   folder);
    bool is_connected = connect_to(fd, &address);
    close(folder);
    return is_connected;
}

/* Anyone may take the name once the recorder has ended, so the listener must be its user's. */
static bool connect_by_name(int fd)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    memcpy(address.sun_path + 1, abstract_name, strlen(abstract_name));
    struct ucred peer;
    return connect_to(fd, &address) &&
           getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) == 0 &&
           peer.uid == strtoul(abstract_name, NULL, 10);
}

/* Returns the size of the reply. */
static size_t exchange(struct jd_request request, const char *text, struct msghdr *reply, int flags)
{
    if (is_silent || !*folder_path)
        return 0;
    int error_number = errno, cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    ssize_t size = 0;
    if (fd >= 0) {
        const struct timeval patience = {PATIENCE_SECONDS};
        setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
        setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
        struct iovec parts[] = {{&request, sizeof request}, {(char *)text, strlen(text) + 1}};
        if ((connect_in_folder(fd) || connect_by_name(fd)) &&
            TEMP_FAILURE_RETRY(
                sendmsg(fd, &(struct msghdr){.msg_iov = parts, .msg_iovlen = 2}, MSG_NOSIGNAL)) > 0)
            size = TEMP_FAILURE_RETRY(recvmsg(fd, reply, flags));
        if (size < 0 && errno == EAGAIN)
            is_silent = true;
        close(fd);
    }
    pthread_setcancelstate(cancel_state, NULL);
    errno = error_number;
    return size > 0 ? (size_t)size : 0;
}

void recorder_tell(enum jd_request_kind kind, uint64_t address, uint64_t size, const char *text)
{
    struct msghdr reply = {.msg_iov = &(struct iovec){&(char){0}, 1}, .msg_iovlen = 1};
    exchange((struct jd_request){kind, address, size}, text, &reply, 0);
}

int recorder_create_file(const char *name, int flags)
{
    int fd = -1;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof fd)] = {0};
    struct msghdr reply = {.msg_iov = &(struct iovec){&(char){0}, 1},
                           .msg_iovlen = 1,
                           .msg_control = control,
                           .msg_controllen = sizeof control};
    bool has_reply = exchange((struct jd_request){JD_REQUEST_CREATE, .size = (unsigned)flags}, name,
                              &reply, flags & O_CLOEXEC ? MSG_CMSG_CLOEXEC : 0);
    const struct cmsghdr *header = has_reply ? CMSG_FIRSTHDR(&reply) : NULL;
    if (header && header->cmsg_type == SCM_RIGHTS)
        memcpy(&fd, CMSG_DATA(header), sizeof fd);
    return fd;
}

bool recorder_ask_setting(const char *variable, struct jd_setting_reply *reply)
{
    struct msghdr message = {.msg_iov = &(struct iovec){reply, sizeof *reply}, .msg_iovlen = 1};
    return exchange((struct jd_request){JD_REQUEST_SETTING}, variable, &message, 0) ==
           sizeof *reply;
}

bool recording_is_over(const char *folder)
{
    char marker[PATH_MAX];
    return snprintf(marker, sizeof marker, "%s/" JD_RECORDING_MARKER, folder) < PATH_MAX &&
           access(marker, F_OK) != 0 && errno == ENOENT;
}
