#include "printers.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/util.h"

/* The interface has no handle for it, so it is the whole process's. */
static struct {
    pthread_mutex_t lock;
    char *text;
    size_t size, capacity;
} buffer = {.lock = PTHREAD_MUTEX_INITIALIZER};

JD_PRINTF(2, 0) static void print_line(FILE *file, const char *format, va_list arguments)
{
    flockfile(file);
    vfprintf(file, format, arguments);
    fputc('\n', file);
    funlockfile(file);
}

JD_PRINTF(1, 2) static void print_to_stdout(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line(stdout, format, arguments);
    va_end(arguments);
}

JD_PRINTF(1, 2) static void print_to_stderr(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line(stderr, format, arguments);
    va_end(arguments);
}

static bool reserve(size_t room)
{
    if (buffer.capacity - buffer.size >= room)
        return true;
    size_t capacity = 2 * buffer.capacity + room;
    char *text = realloc(buffer.text, capacity);
    if (!text)
        return false;
    buffer.text = text;
    buffer.capacity = capacity;
    return true;
}

JD_PRINTF(1, 2) static void print_to_buffer(const char *format, ...)
{
    enum {
        ROOM = 1024 /* more than any message of Dump takes */
    };
    va_list arguments;
    va_start(arguments, format);
    pthread_mutex_lock(&buffer.lock);
    if (reserve(ROOM + sizeof "\n")) {
        int length = vsnprintf(buffer.text + buffer.size, ROOM, format, arguments);
        buffer.size += JD_MIN((size_t)length, ROOM - 1);
        memcpy(buffer.text + buffer.size++, "\n", sizeof "\n");
    } else {
        print_to_stderr("coredistools: no memory for the output buffer; a line is lost");
    }
    pthread_mutex_unlock(&buffer.lock);
    va_end(arguments);
}

const PrintControl cdt_standard_printers = {print_to_stderr, print_to_stderr, print_to_stdout,
                                            print_to_stdout};
const PrintControl cdt_buffered_printers = {print_to_stderr, print_to_stderr, print_to_stdout,
                                            print_to_buffer};

const char *GetOutputBuffer(void)
{
    pthread_mutex_lock(&buffer.lock);
    const char *text = buffer.size ? buffer.text : "";
    pthread_mutex_unlock(&buffer.lock);
    return text;
}

void ClearOutputBuffer(void)
{
    pthread_mutex_lock(&buffer.lock);
    buffer.size = 0;
    pthread_mutex_unlock(&buffer.lock);
}

__attribute__((destructor)) static void free_buffer(void)
{
    pthread_mutex_lock(&buffer.lock);
    free(buffer.text);
    buffer.text = NULL;
    buffer.size = buffer.capacity = 0;
    pthread_mutex_unlock(&buffer.lock);
}
