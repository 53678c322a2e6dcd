/* Writing a recording: a folder of jitdumps and samples that every reader of jitdis takes, now and
 * in later versions. Part of <jitdis.h>. */
#ifndef JITDIS_RECORDING_H
#define JITDIS_RECORDING_H

#include "core.h"

struct jitdis_recording;

/* Starts a recording in `folder`, which must exist and be empty, and which becomes private to its
 * owner. Of two that start at once, one fails. Until the recording is finished, any process of that
 * user may write its jitdump into the folder. */
JITDIS_API enum jitdis_status jitdis_recording_create(const char *folder,
                                                      struct jitdis_error *error,
                                                      struct jitdis_recording **out);

/* Adds more of the text of "perf script". After a failure, the samples can only be given up. */
JITDIS_API enum jitdis_status jitdis_recording_add_samples(struct jitdis_recording *recording,
                                                           const char *text, size_t size,
                                                           struct jitdis_error *error);

/* Makes all that text part of the recording. Without this call it has no samples, so text that
 * was cut short is never taken for the whole. */
JITDIS_API enum jitdis_status jitdis_recording_keep_samples(struct jitdis_recording *recording,
                                                            struct jitdis_error *error);

/* Notes why some code is not in the recording. Whoever reads it is then warned. */
JITDIS_API void jitdis_recording_note_loss(struct jitdis_recording *recording, const char *cause);

/* The causes that were noted, for index 0, 1, ...; NULL after the last. */
JITDIS_API const char *jitdis_recording_loss(const struct jitdis_recording *recording,
                                             size_t index);

/* Describes the run, whose `command` ends with NULL, and lets no more processes in. The jitdumps
 * can be read even if this fails. */
JITDIS_API enum jitdis_status jitdis_recording_finish(struct jitdis_recording *recording,
                                                      const char *const *command, int exit_status,
                                                      struct jitdis_error *error);

/* How many processes have a jitdump in the folder now. */
JITDIS_API size_t jitdis_recording_process_count(const struct jitdis_recording *recording);

/* Removes the recording's temporary files. The folder is empty again if nothing was put in it. */
JITDIS_API void jitdis_recording_destroy(struct jitdis_recording *recording);

/* Whether a recording may have a file of this name. */
JITDIS_API bool jitdis_is_recorded_file(const char *name);

/* ---- Capturing the code of running processes into a recording ----
 *
 * For a command:  create; in the child, jitdis_capture_execute; jitdis_capture_follow the child.
 * For a process that runs already:  create; jitdis_capture_attach.
 * Then:  watch, again and again; stop; add_samples; finish.
 *
 * No process is ever stopped or written to. One thread at a time may use a capture. */

struct jitdis_capture;

struct jitdis_capture_options {
    size_t size;
    /* The paths of libjitdis-record.so and libjitdis-jvmti.so; either may be NULL. They go into
     * lists of options, so they must hold no blank, quote, colon, dollar or equals sign. */
    const char *preload, *agent;
    bool takes_callers; /* runtimes are to keep frame pointers */
    bool keeps_strings; /* a string that code refers to is stored as text, not as a hash */

    /* Hears of what makes the recording poorer without losing code, such as names that are lacking.
     */
    void (*warn)(void *user, const char *message);
    void *user;
};

/* The recording, and what `options` points to, must last as long as the capture. */
JITDIS_API enum jitdis_status jitdis_capture_create(struct jitdis_recording *recording,
                                                    const struct jitdis_capture_options *options,
                                                    struct jitdis_error *error,
                                                    struct jitdis_capture **out);

/* For the child of a fork: adds the runtimes' settings to its environment, and runs `command` in
 * its place, as execvp does. Returns only if that fails, with errno set. */
JITDIS_API void jitdis_capture_execute(const struct jitdis_capture *capture, char *const *command);

/* Captures every process that descends from the caller and starts from now on, and `child`, which
 * should still wait. The caller becomes the parent of their orphans, and has to reap them. */
JITDIS_API void jitdis_capture_follow(struct jitdis_capture *capture, uint32_t child);

/* Captures a running process, and those that it starts from now on. A JVM is asked to load the
 * agent, which ends its work by itself when the capture is gone. A refusal names the permission. */
JITDIS_API enum jitdis_status jitdis_capture_attach(struct jitdis_capture *capture, uint32_t pid,
                                                    struct jitdis_error *error);

/* Does the capturing for about that long. Processes wait for this at times, so call it without
 * pause. False once the process that was followed or attached to has ended. */
JITDIS_API bool jitdis_capture_watch(struct jitdis_capture *capture, unsigned milliseconds);

/* Takes a last look at the processes that still run, and lets go of them. */
JITDIS_API void jitdis_capture_stop(struct jitdis_capture *capture);

/* As jitdis_recording_add_samples, for whole lines of "perf script --ns --show-mmap-events -F
 * pid,tid,time,ip,sym,dso", with any other fields. Code that no runtime has named is stored only
 * where they show that it ran. */
JITDIS_API enum jitdis_status jitdis_capture_add_samples(struct jitdis_capture *capture,
                                                         const char *text, size_t size,
                                                         struct jitdis_error *error);

/* Writes the code into the recording, and removes what the runtimes' settings left elsewhere.
 * What goes wrong is noted there as a loss. */
JITDIS_API void jitdis_capture_finish(struct jitdis_capture *capture);

JITDIS_API void jitdis_capture_destroy(struct jitdis_capture *capture);

#endif
