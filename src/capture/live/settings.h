/* Applying the runtimes' settings, which runtime/settings.h describes. */
#ifndef JD_CAPTURE_LIVE_SETTINGS_H
#define JD_CAPTURE_LIVE_SETTINGS_H

#include "capture/live/capture.h"
#include "capture/request_format.h"

void jd_remove_scratch_folder(const struct jitdis_capture *capture);

/* Finds the setting of `variable` whose condition holds for the process, or for "" one that is to
 * be set at its start. False if there is none. */
bool jd_choose_setting(struct jitdis_capture *capture, struct jd_watched *watched,
                       const char *variable, struct jd_setting_reply *reply);

#endif
