/* Loading our agent into a JVM that runs already, by the protocol that jcmd uses. */
#ifndef JD_CAPTURE_LIVE_ATTACH_JVM_H
#define JD_CAPTURE_LIVE_ATTACH_JVM_H

#include "capture/live/capture.h"

/* Does nothing unless the process is a HotSpot JVM. If that refuses, there is a warning, and its
 * code is captured without names. */
void jd_attach_to_jvm(struct jitdis_capture *capture, struct jd_watched *watched);

/* The same for a JVM of the command that has not loaded the agent as it started, because a script
 * replaced LD_PRELOAD. */
void jd_attach_to_jvm_without_agent(struct jitdis_capture *capture, struct jd_watched *watched);

/* Makes the agents end their work. They do so too if this process dies. */
void jd_dismiss_agents(struct jitdis_capture *capture);

#endif
