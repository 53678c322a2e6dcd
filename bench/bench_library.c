/* The library with a warm handle, on methods of about 200 bytes, and JSON beside text. */
#include <llvm-c/Disassembler.h>

#include "isa/decoder.h"
#include "measure.h"

enum {
    LEAST_SIZE = 160,
    MOST_SIZE = 240,
    ROUNDS = 20,
};

struct job {
    struct methods methods;
    struct jitdis_printer *printer;
    struct jitdis_buffer buffer;
    LLVMDisasmContextRef context;
};

static bool is_small(const struct jitdis_method *method)
{
    return jitdis_method_size(method) >= LEAST_SIZE && jitdis_method_size(method) <= MOST_SIZE;
}

/* All that a JIT does for a listing: describe, print, destroy. */
static void list(struct job *job, const struct jitdis_method *known)
{
    struct jitdis_method_options options = {sizeof options, jitdis_method_arch(known),
                                            jitdis_method_address(known)};
    struct jitdis_builder *builder =
        jitdis_builder_create("f", jitdis_method_code(known), jitdis_method_size(known), &options);
    struct jitdis_method *method;
    struct jitdis_error error;
    jitdis_buffer_sink(&job->buffer);
    if (jitdis_builder_finish(builder, &error, &method) ||
        jitdis_print(job->printer, method, &error))
        give_up(error.message);
    jitdis_method_destroy(method);
}

static void run_jitdis(void *user)
{
    struct job *job = user;
    for (size_t i = 0; i < ROUNDS * job->methods.count; i++)
        list(job, job->methods.at[i % job->methods.count]);
}

static void run_llvm(void *user)
{
    const struct job *job = user;
    for (size_t i = 0; i < ROUNDS * job->methods.count; i++) {
        const struct jitdis_method *method = job->methods.at[i % job->methods.count];
        uint8_t *code = (uint8_t *)jitdis_method_code(method);
        for (size_t at = 0, size = jitdis_method_size(method); at < size;) {
            size_t step = LLVMDisasmInstruction(job->context, code + at, size - at,
                                                jitdis_method_address(method) + at,
                                                job->buffer.text, JD_MAX_TEXT_SIZE);
            at += step ? step : jd_arch(jitdis_method_arch(method))->unit;
        }
    }
}

static void compare(const char *label, const char *path)
{
    static char text[1 << 16];
    struct methods all = read_methods(path);
    struct job job = {{all.at, 0}, .buffer = {text, sizeof text}};
    for (size_t i = 0; i < all.count; i++) {
        struct jitdis_method *method = all.at[i];
        if (is_small(method)) {
            all.at[i] = all.at[job.methods.count];
            all.at[job.methods.count++] = method;
        }
    }
    struct jitdis_error error;
    if (jitdis_printer_create(NULL, jitdis_buffer_sink(&job.buffer), &error, &job.printer))
        give_up(error.message);
    run_jitdis(&job); /* warms the handle, and sets LLVM up */
    const struct jd_isa *isa = jd_isa(jitdis_method_arch(all.at[0]));
    job.context =
        LLVMCreateDisasmCPUFeatures(isa->triple, isa->cpu, isa->features[0], NULL, 0, NULL, NULL);
    struct contender contenders[] = {{"jitdis", run_jitdis, &job}, {"LLVM", run_llvm, &job}};
    race(contenders, JD_COUNT(contenders));
    print_ratio(format("%s, %zu methods", label, job.methods.count), &contenders[0], &contenders[1],
                5);
    LLVMDisasmDispose(job.context);
    jitdis_printer_destroy(job.printer);
    free_methods(all);
}

static void compare_formats(const char *label, const char *path)
{
    struct contender contenders[] = {command("JSON", format("jitdis -j 1 --format json %s", path)),
                                     command("text", format("jitdis -j 1 %s", path))};
    race(contenders, JD_COUNT(contenders));
    print_ratio(label, &contenders[0], &contenders[1], 0.5);
}

int main(void)
{
    enter_workplace();
    const char *x86 = corpus_file("large/tsc-x64.dump.zst");
    const char *arm = corpus_file("large/tsc-a64.dump.zst");
    print_heading("Building and listing a method of 160 to 240 bytes, warm handle");
    compare("V8, x86-64", x86);
    compare("V8, AArch64", arm);
    compare(".NET, x86-64", corpus_file("dotnet/x64-tiered.dump.zst"));
    print_heading("JSON beside text, one core");
    compare_formats("V8 tsc, x86-64", x86);
    compare_formats("V8 tsc, AArch64", arm);
    return 0;
}
