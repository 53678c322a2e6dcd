#include "measure.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/arena.h"

enum {
    LEAST_ROUNDS = 3,
    MOST_REPEATS = 50,
    MOST_ARGUMENTS = 32,
};

#define SECONDS_PER_TURN 0.2

const struct native_library native_libraries[] = {
    {"glibc, AArch64", "/usr/aarch64-linux-gnu/lib/libc.so.6"},
    {"glibc, Thumb", "/usr/arm-linux-gnueabihf/lib/libc.so.6"},
    {"glibc, RISC-V", "/usr/riscv64-linux-gnu/lib/libc.so.6"},
    {"glibc, PowerPC", "/usr/powerpc64le-linux-gnu/lib/libc.so.6"},
    {"glibc, s390x", "/usr/s390x-linux-gnu/lib/libc.so.6"},
    {NULL, NULL},
};

static struct jd_arena memory;
static struct rusage last_usage;

size_t peak_megabytes(void)
{
    return (size_t)last_usage.ru_maxrss >> 10;
}

void give_up(const char *message)
{
    fprintf(stderr, "bench: %s\n", message);
    exit(1);
}

JD_PRINTF(1, 0) static char *format_list(const char *pattern, va_list arguments)
{
    char text[4096];
    vsnprintf(text, sizeof text, pattern, arguments);
    char *kept = jd_arena_copy(&memory, text, strlen(text));
    if (!kept)
        give_up("out of memory");
    return kept;
}

char *format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = format_list(format, arguments);
    va_end(arguments);
    return text;
}

/* On a busy machine, JITDIS_BENCH_CPU=1 counts the CPU time of this program and its children. */
static double now(void)
{
    bool is_cpu = getenv("JITDIS_BENCH_CPU");
    struct timespec time;
    struct rusage children = {0};
    clock_gettime(is_cpu ? CLOCK_PROCESS_CPUTIME_ID : CLOCK_MONOTONIC, &time);
    if (is_cpu)
        getrusage(RUSAGE_CHILDREN, &children);
    return (double)(time.tv_sec + children.ru_utime.tv_sec + children.ru_stime.tv_sec) +
           (double)time.tv_nsec / 1e9 +
           (double)(children.ru_utime.tv_usec + children.ru_stime.tv_usec) / 1e6;
}

void race(struct contender *contenders, size_t count)
{
    for (int round = 0; round < LEAST_ROUNDS; round++)
        for (struct contender *contender = contenders; contender < contenders + count;
             contender++) {
            double turn_start = now();
            for (int i = 0; i < MOST_REPEATS && now() - turn_start < SECONDS_PER_TURN; i++) {
                double start = now();
                contender->run(contender->user);
                double seconds = now() - start;
                if (contender->seconds == 0 || seconds < contender->seconds)
                    contender->seconds = seconds;
            }
        }
}

/* Returns the exit status. */
static int spawn(char **arguments, bool is_quiet)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int fd = STDOUT_FILENO; is_quiet && fd <= STDERR_FILENO; fd++)
        posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_WRONLY, 0);
    pid_t child;
    int status;
    if (!arguments[0] ||
        posix_spawnp(&child, arguments[0], &actions, NULL, arguments, environ) != 0 ||
        wait4(child, &status, 0, &last_usage) != child || !WIFEXITED(status))
        give_up(format("%s did not run to its end", arguments[0] ? arguments[0] : "nothing"));
    posix_spawn_file_actions_destroy(&actions);
    return WEXITSTATUS(status);
}

static void run_command(void *user)
{
    char **arguments = user;
    /* Other statuses are verdicts, as with diff. */
    if (spawn(arguments, true) == 2)
        give_up(format("%s %s failed", arguments[0], arguments[1]));
}

struct contender command(const char *name, const char *line)
{
    char **arguments = jd_arena_zeroed(&memory, MOST_ARGUMENTS + 1, sizeof *arguments);
    char *rest = format("%s", line);
    for (size_t i = 0; arguments && rest && i < MOST_ARGUMENTS; i++)
        arguments[i] = strsep(&rest, " ");
    return (struct contender){name, run_command, (void *)arguments, 0};
}

void shell(const char *pattern, ...)
{
    va_list list;
    va_start(list, pattern);
    char *arguments[] = {format("sh"), format("-c"), format_list(pattern, list), NULL};
    va_end(list);
    if (spawn(arguments, false) != 0)
        give_up(format("failed: %s", arguments[2]));
}

void print_heading(const char *title)
{
    printf("\n%s\n  %-26s %-24s %10s  %-22s %10s %8s\n", title, "input", "", "ms", "against", "ms",
           "ratio");
}

void print_ratio(const char *input, const struct contender *ours, const struct contender *peer,
                 double target)
{
    double ratio = peer->seconds / ours->seconds;
    printf("  %-26s %-24s %10.3f  %-22s %10.3f %7.1fx", input, ours->name, 1e3 * ours->seconds,
           peer->name, 1e3 * peer->seconds, ratio);
    if (target > 0)
        printf("  target %gx%s", target, ratio < target ? ": missed" : "");
    putchar('\n');
    fflush(stdout);
}

void enter_workplace(void)
{
    static const char workplace[] = BUILD_DIR "/bench/work";
    mkdir(workplace, 0755);
    if (chdir(workplace) != 0 ||
        setenv("PATH", format("%s:%s:%s", BUILD_DIR, LLVM_TOOLS_DIR, getenv("PATH")), 1) != 0)
        give_up("cannot enter the workplace");
}

const char *corpus_file(const char *name)
{
    const char *folder = getenv("JITDIS_CORPUS");
    const char *path = format("%s/%s", folder ? folder : SOURCE_DIR "/../shared/corpus", name);
    if (access(path, R_OK) != 0)
        give_up(format("%s is missing; JITDIS_CORPUS names the corpus", path));
    const char *suffix = strrchr(name, '.');
    if (!suffix || strcmp(suffix, ".zst") != 0)
        return path;

    char *unpacked = format("%.*s", (int)(suffix - name), name);
    for (char *slash; (slash = strchr(unpacked, '/'));)
        *slash = '-';
    shell("zstd -qdc '%s' > '%s'", path, unpacked);
    return unpacked;
}

struct methods read_methods(const char *path)
{
    JD_VEC(struct jitdis_method *) all = {0};
    struct jitdis_error error;
    struct jitdis_source *source;
    struct jitdis_method *method = NULL;
    enum jitdis_status status = jitdis_source_open(path, NULL, &error, &source);
    while (status == JITDIS_OK &&
           (status = jitdis_source_next(source, &error, &method)) == JITDIS_OK && method)
        JD_APPEND(&memory, all, method);
    if (status != JITDIS_OK || !all.count)
        give_up(status != JITDIS_OK ? error.message : "no methods");
    jitdis_source_close(source);
    return (struct methods){all.at, all.count};
}

void free_methods(struct methods methods)
{
    for (size_t i = 0; i < methods.count; i++)
        jitdis_method_destroy(methods.at[i]);
}
