#include "hsdis/probe.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "hsdis.h"

#define DETAIL "     "

enum {
    PROBE_SECONDS = 10,
    SAMPLE_INSTRUCTIONS = 3,
    /* So that a plug-in that calls exit is not taken at its word. */
    FIRST_EXIT_STATUS = 100,
};

/* A nop, a call and a return. */
static const struct sample {
    uint8_t size;
    unsigned char bytes[12];
} samples[] = {
    [JITDIS_ARCH_X86_64] = {7, "\x90\xe8\xfa\x0f\x00\x00\xc3"},
    [JITDIS_ARCH_X86] = {7, "\x90\xe8\xfa\x0f\x00\x00\xc3"},
    [JITDIS_ARCH_AARCH64] = {12, "\x1f\x20\x03\xd5\x00\x04\x00\x94\xc0\x03\x5f\xd6"},
    [JITDIS_ARCH_ARM] = {12, "\x00\xf0\x20\xe3\x00\x04\x00\xeb\x1e\xff\x2f\xe1"},
    [JITDIS_ARCH_RISCV64] = {12, "\x13\x00\x00\x00\xef\x10\x00\x00\x67\x80\x00\x00"},
    [JITDIS_ARCH_PPC64LE] = {12, "\x00\x00\x00\x60\x01\x10\x00\x48\x20\x00\x80\x4e"},
    [JITDIS_ARCH_LOONGARCH64] = {12, "\x00\x00\x40\x03\x00\x00\x10\x54\x20\x00\x00\x4c"},
};

struct listener {
    uintptr_t next; /* where the last instruction ended */
    unsigned count; /* of instructions that had text, and started there */
    bool is_in_step, has_sent_address;
    char text[200];
};

/* As a JVM matches it: attributes may follow. */
static bool is_event(const char *event, const char *tag)
{
    return strncmp(event, tag, strlen(tag)) == 0 && strchr(" /=", event[strlen(tag)]);
}

__attribute__((format(printf, 2, 3))) static int on_text(void *user, const char *format, ...)
{
    struct listener *listener = user;
    size_t used = strlen(listener->text);
    va_list arguments;
    va_start(arguments, format);
    int size = vsnprintf(listener->text + used, sizeof listener->text - used, format, arguments);
    va_end(arguments);
    for (char *blank; (blank = strpbrk(listener->text, "\t\n"));)
        *blank = ' ';
    return size;
}

static void *on_event(void *user, const char *event, void *argument)
{
    struct listener *listener = user;
    if (is_event(event, "insn")) {
        listener->is_in_step = (uintptr_t)argument == listener->next;
        listener->text[0] = '\0';
    } else if (is_event(event, "/insn")) {
        const char *text = listener->text + strspn(listener->text, " ");
        cli_say(DETAIL "  %s", text);
        listener->count += listener->is_in_step && *text;
        listener->next = (uintptr_t)argument;
    } else if (is_event(event, "addr") && argument) {
        listener->has_sent_address = true;
        on_text(listener, "%p", argument);
        return argument;
    }
    return NULL;
}

static enum probe_result decode_sample(hsdis_decode_virtual_fn *decode, hsdis_decode_fn *decode_old)
{
    struct sample sample = samples[HSDIS_ARCH];
    _Alignas(16) unsigned char code[64] = {0};
    memcpy(code, sample.bytes, sample.size);
    uintptr_t start = (uintptr_t)code, end = start + sample.size;
    struct listener listener = {.next = start};
    cli_say(DETAIL "a nop, a call and a return decode as:");
    if (decode)
        decode(start, end, code, sample.size, on_event, &listener, on_text, &listener, "", 0);
    else
        decode_old(code, code + sample.size, on_event, &listener, on_text, &listener, "");

    if (listener.count != SAMPLE_INSTRUCTIONS || listener.next != end) {
        cli_say(DETAIL
                "that is wrong: its events do not give those three instructions; it may have "
                "been built to decode another CPU's code");
        return PROBE_IS_USELESS;
    }
    if (!listener.has_sent_address)
        cli_say(DETAIL
                "it sends no \"addr\" events, so the JVM cannot name the stubs that are called");
    return PROBE_WORKS;
}

static void explain_failure_to_load(const char *name, const char *reason)
{
    static const char not_found[] = ": cannot open shared object file: No such file";
    const char *its_cpu, *our_cpu, *missing_end = strstr(reason, not_found);
    bool is_path = strchr(name, '/'), is_about_itself = strncmp(reason, name, strlen(name)) == 0;
    if (is_path && is_for_other_cpu(name, &its_cpu, &our_cpu))
        cli_say(DETAIL "does not load: wrong CPU; it was built for %s, and the JVM for %s", its_cpu,
                our_cpu);
    else if (missing_end && !is_about_itself)
        cli_say(DETAIL "does not load: it needs the library %.*s, which is missing",
                (int)(missing_end - reason), reason);
    else if (missing_end)
        cli_say(DETAIL "%s", is_path ? "does not load: it is a link to nothing" : "not found");
    else
        cli_say(DETAIL "does not load: %s", reason);
}

static enum probe_result probe(const char *name, bool takes_old_entry_point)
{
    void *library = dlopen(name, RTLD_LAZY);
    if (!library) {
        explain_failure_to_load(name, dlerror());
        return PROBE_DOES_NOT_LOAD;
    }
    struct link_map *map;
    const char *path = dlinfo(library, RTLD_DI_LINKMAP, &map) == 0 ? map->l_name : name;
    cli_say(DETAIL "wins: %s loads; it is %sthe plug-in of jitdis", path,
            is_our_plugin(path) ? "" : "not ");

    hsdis_decode_virtual_fn *decode =
        __extension__(hsdis_decode_virtual_fn *) dlsym(library, "decode_instructions_virtual");
    hsdis_decode_fn *decode_old =
        __extension__(hsdis_decode_fn *) dlsym(library, "decode_instructions");
    cli_say(DETAIL "decode_instructions_virtual: %s", decode ? "found" : "missing");
    cli_say(DETAIL "decode_instructions: %s", decode_old ? "found" : "missing");
    if (!decode && !decode_old) {
        cli_say(DETAIL "with neither entry point, it is no hsdis plug-in");
        return PROBE_IS_USELESS;
    }
    if (!decode)
        cli_say(DETAIL "it has only the old entry point, which %s",
                takes_old_entry_point ? "this JVM calls, but JDK 17 and later do not"
                                      : "this JVM does not call: it prints hex instead");
    return decode || takes_old_entry_point ? decode_sample(decode, decode_old) : PROBE_IS_USELESS;
}

enum probe_result probe_plugin(const char *name, bool takes_old_entry_point)
{
    int status;
    pid_t child = fork();
    if (child == 0) {
        alarm(PROBE_SECONDS);
        _exit(FIRST_EXIT_STATUS + (int)probe(name, takes_old_entry_point));
    }
    if (child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0) {
        cli_say(DETAIL "cannot be tried: %s", strerror(errno));
    } else if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM) {
        cli_say(DETAIL "it did not finish in %d seconds, and would hang the JVM", PROBE_SECONDS);
    } else if (WIFSIGNALED(status)) {
        cli_say(DETAIL "it crashed (%s), and would crash the JVM", strsignal(WTERMSIG(status)));
    } else {
        int result = WEXITSTATUS(status) - FIRST_EXIT_STATUS;
        if (result >= PROBE_WORKS && result <= PROBE_IS_USELESS)
            return (enum probe_result)result;
        cli_say(DETAIL "it ended the process with status %d, and would end the JVM",
                WEXITSTATUS(status));
    }
    return PROBE_IS_USELESS;
}
