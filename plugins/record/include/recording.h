/* What "jitdis record" and the libraries that it puts into a program agree on. */
#ifndef RECORDING_H
#define RECORDING_H

#define RECORDING_PRELOAD_FILE "libjitdis-record.so"
#define RECORDING_AGENT_FILE "libjitdis-jvmti.so"

/* Holds the folder's absolute path. */
#define RECORDING_VARIABLE "JITDIS_RECORDING"

/* With --perf-prof, V8 also starts logs with nothing of use in them. This takes the process number,
 * and gives a pattern for fnmatch. */
#define RECORDING_V8_LOGS "isolate-0x*-%ld-v8.log"

#endif
