/* What "jitdis record" and the libraries that it puts into a program agree on. */
#ifndef RECORDING_H
#define RECORDING_H

#define RECORDING_PRELOAD_FILE "libjitdis-record.so"
#define RECORDING_AGENT_FILE "libjitdis-jvmti.so"

/* Holds the folder's absolute path. */
#define RECORDING_VARIABLE "JITDIS_RECORDING"
/* A file that is in the folder for as long as the command runs. */
#define RECORDING_MARKER ".recording"

/* For fnmatch. */
#define RECORDING_DUMPS "jit-[0-9]*.dump"
#define RECORDING_COMMENTS "jit-[0-9]*-[0-9]*.cmts"
#define RECORDING_MAPS "perf-[0-9]*.map"
/* --perf-prof makes V8 start these too, with nothing of use in them. Takes the process number. */
#define RECORDING_V8_LOGS "isolate-0x*-%ld-v8.log"

#endif
