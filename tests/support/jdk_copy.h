/* A real JDK that a test may change. */
#ifndef TESTS_JDK_COPY_H
#define TESTS_JDK_COPY_H

/* Makes `folder` a JDK without any hsdis plug-in, mostly of links to the one in JAVA_HOME or on the
 * PATH. Returns the folder above that of libjvm.so, where a plug-in belongs. In a build with
 * sanitizers it also lets later commands load an instrumented plug-in. */
char *copy_jdk(const char *folder);

/* Starts a JVM that can load our agent, also if that is instrumented. */
#ifdef __SANITIZE_ADDRESS__
#define JAVA_FOR_AGENT                                                                             \
    "env LD_PRELOAD=$(cc -print-file-name=libasan.so) ASAN_OPTIONS=handle_segv=0:detect_leaks=0 "  \
    "java"
#else
#define JAVA_FOR_AGENT "java"
#endif

/* A JVM does not run under ThreadSanitizer. */
#ifdef __SANITIZE_THREAD__
#define JVM_CAN_LOAD_PLUGINS 0
#else
#define JVM_CAN_LOAD_PLUGINS 1
#endif

#endif
