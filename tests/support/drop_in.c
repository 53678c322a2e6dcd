#include "drop_in.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>

static char recorded[8 << 20];
static size_t recorded_size;

static void look_up(void *module, const char *name, void *function)
{
    void *symbol = dlsym(module, name);
    if (!symbol)
        FAIL("%s is not exported", name);
    memcpy(function, (const void *)&symbol, sizeof symbol);
}

const struct drop_in *drop_in(void)
{
    static struct drop_in functions;
    if (functions.InitDisasm)
        return &functions;
    void *module = dlopen(BUILD_DIR "/libcoredistools.so", RTLD_NOW);
    if (!module)
        FAIL("%s", dlerror());
#define LOOK_UP(name) look_up(module, #name, (void *)&functions.name)
    LOOK_UP(InitDisasm);
    LOOK_UP(InitBufferedDisasm);
    LOOK_UP(NewDisasm);
    LOOK_UP(FinishDisasm);
    LOOK_UP(InitBufferedDiffer);
    LOOK_UP(NewDiffer);
    LOOK_UP(NewDiffer2);
    LOOK_UP(FinishDiff);
    LOOK_UP(DisasmInstruction);
    LOOK_UP(DumpInstruction);
    LOOK_UP(DumpCodeBlock);
    LOOK_UP(NearDiffCodeBlocks);
    LOOK_UP(DumpDiffBlocks);
    LOOK_UP(DumpCodeBlockFramed);
    LOOK_UP(NearDiffCodeBlocksFramed);
    LOOK_UP(DumpDiffBlocksFramed);
    LOOK_UP(GetOutputBuffer);
    LOOK_UP(ClearOutputBuffer);
    return &functions;
}

JD_PRINTF(2, 0) static void record_line(const char *label, const char *pattern, va_list arguments)
{
    char line[1024];
    vsnprintf(line, sizeof line, pattern, arguments);
    REQUIRE(recorded_size + 2 * sizeof line < sizeof recorded);
    recorded_size += (size_t)sprintf(recorded + recorded_size, "%s%s\n", label, line);
}

#define RECORDER(name, label)                                                                      \
    JD_PRINTF(1, 2) static void name(const char *format, ...)                                      \
    {                                                                                              \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        record_line(label, format, arguments);                                                     \
        va_end(arguments);                                                                         \
    }

RECORDER(record_dump, "")
RECORDER(record_error, "error: ")
RECORDER(record_warning, "warning: ")
RECORDER(record_log, "log: ")

const PrintControl recorder = {record_error, record_warning, record_log, record_dump};

bool accept_all(const void *user, size_t offset, size_t length, uint64_t left, uint64_t right)
{
    record_dump("offer %zu+%zu: %" PRId64 " %" PRId64, offset, length, (int64_t)left,
                (int64_t)right);
    return true;
}

bool refuse_all(const void *user, size_t offset, size_t length, uint64_t left, uint64_t right)
{
    return !accept_all(user, offset, length, left, right);
}

bool munge_nothing(const void *user, size_t offset, size_t length, uint64_t *left, uint64_t *right,
                   uint32_t *left_skips, uint32_t *right_skips)
{
    *left = *right = *left_skips = *right_skips = 1; /* to no effect */
    return false;
}

const char *take_record(void)
{
    recorded[recorded_size] = '\0';
    recorded_size = 0;
    return recorded;
}
