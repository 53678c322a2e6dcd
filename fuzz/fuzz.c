#include "fuzz.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/arch.h"
#include "base/utf8.h"
#include "model/method.h"
#include "runtime/runtime.h"

static char collected[1 << 20];
static size_t collected_size;
static bool has_overflowed;

/* Decoders that live on to the end are mapped memory, where the leak checker does not look for
 * their pointers to LLVM's objects. */
// NOLINTNEXTLINE(bugprone-reserved-identifier)
JITDIS_EXPORT const char *__lsan_default_suppressions(void)
{
    return "leak:operator new";
}

void break_promise(const char *what)
{
    fprintf(stderr, "broken promise: %s\n", what);
    abort();
}

const char *as_file(const uint8_t *data, size_t size)
{
    static char path[32];
    static int fd = -1;
    if (fd < 0) {
        fd = memfd_create("input", 0);
        snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    }
    PROMISE(ftruncate(fd, 0) == 0 && pwrite(fd, data, size, 0) == (ssize_t)size);
    return path;
}

static bool collect(void *user, const char *bytes, size_t size)
{
    (void)user;
    has_overflowed |= size > sizeof collected - collected_size;
    if (!has_overflowed) {
        memcpy(collected + collected_size, bytes, size);
        collected_size += size;
    }
    return true;
}

struct jitdis_sink collecting_sink(void)
{
    return (struct jitdis_sink){collect, NULL};
}

static void check_text(const char *text, size_t size)
{
    for (size_t at = 0; at < size;) {
        uint32_t code;
        at += jd_utf8_decode(text + at, size - at, &code);
        if (code == 0x1b && at < size && text[at] == '[') {
            for (at++; at < size && text[at] != 'm'; at++)
                PROMISE((text[at] >= '0' && text[at] <= '9') || text[at] == ';');
        } else {
            PROMISE(code == '\n' || jd_is_printable(code));
        }
    }
}

void check_collected(enum jitdis_format format)
{
    if (!has_overflowed && format != JITDIS_FORMAT_JITDUMP)
        check_text(collected, collected_size);
    const char *end =
        collected + (has_overflowed || format != JITDIS_FORMAT_JSON ? 0 : collected_size);
    for (const char *line = collected, *next; line < end; line = next + 1) {
        next = memchr(line, '\n', (size_t)(end - line));
        PROMISE(next);
        json_t *object =
            json_loadb(line, (size_t)(next - line),
                       JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, NULL);
        PROMISE(object);
        json_decref(object);
    }
    collected_size = 0;
    has_overflowed = false;
}

void check_message(void *user, const char *message)
{
    (void)user;
    PROMISE(*message && !strchr(message, 0x1b));
    check_text(message, strlen(message));
}

void print_every_way(const struct jitdis_method *method)
{
    static const struct jitdis_print_options ways[] = {
        {sizeof *ways, JITDIS_FORMAT_TEXT},
        {sizeof *ways, JITDIS_FORMAT_TEXT, JITDIS_SYNTAX_ATT, .bytes = true, .color = true,
         .arrows = true},
        {sizeof *ways, JITDIS_FORMAT_JSON},
        {sizeof *ways, JITDIS_FORMAT_HCF},
        {sizeof *ways, JITDIS_FORMAT_JITDUMP},
        {sizeof *ways, JITDIS_FORMAT_HTML},
    };
    static struct jitdis_printer *printers[JD_COUNT(ways)];
    for (size_t i = 0; i < JD_COUNT(ways); i++) {
        if (!printers[i])
            PROMISE(jitdis_printer_create(&ways[i], collecting_sink(), NULL, &printers[i]) ==
                    JITDIS_OK);
        PROMISE(jitdis_print(printers[i], method, NULL) == JITDIS_OK);
        check_collected(ways[i].format);
    }
}

struct code as_code(const uint8_t *data, size_t size)
{
    static const uint64_t addresses[] = {0, 0x400000, 0x7f0000001002, 0xffffff00};
    if (size < 2)
        return (struct code){JITDIS_ARCH_X86_64, 0, 0, data, size};
    return (struct code){(enum jitdis_arch)(1 + data[0] % 16 % (JD_ARCH_COUNT - 1)),
                         addresses[data[0] / 16 % JD_COUNT(addresses)], data[1], data + 2,
                         size - 2};
}

struct jitdis_method *as_method(struct code code)
{
    struct jitdis_method *method = jd_method_create("f", 1, code.arch);
    PROMISE(method);
    method->runtime = code.choices & 1 ? &jd_hotspot_runtime : NULL;
    size_t constants = code.choices & 2 ? code.size / 4 : 0;
    jd_method_add_segment(method, JD_SEGMENT_CODE, code.address, code.bytes, code.size - constants);
    if (constants)
        jd_method_add_segment(method, JD_SEGMENT_CONSTANTS, code.address + code.size - constants,
                              code.bytes + code.size - constants, constants);
    PROMISE(jd_method_finish(method, NULL) == JITDIS_OK);
    return method;
}
