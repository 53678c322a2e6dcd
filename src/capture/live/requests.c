#include "capture/live/requests.h"

#include <inttypes.h>
#include <poll.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/clock.h"
#include "capture/live/accounts.h"
#include "capture/live/settings.h"
#include "capture/live/watched.h"
#include "capture/recording_write.h"

enum {
    /* A process sends its request as soon as it has connected, unless it is stopped just then. */
    PATIENCE_SECONDS = 1,
};

static int listen_at(const char *name, bool is_abstract)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    (void)snprintf(address.sun_path + is_abstract, sizeof address.sun_path - 1, "%.100s", name);
    int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd >= 0 && (bind(fd, (const struct sockaddr *)&address, sizeof address) != 0 ||
                    listen(fd, SOMAXCONN) != 0)) {
        close(fd);
        return -1;
    }
    return fd;
}

void jd_open_sockets(struct jitdis_capture *capture)
{
    uint64_t number = jd_monotonic_time();
    (void)!getrandom(&number, sizeof number, GRND_NONBLOCK);
    capture->socket_name =
        jd_arena_printf(&capture->arena, "%u-jitdis-%" PRIx64, geteuid(), number);
    capture->sockets[0] = listen_at(
        jd_path_through(jd_recording_folder(capture->recording), JD_FOLDER_SOCKET).text, false);
    capture->sockets[1] = capture->socket_name ? listen_at(capture->socket_name, true) : -1;
}

void jd_close_sockets(struct jitdis_capture *capture)
{
    if (capture->sockets[0] >= 0)
        unlinkat(jd_recording_folder(capture->recording), JD_FOLDER_SOCKET, 0);
    for (size_t i = 0; i < JD_COUNT(capture->sockets); i++) {
        if (capture->sockets[i] >= 0)
            close(capture->sockets[i]);
        capture->sockets[i] = -1;
    }
}

static void send_descriptor(int connection, int fd)
{
    if (fd < 0)
        return;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof fd)] = {0};
    struct msghdr message = {.msg_iov = &(struct iovec){&(char){0}, 1},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    struct cmsghdr *header = CMSG_FIRSTHDR(&message);
    *header = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(sizeof fd), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(header), &fd, sizeof fd);
    sendmsg(connection, &message, MSG_NOSIGNAL | MSG_DONTWAIT);
    close(fd);
}

/* A runtime lets go of its dump when it shuts down, and still has its heap then. */
static bool frees_dump(const struct jd_watched *watched, uint64_t address)
{
    const struct jd_mapping *mapping =
        watched->accounts.count && watched->process && jd_process_refresh(watched->process)
            ? jd_process_mapping_at(watched->process, address)
            : NULL;
    return mapping && strncmp(basename(mapping->path), "jit-", strlen("jit-")) == 0;
}

static void answer(struct jitdis_capture *capture, struct jd_watched *watched, int connection,
                   const struct jd_request *request, const char *text)
{
    uint64_t end = request->address + JD_MIN(request->size, ~request->address);
    struct jd_setting_reply setting;
    switch (request->kind) {
    case JD_REQUEST_CREATE:
        send_descriptor(connection, jd_create_account(capture, watched, text, (int)request->size));
        break;
    case JD_REQUEST_FOLLOW:
        jd_follow_users_file(capture, watched, text);
        break;
    case JD_REQUEST_SETTING:
        if (jd_choose_setting(capture, watched, text, &setting))
            send(connection, &setting, sizeof setting, MSG_NOSIGNAL | MSG_DONTWAIT);
        break;
    case JD_REQUEST_BEFORE_WRITE:
        jd_watched_look(capture, watched, request->address, end, JD_BEFORE_WRITE);
        break;
    case JD_REQUEST_BEFORE_FREE:
        if (frees_dump(watched, request->address))
            jd_watched_look(capture, watched, 0, UINT64_MAX, JD_BEFORE_END);
        else
            jd_watched_look(capture, watched, request->address, end, JD_BEFORE_FREE);
        break;
    case JD_REQUEST_BEFORE_END:
        jd_watched_look(capture, watched, 0, UINT64_MAX, JD_BEFORE_END);
        break;
    case JD_REQUEST_LOSS:
        jd_capture_note_loss(capture, "process %u could not write its dump: %s", watched->pid,
                             text);
        break;
    default:
        break;
    }
}

static void serve(struct jitdis_capture *capture, int connection)
{
    struct ucred peer;
    if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) != 0 ||
        peer.pid <= 0)
        return;
    struct jd_watched *watched = jd_capture_find(capture, (uint32_t)peer.pid);
    if (!watched || !jd_watched_lives(watched))
        watched = jd_capture_watch_process(capture, (uint32_t)peer.pid);
    if (!watched)
        return;
    struct {
        struct jd_request request;
        char text[PATH_MAX + 1];
    } packet;
    setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){PATIENCE_SECONDS},
               sizeof(struct timeval));
    ssize_t size = recv(connection, &packet, sizeof packet.request + PATH_MAX, 0);
    if (size < (ssize_t)sizeof packet.request)
        return;
    packet.text[(size_t)size - sizeof packet.request] = '\0';
    answer(capture, watched, connection, &packet.request, packet.text);
}

void jd_answer_requests(struct jitdis_capture *capture, uint64_t deadline)
{
    struct pollfd sockets[] = {{capture->sockets[0], POLLIN}, {capture->sockets[1], POLLIN}};
    uint64_t now = jd_monotonic_time(), pause = deadline - JD_MIN(now, deadline);
    struct timespec timeout = {(time_t)(pause / JD_SECOND), (long)(pause % JD_SECOND)};
    if (ppoll(sockets, JD_COUNT(sockets), &timeout, NULL) <= 0)
        return;
    for (size_t i = 0; i < JD_COUNT(sockets); i++) {
        int connection = sockets[i].revents ? accept4(sockets[i].fd, NULL, NULL, SOCK_CLOEXEC) : -1;
        if (connection < 0)
            continue;
        serve(capture, connection);
        close(connection);
    }
}
