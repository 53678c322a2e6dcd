/* Threads for work that is to start at once. */
#ifndef CLI_THREAD_H
#define CLI_THREAD_H

#include <pthread.h>
#include <stdbool.h>

/* False if the thread could not be created. */
bool cli_start_thread(pthread_t *thread, void *(*run)(void *user), void *user);

#endif
