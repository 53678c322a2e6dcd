/* libcoredistools.so through dlopen, on one core. If COREDISTOOLS_PEER names another library with
 * that interface, it is timed beside ours. */
#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/arena.h"
#include "coredistools.h"
#include "measure.h"

struct block {
    const uint8_t *address, *bytes;
    size_t size;
};

/* The methods of a run, and beside each the same one from a second run. */
struct input {
    const char *label;
    enum TargetArch target;
    struct block (*pairs)[2];
    bool *is_identical;
    size_t count;
};

struct library {
    const char *path;
    void *module;
    NewDiffer_t *new_differ;
    FinishDiff_t *finish;
    NearDiffCodeBlocks_t *near_diff;
    DumpCodeBlock_t *dump_block;
    DumpInstruction_t *dump_instruction;
    DisasmInstruction_t *measure_instruction;
};

struct call {
    const char *name;
    void (*work)(const struct library *library, const CorAsmDiff *handle, const struct block *pair);
    double target;
    bool skips_identical; /* methods, for which ours does not decode at all */
    bool is_cold;         /* no handle is finished during the race, so none gets warm caches */
};

struct job {
    const struct library *library;
    const struct input *input;
    const struct call *call;
    struct jd_arena arena;
    JD_VEC(CorAsmDiff *) held;
};

JD_PRINTF(1, 2) static void print(const char *pattern, ...)
{
    char line[1024];
    va_list arguments;
    va_start(arguments, pattern);
    vsnprintf(line, sizeof line, pattern, arguments);
    va_end(arguments);
}

static bool accept(const void *user, size_t offset, size_t length, uint64_t left, uint64_t right)
{
    (void)user, (void)offset, (void)length, (void)left, (void)right;
    return true;
}

static void look_up(const struct library *library, const char *name, void *function)
{
    void *symbol = dlsym(library->module, name);
    if (!symbol)
        give_up(dlerror());
    memcpy(function, (const void *)&symbol, sizeof symbol);
}

static void load(struct library *library)
{
    library->module = dlopen(library->path, RTLD_NOW);
    if (!library->module)
        give_up(dlerror());
    look_up(library, "NewDiffer", (void *)&library->new_differ);
    look_up(library, "FinishDiff", (void *)&library->finish);
    look_up(library, "NearDiffCodeBlocks", (void *)&library->near_diff);
    look_up(library, "DumpCodeBlock", (void *)&library->dump_block);
    look_up(library, "DumpInstruction", (void *)&library->dump_instruction);
    look_up(library, "DisasmInstruction", (void *)&library->measure_instruction);
}

static void near_diff(const struct library *library, const CorAsmDiff *handle,
                      const struct block *pair)
{
    library->near_diff(handle, NULL, pair[0].address, pair[0].bytes, pair[0].size, pair[1].address,
                       pair[1].bytes, pair[1].size);
}

static void dump_block(const struct library *library, const CorAsmDiff *handle,
                       const struct block *block)
{
    library->dump_block((const CorDisasm *)handle, block->address, block->bytes, block->size);
}

static void step_through(DisasmInstruction_t *step, const CorAsmDiff *handle,
                         const struct block *block)
{
    for (size_t at = 0, size = 1; size && at < block->size; at += size)
        size =
            step((const CorDisasm *)handle, block->bytes + at, block->bytes + at, block->size - at);
}

static void dump_each(const struct library *library, const CorAsmDiff *handle,
                      const struct block *block)
{
    step_through(library->dump_instruction, handle, block);
}

static void measure_each(const struct library *library, const CorAsmDiff *handle,
                         const struct block *block)
{
    step_through(library->measure_instruction, handle, block);
}

static void run_job(void *user)
{
    static const PrintControl printers = {print, print, print, print};
    struct job *job = user;
    const struct library *library = job->library;
    CorAsmDiff *handle = library->new_differ(job->input->target, &printers, accept);
    if (!handle)
        give_up("no handle");
    for (size_t i = 0; i < job->input->count; i++)
        if (!job->call->skips_identical || !job->input->is_identical[i])
            job->call->work(library, handle, job->input->pairs[i]);
    if (!job->call->is_cold)
        library->finish(handle);
    else if (!JD_PUSH(&job->arena, job->held, handle))
        give_up("out of memory");
}

static void compare(struct library *libraries, size_t count, const struct input *input,
                    const struct call *call)
{
    struct job jobs[2];
    struct contender contenders[] = {{"jitdis", run_job, &jobs[0]}, {"peer", run_job, &jobs[1]}};
    for (size_t i = 0; i < count; i++) {
        load(&libraries[i]);
        jobs[i] = (struct job){&libraries[i], input, call};
    }
    race(contenders, count);
    contenders[0].name = call->name;
    if (count == 2)
        print_ratio(input->label, &contenders[0], &contenders[1], call->target);
    else
        printf("  %-26s %-24s %10.3f\n", input->label, call->name, 1e3 * contenders[0].seconds);
    for (size_t i = 0; i < count; i++) {
        for (size_t at = 0; at < jobs[i].held.count; at++)
            libraries[i].finish(jobs[i].held.at[at]);
        jd_arena_deinit(&jobs[i].arena);
        dlclose(libraries[i].module);
    }
}

static struct block block_of(const struct jitdis_method *method)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the interface takes addresses as pointers */
    return (struct block){(const uint8_t *)(uintptr_t)jitdis_method_address(method),
                          jitdis_method_code(method), jitdis_method_size(method)};
}

int main(void)
{
    static const struct {
        const char *label, *files[2];
        enum TargetArch target;
    } inputs[] = {
        {".NET x64", {"dotnet/x64-base.dump", "dotnet/x64-rerun.dump"}, Target_X64},
        {"V8 x64", {"v8/x64-base.dump.zst", "v8/x64-rerun.dump.zst"}, Target_X64},
        {"V8 Arm64", {"v8/a64-base.dump.zst", "v8/a64-rerun.dump.zst"}, Target_Arm64},
    };
    static const struct call calls[] = {
        {"NearDiffCodeBlocks", near_diff, 4},
        {"the same, unequal bytes", near_diff, .skips_identical = true},
        {"DumpCodeBlock", dump_block, 4},
        {"DumpInstruction", dump_each},
        {"DisasmInstruction", measure_each},
        {"NearDiffCodeBlocks, cold", near_diff, .is_cold = true},
        {"DumpCodeBlock, cold", dump_block, .is_cold = true},
    };
    struct library libraries[] = {{BUILD_DIR "/libcoredistools.so"}, {getenv("COREDISTOOLS_PEER")}};
    enter_workplace();
    print_heading("libcoredistools.so, one core");

    for (size_t i = 0; i < JD_COUNT(inputs); i++) {
        struct methods left = read_methods(corpus_file(inputs[i].files[0]));
        struct methods right = read_methods(corpus_file(inputs[i].files[1]));
        struct input input = {inputs[i].label, inputs[i].target,
                              calloc(left.count, sizeof *input.pairs),
                              calloc(left.count, sizeof(bool))};
        if (!input.pairs || !input.is_identical)
            give_up("out of memory");
        for (; input.count < JD_MIN(left.count, right.count); input.count++) {
            struct block *pair = input.pairs[input.count];
            pair[0] = block_of(left.at[input.count]);
            pair[1] = block_of(right.at[input.count]);
            input.is_identical[input.count] =
                pair[0].size == pair[1].size &&
                memcmp(pair[0].bytes, pair[1].bytes, pair[0].size) == 0;
        }
        for (size_t call = 0; call < JD_COUNT(calls); call++)
            compare(libraries, libraries[1].path ? 2 : 1, &input, &calls[call]);
        free((void *)input.pairs);
        free(input.is_identical);
        free_methods(left);
        free_methods(right);
    }
    return 0;
}
