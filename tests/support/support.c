#include "support.h"

#include <ctype.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/arena.h"

static struct jd_arena memory;
static json_t *parsed;
static char *scratch;

static const char *corpus_folder(void)
{
    const char *chosen = getenv("JITDIS_CORPUS");
    return chosen ? chosen : SOURCE_DIR "/../shared/corpus";
}

bool has_corpus(void)
{
    return access(corpus_folder(), R_OK) == 0;
}

int enter_scratch(void **state)
{
    (void)state;
    scratch = format("%s/scratch-XXXXXX", BUILD_DIR);
    parsed = json_array();
    return !mkdtemp(scratch) || chdir(scratch) || setenv("CORPUS", corpus_folder(), 1) ||
           setenv("PAGER", "cat", 1) || setenv("SOURCE", SOURCE_DIR, 1) ||
           setenv("BUILD", BUILD_DIR, 1) ||
           setenv("PATH", format("%s:%s:%s", COMMAND_DIR, LLVM_TOOLS_DIR, getenv("PATH")), 1);
}

static int shell(const char *command, const posix_spawn_file_actions_t *actions)
{
    char *arguments[] = {"sh", "-c", (char *)command, NULL};
    pid_t child;
    int status;
    REQUIRE(posix_spawn(&child, "/bin/sh", actions, NULL, arguments, environ) == 0);
    REQUIRE(waitpid(child, &status, 0) == child);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int leave_scratch(void **state)
{
    (void)state;
    int status = shell(format("rm -rf '%s'", scratch), NULL);
    json_decref(parsed);
    jd_arena_deinit(&memory);
    return status;
}

void *allocate(size_t size)
{
    void *bytes = jd_arena_zeroed(&memory, size + 1, 1);
    REQUIRE(bytes);
    return bytes;
}

JD_PRINTF(1, 0) static char *format_list(const char *pattern, va_list arguments)
{
    char *text;
    int size = vasprintf(&text, pattern, arguments);
    REQUIRE(size >= 0);
    char *kept = memcpy(allocate((size_t)size), text, (size_t)size);
    free(text);
    return kept;
}

#define FORMAT_ARGUMENTS(text, pattern)                                                            \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, pattern);                                                              \
        (text) = format_list(pattern, arguments);                                                  \
        va_end(arguments);                                                                         \
    } while (0)

char *format(const char *format, ...)
{
    char *text;
    FORMAT_ARGUMENTS(text, format);
    return text;
}

struct bytes read_file(const char *path)
{
    struct stat status;
    int fd = open(path, O_RDONLY);
    if (fd < 0 || fstat(fd, &status) != 0)
        FAIL("cannot read %s", path);
    struct bytes bytes = {allocate((size_t)status.st_size), (size_t)status.st_size};
    REQUIRE(read(fd, bytes.at, bytes.size) == status.st_size);
    close(fd);
    return bytes;
}

void write_file(const char *path, const void *bytes, size_t size)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0644);
    REQUIRE(fd >= 0 && write(fd, bytes, size) == (ssize_t)size);
    close(fd);
}

struct bytes from_hex(const char *hex)
{
    struct bytes bytes = {allocate(strlen(hex) / 2), 0};
    for (; *hex; hex++)
        if (isxdigit((unsigned char)hex[0]) && isxdigit((unsigned char)hex[1])) {
            char pair[] = {hex[0], hex[1], '\0'};
            bytes.at[bytes.size++] = (uint8_t)strtoul(pair, NULL, 16);
            hex++;
        }
    return bytes;
}

struct run run(const char *pattern, ...)
{
    char *command;
    FORMAT_ARGUMENTS(command, pattern);
    const char *out_path = format("%s/.out", scratch), *err_path = format("%s/.err", scratch);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out_path,
                                     O_WRONLY | O_CREAT | O_TRUNC, 0644);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err_path,
                                     O_WRONLY | O_CREAT | O_TRUNC, 0644);
    int status = shell(command, &actions);
    posix_spawn_file_actions_destroy(&actions);

    struct bytes out = read_file(out_path);
    struct run result = {status, (char *)out.at, (char *)read_file(err_path).at, out.size};
    /* In a pipeline, or where failure is expected, the status alone would not show these. */
    if (strstr(result.err, "Sanitizer") || strstr(result.err, "runtime error:"))
        FAIL("%s:\n%s", command, result.err);
    return result;
}

char *output_of(const char *pattern, ...)
{
    char *command;
    FORMAT_ARGUMENTS(command, pattern);
    struct run result = run("%s", command);
    if (result.status != 0)
        FAIL("%s: status %d\n%s", command, result.status, result.err);
    return result.out;
}

void assert_contains(const char *text, const char *part)
{
    if (!strstr(text, part))
        FAIL("\"%s\" is not in:\n%.900s", part, text);
}

void assert_lacks(const char *text, const char *part)
{
    if (strstr(text, part))
        FAIL("\"%s\" is there: %.300s", part, strstr(text, part));
}

size_t count_of(const char *text, const char *part)
{
    size_t count = 0, size = strlen(part);
    for (; *text; text++)
        count += *text == *part && strncmp(text, part, size) == 0;
    return count;
}

char *next_line(char **text)
{
    if (!*text || !**text)
        return NULL;
    return strsep(text, "\n");
}

size_t split_at(char *line, char separator, char **fields, size_t most)
{
    char separators[] = {separator, '\0'};
    size_t count = 0;
    while (line && count < most)
        fields[count++] = strsep(&line, separators);
    return count;
}

json_t *json_lines(const char *text)
{
    json_t *objects = json_array();
    json_array_append_new(parsed, objects);
    for (const char *end; *text; text = end + 1) {
        json_error_t error;
        end = strchr(text, '\n');
        REQUIRE(end);
        json_t *object = json_loadb(text, (size_t)(end - text), JSON_REJECT_DUPLICATES, &error);
        if (!object)
            FAIL("%s, in: %.300s", error.text, text);
        json_array_append_new(objects, object);
    }
    return objects;
}

const char *text_of(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

uint64_t number_of(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_string(value) ? strtoull(json_string_value(value), NULL, 16)
                                 : (uint64_t)json_integer_value(value);
}

json_t *item_at(const json_t *methods, uint64_t address)
{
    for (size_t m = 0; m < json_array_size(methods); m++) {
        const json_t *items = json_object_get(json_array_get(methods, m), "items");
        for (size_t i = 0; i < json_array_size(items); i++)
            if (number_of(json_array_get(items, i), "address") == address)
                return json_array_get(items, i);
    }
    return NULL;
}

/* SplitMix64. */
uint64_t next_random(uint64_t *seed)
{
    uint64_t value = *seed += 0x9e3779b97f4a7c15;
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
    value = (value ^ value >> 27) * 0x94d049bb133111eb;
    return value ^ value >> 31;
}
