#include "jitdis/sinks.h"

#include <stdlib.h>

#include "base/util.h"

static bool write_to_file(void *file, const char *bytes, size_t size)
{
    return fwrite(bytes, 1, size, file) == size;
}

struct jitdis_sink jitdis_file_sink(FILE *file)
{
    return (struct jitdis_sink){write_to_file, file};
}

static bool write_to_string(void *user, const char *bytes, size_t size)
{
    struct jitdis_string *string = user;
    if (string->capacity - string->size <= size) {
        size_t capacity = JD_MAX(2 * string->capacity, string->size + size + 1);
        char *text = realloc(string->text, capacity);
        if (!text)
            return false;
        string->text = text;
        string->capacity = capacity;
    }
    *(char *)mempcpy(string->text + string->size, bytes, size) = '\0';
    string->size += size;
    return true;
}

struct jitdis_sink jitdis_string_sink(struct jitdis_string *string)
{
    return (struct jitdis_sink){write_to_string, string};
}

static void mark_as_cut(const struct jitdis_buffer *buffer)
{
    size_t dots = JD_MIN(buffer->capacity - 1, 3), end = buffer->capacity - 1 - dots;
    while (end > 0 && ((uint8_t)buffer->text[end] & 0xc0) == 0x80)
        end--;
    *(char *)mempcpy(buffer->text + end, "...", dots) = '\0';
}

static bool write_to_buffer(void *user, const char *bytes, size_t size)
{
    struct jitdis_buffer *buffer = user;
    size_t before = JD_MAX(buffer->needed, 1);
    buffer->needed = before + size;
    if (before > buffer->capacity)
        return true;
    *(char *)mempcpy(buffer->text + before - 1, bytes, JD_MIN(size, buffer->capacity - before)) =
        '\0';
    if (buffer->needed > buffer->capacity)
        mark_as_cut(buffer);
    return true;
}

struct jitdis_sink jitdis_buffer_sink(struct jitdis_buffer *buffer)
{
    buffer->needed = 1;
    if (buffer->capacity)
        *buffer->text = '\0';
    return (struct jitdis_sink){write_to_buffer, buffer};
}
