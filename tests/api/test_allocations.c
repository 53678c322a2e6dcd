/* Fails each of our allocations in turn. The result must be "out of memory" or the usual output,
 * with nothing left allocated. */
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "sample_method.h"

#define DATA SOURCE_DIR "/tests/data/"
#define NODE_DUMP SOURCE_DIR "/examples/node.dump"

static size_t calls, failing_call, live_count;
static void *live[4096];

static bool fails(void)
{
    if (++calls != failing_call)
        return false;
    errno = ENOMEM;
    return true;
}

static void *remember(void *memory)
{
    REQUIRE(live_count < JD_COUNT(live));
    if (memory)
        live[live_count++] = memory;
    return memory;
}

static void *forget(void *memory)
{
    for (size_t i = live_count; i-- > 0;)
        if (live[i] == memory)
            live[i] = live[--live_count];
    return memory;
}

void *our_malloc(size_t size)
{
    return fails() ? NULL : remember(malloc(size));
}

void *our_calloc(size_t count, size_t size)
{
    return fails() ? NULL : remember(calloc(count, size));
}

void *our_realloc(void *memory, size_t size)
{
    return fails() ? NULL : remember(realloc(forget(memory), size));
}

void *our_reallocarray(void *memory, size_t count, size_t size)
{
    return our_realloc(memory, count * size);
}

int our_asprintf(char **out, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    int size = fails() ? -1 : vasprintf(out, pattern, arguments);
    va_end(arguments);
    remember(size < 0 ? NULL : *out);
    return size;
}

void our_free(void *memory)
{
    free(forget(memory));
}

void *our_mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
    void *memory = fails() ? MAP_FAILED : mmap(address, size, protection, flags, fd, offset);
    return memory == MAP_FAILED ? memory : remember(memory);
}

int our_munmap(void *memory, size_t size)
{
    return munmap(forget(memory), size);
}

struct task {
    enum jitdis_status (*run)(const struct task *task, struct jitdis_sink sink);
    enum jitdis_format format;
    const char *path, *input_format, *samples;
};

static bool take_part(void *size, const struct jitdis_part *part)
{
    *(size_t *)size += strlen(part->text);
    return true;
}

static enum jitdis_status build(const struct task *task, struct jitdis_sink sink)
{
    struct jitdis_print_options options = {sizeof options, task->format, .arrows = true};
    struct jitdis_method *method;
    struct jitdis_printer *printer = NULL;
    struct jitdis_jitdump *dump = NULL;
    struct jitdis_decoder *decoder = NULL;
    size_t size = 0;
    enum jitdis_status status = jitdis_builder_finish(sample_builder(), NULL, &method);
    status = status ? status : jitdis_printer_create(&options, sink, NULL, &printer);
    status = status ? status : jitdis_print(printer, method, NULL);
    status = status ? status : jitdis_print_parts(printer, method, take_part, &size, NULL);
    if (!status && !sink.write(sink.user, (const char *)&size, sizeof size))
        status = JITDIS_NO_MEMORY;
    status = status ? status : jitdis_jitdump_open(NULL, NULL, &dump);
    status = status ? status : jitdis_jitdump_write(dump, method, NULL);
    status = status ? status : jitdis_decoder_create(JITDIS_ARCH_ARM, 0, NULL, &decoder);
    jitdis_decoder_destroy(decoder);
    jitdis_jitdump_close(dump);
    jitdis_printer_destroy(printer);
    jitdis_method_destroy(method);
    return status;
}

static enum jitdis_status read_profile(const struct task *task, struct jitdis_profile **profile)
{
    enum jitdis_status status = jitdis_profile_create(NULL, profile);
    status =
        status ? status : jitdis_profile_add_samples(*profile, task->samples, NULL, NULL, NULL);
    status = status ? status : jitdis_profile_add_code(*profile, task->path, NULL, NULL);
    return status ? status : jitdis_profile_finish(*profile, NULL, NULL);
}

static enum jitdis_status hot(const struct task *task, struct jitdis_sink sink)
{
    struct jitdis_print_options options = {sizeof options, task->format, .arrows = true};
    struct jitdis_profile *profile;
    struct jitdis_hot *report = NULL;
    struct jitdis_hot_options all_views = {sizeof all_views, .views = 2 * JITDIS_HOT_STACKS - 1};
    enum jitdis_status status = read_profile(task, &profile);
    struct jitdis_open_options open = {sizeof open, .profile = profile};
    status = status ? status : jitdis_hot_create(&task->path, 1, &open, &all_views, NULL, &report);
    status = status ? status : jitdis_hot_print(report, &options, 9, 99, sink, NULL);
    REQUIRE(status || report->region_count);
    jitdis_hot_destroy(report);
    jitdis_profile_destroy(profile);
    return status;
}

static enum jitdis_status show(const struct task *task, struct jitdis_sink sink)
{
    const char *map = "names.map";
    struct jitdis_open_options open = {sizeof open, task->input_format, .maps = &map,
                                       .map_count = 1};
    struct jitdis_print_options options = {sizeof options, task->format};
    struct jitdis_profile *profile = NULL;
    struct jitdis_source *source = NULL;
    struct jitdis_printer *printer = NULL;
    struct jitdis_method *method;
    open.arch = task->input_format ? JITDIS_ARCH_X86_64 : JITDIS_ARCH_UNKNOWN;
    enum jitdis_status status = task->samples ? read_profile(task, &profile) : JITDIS_OK;
    open.profile = profile;
    status = status ? status : jitdis_source_open(task->path, &open, NULL, &source);
    status = status ? status : jitdis_printer_create(&options, sink, NULL, &printer);
    while (!status && !(status = jitdis_source_next(source, NULL, &method)) && method) {
        status = jitdis_print(printer, method, NULL);
        jitdis_method_destroy(method);
    }
    jitdis_printer_destroy(printer);
    jitdis_source_close(source);
    jitdis_profile_destroy(profile);
    return status;
}

static enum jitdis_status filter(const struct task *task, struct jitdis_sink sink)
{
    return jitdis_filter(task->path, NULL, NULL, sink, NULL, NULL);
}

struct comparing {
    struct jitdis_source *sources[2];
    struct jitdis_pairing *pairing;
    struct jitdis_differ *differ;
    struct jitdis_tally *tally;
    enum jitdis_status status;
};

static struct jitdis_method *feed(void *user, enum jitdis_side side)
{
    struct comparing *all = user;
    struct jitdis_method *method = NULL;
    all->status = all->status ? all->status : jitdis_source_next(all->sources[side], NULL, &method);
    return method;
}

/* Every guess is handed back, so that the second round has work. */
static bool take_pair(struct comparing *all, bool is_guess, struct jitdis_sink sink)
{
    struct jitdis_pair pair = {0};
    const struct jitdis_comparison *comparison;
    enum jitdis_status status = is_guess ? jitdis_pairing_guess(all->pairing, NULL, &pair)
                                         : jitdis_pairing_next(all->pairing, NULL, &pair);
    bool has_pair = !status && (pair.methods[0] || pair.methods[1]);
    if (has_pair && is_guess) {
        status = jitdis_pairing_reject(all->pairing, &pair, NULL);
    } else if (has_pair) {
        status = jitdis_compare(all->differ, pair.methods[0], pair.methods[1], NULL, &comparison);
        status = status ? status : jitdis_differ_print(all->differ, sink, NULL);
        status = status ? status : jitdis_tally_add(all->tally, comparison, NULL);
    }
    jitdis_method_destroy(pair.methods[0]);
    jitdis_method_destroy(pair.methods[1]);
    all->status = all->status ? all->status : status;
    return has_pair;
}

static enum jitdis_status diff(const struct task *task, struct jitdis_sink sink)
{
    struct jitdis_diff_options options = {sizeof options, task->format, .unproven = true};
    struct comparing all = {0};
    enum jitdis_status status = jitdis_source_open("old.o", NULL, NULL, &all.sources[0]);
    status = status ? status : jitdis_source_open(task->path, NULL, NULL, &all.sources[1]);
    status = status ? status : jitdis_differ_create(&options, NULL, &all.differ);
    status = status ? status : jitdis_tally_create(&options, NULL, &all.tally);
    all.status =
        status ? status
               : jitdis_pairing_create(NULL, (struct jitdis_feed){feed, &all}, NULL, &all.pairing);
    for (int round = 0; round < 2; round++)
        while (!all.status && take_pair(&all, round == 0, sink))
            continue;
    all.status = all.status ? all.status : jitdis_tally_print(all.tally, sink, NULL);
    jitdis_pairing_destroy(all.pairing);
    jitdis_tally_destroy(all.tally);
    jitdis_differ_destroy(all.differ);
    jitdis_source_close(all.sources[0]);
    jitdis_source_close(all.sources[1]);
    return all.status;
}

static void make_inputs(void)
{
    static const char source[] = "double g(double); double f(double x) { return g(x) * K; }\n"
                                 "double h(double x) { while (x < K) x = f(x + K * K); return x; }";
    write_file("f.c", source, sizeof source - 1);
    output_of("cc -O2 -g -c -DK=1.5 f.c -o old.o && cc -O2 -c -DK=3 f.c -o new.o && "
              "cc -O2 -g -shared -nostdlib -fPIC -DK=2.5 f.c -o linked.so && "
              "echo '2000 10 mapped' > names.map && echo '55 48 89 e5 5d c3' > pasted.txt && "
              "printf '\\220\\303' > raw.bin && jitdis --format hcf old.o > old.hcf && "
              "mkdir folder && gzip < old.hcf > folder/a.gz && zstd -q " DATA
              "version-1/positions.dump -o folder/b.zst");
    /* Enough samples and names for every table to grow, in code that has a map of its own. */
    output_of("addresses() { jitdis $1 | grep -o '^  0x[0-9a-f]*' | sed 's/$/ f (x)/'; } && "
              "mkdir run && cp " NODE_DUMP " run/jit-7.dump && echo {} > run/record.json && "
              "echo '7f7372be0580 10 mapped' > run/perf-7.map && "
              "addresses " DATA "hs_err-jdk8.log > crash.samples && "
              "addresses " NODE_DUMP " > run/samples.txt && "
              "seq 5000 | sed 's/.*/ 7e000000& f& (lib&.so)/' >> run/samples.txt");
    const char *report = output_of("jitdis hot -n 0 --regions 99 --lines 9999 run");
    assert_contains(report, "; mapped");
    assert_contains(report, "lib5000.so");
}

/* Returns how many runs went wrong. */
static size_t fail_each_in_turn(const struct task *task, size_t number)
{
    struct jitdis_string usual = {0};
    calls = failing_call = live_count = 0;
    REQUIRE(task->run(task, jitdis_string_sink(&usual)) == JITDIS_OK && usual.size);
    forget(usual.text);
    size_t count = calls, wrong = 0, refusals = 0;
    for (failing_call = 1; failing_call <= count; failing_call++) {
        struct jitdis_string output = {0};
        calls = 0;
        enum jitdis_status status = task->run(task, jitdis_string_sink(&output));
        bool is_usual = output.size == usual.size && !memcmp(output.text, usual.text, usual.size);
        our_free(output.text);
        refusals += status == JITDIS_NO_MEMORY;
        if (live_count || (status == JITDIS_OK ? !is_usual : status != JITDIS_NO_MEMORY)) {
            print_error("task %zu, allocation %zu of %zu: status %d, %zu left allocated\n", number,
                        failing_call, count, status, live_count);
            wrong++;
        }
        live_count = 0;
    }
    failing_call = 0;
    free(usual.text);
    REQUIRE(refusals > count / 2);
    return wrong;
}

static void no_failed_allocation_crashes_leaks_or_hides(void **state)
{
    static const struct task tasks[] = {
        {build, JITDIS_FORMAT_TEXT},
        {build, JITDIS_FORMAT_JSON},
        {build, JITDIS_FORMAT_HCF},
        {build, JITDIS_FORMAT_JITDUMP},
        {build, JITDIS_FORMAT_HTML},
        {show, JITDIS_FORMAT_JSON, DATA "version-1/sample.json"},
        {show, JITDIS_FORMAT_TEXT, DATA "version-1/sample.dump"},
        {show, JITDIS_FORMAT_JSON, NODE_DUMP},
        {show, JITDIS_FORMAT_TEXT, DATA "hotspot-x86-64.log"},
        {show, JITDIS_FORMAT_JSON, DATA "hs_err-jdk8.log"},
        {show, JITDIS_FORMAT_TEXT, "old.o"},
        {show, JITDIS_FORMAT_JSON, "linked.so"},
        {show, JITDIS_FORMAT_TEXT, "folder"},
        {show, JITDIS_FORMAT_TEXT, "pasted.txt", "hex"},
        {show, JITDIS_FORMAT_TEXT, "raw.bin", "raw"},
        {show, JITDIS_FORMAT_HTML, DATA "hs_err-jdk8.log"},
        {show, JITDIS_FORMAT_HTML, NODE_DUMP, .samples = "run"},
        {hot, JITDIS_FORMAT_TEXT, DATA "record/version-1", .samples = DATA "record/version-1"},
        {hot, JITDIS_FORMAT_TEXT, "run", .samples = "run"},
        {hot, JITDIS_FORMAT_JSON, "run", .samples = "run"},
        {hot, JITDIS_FORMAT_HTML, "run", .samples = "run"},
        {hot, JITDIS_FORMAT_JSON, DATA "hs_err-jdk8.log", .samples = "crash.samples"},
        {filter, JITDIS_FORMAT_TEXT, DATA "hotspot-x86-64.log"},
        {filter, JITDIS_FORMAT_TEXT, "old.hcf"},
        {diff, JITDIS_FORMAT_TEXT, "new.o"},
        {diff, JITDIS_FORMAT_HTML, "new.o"},
        {diff, JITDIS_FORMAT_MARKDOWN, "new.o"},
        {diff, JITDIS_FORMAT_JSON, "linked.so"},
    };
    make_inputs();
    size_t wrong = 0;
    for (size_t i = 0; i < JD_COUNT(tasks); i++)
        wrong += fail_each_in_turn(&tasks[i], i);
    assert_int_equal(wrong, 0);
}

TEST_MAIN(TEST(no_failed_allocation_crashes_leaks_or_hides))
