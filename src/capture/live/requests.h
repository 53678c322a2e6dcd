/* Answering the processes of the command; capture/request_format.h describes what they ask. */
#ifndef JD_CAPTURE_LIVE_REQUESTS_H
#define JD_CAPTURE_LIVE_REQUESTS_H

#include "capture/live/capture.h"

/* Without a socket, processes go unanswered and are only looked at in passing. */
void jd_open_sockets(struct jitdis_capture *capture);
void jd_close_sockets(struct jitdis_capture *capture);

/* Waits until there is a request, but no longer than until `deadline`, and answers it. */
void jd_answer_requests(struct jitdis_capture *capture, uint64_t deadline);

#endif
