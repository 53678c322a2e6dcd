/* The plug-in, called as HotSpot, jhsdb and hcfdis call it. The code is x86-64. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "hsdis.h"
#include "support.h"

#if defined __SANITIZE_ADDRESS__ || defined __SANITIZE_THREAD__
#define IS_SANITIZED 1
#else
#define IS_SANITIZED 0
#endif

#define PLUGIN BUILD_DIR "/" HSDIS_FILE
#define PATCH_SITE "e916000000 0000000000 50 c3  48b80000000000000000 b8000f050a c3"
#define OPENING "<insns 1000><mach i386:x86-64><format 8>"

enum {
    BASE = 0x1000,
    PAGE = 4096,
};

static atomic_uint forbidden_calls;
static _Thread_local bool is_in_plugin;

#if IS_SANITIZED
/* The decoders last as long as the process, in memory that the leak checker does not search. */
JITDIS_EXPORT const char *suppressions(void) __asm__("__lsan_default_suppressions");
const char *suppressions(void)
{
    return "leak:" HSDIS_FILE;
}
#else
#define WATCH(type, name, real_name, parameters, arguments)                                        \
    type real_##name parameters __asm__(real_name);                                                \
    JITDIS_EXPORT type watched_##name parameters __asm__(#name);                                   \
    type watched_##name parameters                                                                 \
    {                                                                                              \
        forbidden_calls += is_in_plugin;                                                           \
        return real_##name arguments;                                                              \
    }
WATCH(void *, malloc, "__libc_malloc", (size_t size), (size))
WATCH(void *, calloc, "__libc_calloc", (size_t count, size_t size), (count, size))
WATCH(void *, realloc, "__libc_realloc", (void *memory, size_t size), (memory, size))

JITDIS_EXPORT int watched_lock(pthread_mutex_t *mutex) __asm__("pthread_mutex_lock");
int watched_lock(pthread_mutex_t *mutex)
{
    forbidden_calls += is_in_plugin;
    return ((int (*)(pthread_mutex_t *))dlsym(RTLD_NEXT, "pthread_mutex_lock"))(mutex);
}
#endif

static void *entry_point(const char *name)
{
    void *library = dlopen(PLUGIN, RTLD_NOW);
    if (!library)
        FAIL("%s", dlerror());
    return dlsym(library, name);
}

static hsdis_decode_virtual_fn *decode(void)
{
    return (hsdis_decode_virtual_fn *)entry_point("decode_instructions_virtual");
}

/* Events as <tag argument>, and each piece of text in brackets. */
struct transcript {
    char text[4096], *end;
    bool names_addresses;
};

static void *transcribe_event(void *user, const char *event, void *argument)
{
    struct transcript *transcript = user;
    int size = (int)strcspn(event, " ");
    if (strcmp(event, "mach name='%s'") == 0)
        transcript->end += sprintf(transcript->end, "<mach %s>", (char *)argument);
    else
        transcript->end += sprintf(transcript->end, "<%.*s %zx>", size, event, (size_t)argument);
    return transcript->names_addresses && strcmp(event, "addr/") == 0 ? argument : NULL;
}

JD_PRINTF(2, 3) static int transcribe_text(void *user, const char *format, ...)
{
    struct transcript *transcript = user;
    REQUIRE(strcmp(format, "%s") == 0 || strcmp(format, "\n") == 0);
    va_list arguments;
    va_start(arguments, format);
    const char *text = *format == '%' ? va_arg(arguments, const char *) : format;
    va_end(arguments);
    transcript->end += sprintf(transcript->end, "[%s]", text);
    return 0;
}

static char *transcribe(const char *hex, const char *options, bool names_addresses, int newline)
{
    struct transcript *transcript = allocate(sizeof *transcript);
    *transcript = (struct transcript){.end = transcript->text, .names_addresses = names_addresses};
    struct bytes code = from_hex(hex);
    void *end = decode()(BASE, BASE + code.size, code.at, code.size, transcribe_event, transcript,
                         transcribe_text, transcript, options, newline);
    assert_int_equal((uintptr_t)end, BASE + code.size);
    return transcript->text;
}

static void events_and_text_come_in_order(void **state)
{
    static const struct {
        const char *why, *hex, *options;
        bool names_addresses;
        int newline;
        const char *want;
    } rows[] = {
        {"an empty range", "", "", true, 0, ""},
        {"one piece of text each, in AT&T syntax", "55 4889e5", "", true, 0,
         "<insn 1000>[pushq  %rbp]</insn 1001><insn 1001>[movq   %rsp,%rbp]</insn 1004>"},
        {"the host names a target", "e8fb0f0000", NULL, true, 0,
         "<insn 1000>[callq  ]<addr/ 2000></insn 1005>"},
        {"the host declines, as hcfdis does", "e8fb0f0000", "", false, 0,
         "<insn 1000>[callq  ]<addr/ 2000>[0x2000]</insn 1005>"},
        {"address 0 is never sent", "e8fbefffff", "", true, 0,
         "<insn 1000>[callq  0x0]</insn 1005>"},
        {"a pc-relative operand", "488b05f9000000", "", true, 0,
         "<insn 1000>[movq   0xf9(%rip),%rax  # ]<addr/ 1100></insn 1007>"},
        {"newlines", "90 c3", "", true, 1,
         "<insn 1000>[nop]</insn 1001>[\n]<insn 1001>[retq]</insn 1002>[\n]"},
        {"a prefix is no instruction", "f0830424 00", "", true, 0,
         "<insn 1000>[lock addl $0x0,(%rsp)]</insn 1005>"},
        {"bytes that are none are shown, and do not stop it", "06 c3 e8", "", true, 0,
         "<insn 1000>[(bad)  0x06]</insn 1001><insn 1001>[retq]</insn 1002>"
         "<insn 1002>[(bad)  0xe8]</insn 1003>"},
        {"among the JVM's own words", "4889e5", "show-pc,,intel,mach=amd64", true, 0,
         "<insn 1000>[mov    rbp,rsp]</insn 1003>"},
        {"the last syntax wins", "4889e5", "intel att", true, 0,
         "<insn 1000>[movq   %rsp,%rbp]</insn 1003>"},
        {"only whole words count", "4889e5", "intelligent,unhelpful,%n", true, 0,
         "<insn 1000>[movq   %rsp,%rbp]</insn 1003>"},
    };
    for (size_t i = 0; i < JD_COUNT(rows); i++) {
        char *got =
            transcribe(rows[i].hex, rows[i].options, rows[i].names_addresses, rows[i].newline);
        if (strcmp(got, format(OPENING "%s", rows[i].want)) != 0)
            FAIL("%s: got %s", rows[i].why, got);
    }
    assert_contains(transcribe("c0035fd6", "mach=aarch64", true, 0),
                    "<mach aarch64><format 8><insn 1000>[ret]</insn 1004>");
    assert_contains(transcribe("48", "mach=i386:intel", true, 0),
                    "<mach i386><format 8><insn 1000>[dec    eax]");
    assert_contains(transcribe("c3", "mach=vax", true, 0), "cannot decode");
    assert_contains(transcribe("c3", "mach=vax", true, 0), "0xc3");
    assert_contains(transcribe("c3", "help", true, 0), "  intel  ");
    assert_contains(transcribe("c3", "help", true, 0), "[retq]");
}

static void data_does_not_derail_it(void **state)
{
    static const struct {
        const char *why, *hex, *want;
    } rows[] = {
        {"C1's jump leaves the tail of a movabs", PATCH_SITE,
         "<insn 1005>[db     0x00,0x00,0x00,0x00,0x00  # rest of the instruction under the patch "
         "jump]</insn 100a><insn 100a>[pushq  %rax]"},
        {"a literal keeps its bits", "f20f100501000000 c3 010000000000f87f c3",
         "<insn 1009>[dq     0x7ff8000000000001]</insn 1011><insn 1011>[retq]"},
        {"a trampoline's address", "ff2500000000 e800b848007f0000 c3",
         "<insn 1006>[dq     0x00007f0048b800e8]</insn 100e><insn 100e>[retq]"},
        {"Graal's switch table",
         "83f801 7719 4c8d150a000000 49630482 4901c2 41ffe2 08000000 09000000 c3 c3",
         "<insn 101a>[dd     0x00000009  # case 1: 0x101f]</insn 101e><insn 101e>[retq]"},
    };
    for (size_t i = 0; i < JD_COUNT(rows); i++) {
        char *got = transcribe(rows[i].hex, "", true, 0);
        if (!strstr(got, rows[i].want))
            FAIL("%s: got %s", rows[i].why, got);
    }
}

static void the_short_form_decodes_in_place(void **state)
{
    static unsigned char code[] = {0x55, 0xc3};
    struct transcript transcript = {.end = transcript.text};
    void *end = ((hsdis_decode_fn *)entry_point("decode_instructions"))(
        code, code + 2, transcribe_event, &transcript, transcribe_text, &transcript, "intel");
    assert_ptr_equal(end, code + 2);
    assert_contains(transcript.text, format("<insn %zx>[push   rbp]</insn %zx><insn", (size_t)code,
                                            (size_t)code + 1));
}

/* Runs `job` in a child process, and returns what that printed. */
static char *output_of_child(void (*job)(hsdis_decode_virtual_fn *))
{
    hsdis_decode_virtual_fn *function = decode();
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        if (freopen("child.txt", "w", stdout) && setvbuf(stdout, NULL, _IONBF, 0) == 0)
            job(function);
        _exit(0);
    }
    int status;
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
    return (char *)read_file("child.txt").at;
}

static void print_with_no_streams(hsdis_decode_virtual_fn *function)
{
    unsigned char code[] = {0x55, 0xeb, 0xfd};
    function(BASE, BASE + 3, code, 3, NULL, NULL, NULL, NULL, "", 1);
}

static void streams_stand_in_for_callbacks(void **state)
{
    assert_string_equal(output_of_child(print_with_no_streams), "pushq  %rbp\njmp    0x1000\n");

    FILE *file = fopen("out.xml", "w");
    REQUIRE(file);
    decode()(BASE, BASE + 2, from_hex("ebfe").at, 2, NULL, file, NULL, file, "", 1);
    fclose(file);
    assert_string_equal(read_file("out.xml").at,
                        "<dis:insns><dis:mach name='i386:x86-64'><dis:format bytes-per-line='0x8'/>"
                        "<dis:insn>jmp    <dis:addr/>0x1000  # not linked yet</dis:insn>\n");
}

/* A call whose callbacks only take notes, so that it is safe on any thread. */
struct call {
    hsdis_decode_virtual_fn *function;
    struct bytes code;
    const char *options;
    pthread_barrier_t *meeting; /* where it waits, amid its first instruction */
    uintptr_t next;
    uint64_t hash;
    size_t gaps, longest_text;
};

static void *note_event(void *user, const char *event, void *argument)
{
    struct call *call = user;
    if (strcmp(event, "insn") == 0) {
        call->gaps += (uintptr_t)argument != call->next;
        if (call->meeting && call->next == BASE)
            pthread_barrier_wait(call->meeting);
    } else if (strcmp(event, "/insn") == 0) {
        call->gaps += (uintptr_t)argument <= call->next;
        call->next = (uintptr_t)argument;
    }
    return NULL;
}

static int note_text(void *user, const char *format, ...)
{
    struct call *call = user;
    va_list arguments;
    va_start(arguments, format);
    const char *text = va_arg(arguments, const char *);
    va_end(arguments);
    call->longest_text = JD_MAX(call->longest_text, strlen(text));
    for (; *text; text++)
        call->hash = call->hash * 31 + (unsigned char)*text;
    return 0;
}

static void *make_call(void *user)
{
    struct call *call = user;
    call->next = BASE;
    is_in_plugin = true;
    call->function(BASE, BASE + call->code.size, call->code.at, call->code.size, note_event, call,
                   note_text, call, call->options, 0);
    is_in_plugin = false;
    return NULL;
}

static void assert_covered(const struct call *call)
{
    assert_int_equal(call->gaps, 0);
    assert_int_equal(call->next, BASE + call->code.size);
}

/* With a fair share of AVX-512, whose long text makes LLVM allocate. */
static struct bytes random_code(uint8_t *bytes, size_t size, uint64_t seed)
{
    static const uint8_t long_one[] = {0x62, 0x03, 0x0d, 0xc7, 0x25, 0xbc, 0xf7};
    for (size_t i = 0; i < size; i++) {
        bytes[i] = (uint8_t)next_random(&seed);
        if (i >= sizeof long_one && next_random(&seed) % 64 == 0)
            memcpy(bytes + i - sizeof long_one, long_one, sizeof long_one);
    }
    return (struct bytes){bytes, size};
}

static void it_reads_nothing_outside_the_buffer(void **state)
{
    uint8_t *pages = mmap(NULL, 3 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(pages != MAP_FAILED && mprotect(pages + PAGE, PAGE, PROT_READ | PROT_WRITE) == 0);
    for (uint64_t seed = 0; seed < 2000; seed++) {
        size_t size = 1 + seed / 2 % 300;
        uint8_t *bytes = pages + (seed % 2 ? PAGE : 2 * PAGE - size);
        struct call call = {decode(), random_code(bytes, size, seed), ""};
        make_call(&call);
        assert_covered(&call);
    }
    /* A buffer that is shorter than the range. */
    struct call call = {.next = BASE};
    void *end = decode()(BASE, BASE + 100, pages + 2 * PAGE - 9, 9, note_event, &call, note_text,
                         &call, "", 0);
    assert_int_equal((uintptr_t)end, BASE + 9);
    munmap(pages, 3 * PAGE);
}

/* Each branch costs the analysis tens of bytes, and it has 16 MB. */
static void a_huge_range_is_swept(void **state)
{
    struct call call = {decode(), {allocate(2 << 20), 2 << 20}, ""};
    for (size_t i = 0; i < call.code.size; i += 2)
        call.code.at[i] = 0x74;
    memcpy(call.code.at, from_hex(PATCH_SITE).at, from_hex(PATCH_SITE).size);
    make_call(&call);
    assert_true(call.longest_text < 40); /* the analysis would have commented on that */
    assert_covered(&call);
    assert_int_equal(forbidden_calls, 0);
}

/* All are inside the plug-in at once, so one that waited for another would wait for ever. Most of
 * them have to set a decoder up, which is the deepest that the stack gets. */
static void threads_with_small_stacks_need_no_heap_or_lock(void **state)
{
    enum {
        THREADS = 40,
        SIZE = 8000,
    };
    struct call calls[THREADS], alone[THREADS];
    pthread_t threads[THREADS];
    pthread_barrier_t meeting;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    REQUIRE(IS_SANITIZED || pthread_attr_setstacksize(&attributes, 20 << 10) == 0);
    for (int round = 0; round < 3; round++) {
        pthread_barrier_init(&meeting, NULL, THREADS);
        for (size_t i = 0; i < THREADS; i++) {
            calls[i] = alone[i] =
                (struct call){decode(), random_code(allocate(SIZE), SIZE, round * THREADS + i),
                              i % 3 ? "" : "intel"};
            calls[i].meeting = &meeting;
            REQUIRE(pthread_create(&threads[i], &attributes, make_call, &calls[i]) == 0);
        }
        for (size_t i = 0; i < THREADS; i++) {
            make_call(&alone[i]);
            pthread_join(threads[i], NULL);
            assert_covered(&calls[i]);
            assert_int_equal(calls[i].hash, alone[i].hash);
            assert_true(calls[i].longest_text > 64);
        }
        pthread_barrier_destroy(&meeting);
    }
    pthread_attr_destroy(&attributes);
    assert_int_equal(forbidden_calls, 0);
}

/* Calls again from inside each call, as a crash amid a listing does, with no memory to be had. */
static void *call_again(void *user, const char *event, void *argument)
{
    static int depth;
    (void)argument;
    unsigned char code[] = {0x55, 0xc3};
    if (strcmp(event, "insn") == 0 && depth++ < 100)
        ((hsdis_decode_virtual_fn *)user)(BASE, BASE + 2, code, 2, call_again, user, NULL, NULL, "",
                                          1);
    return NULL;
}

static void nest_without_memory(hsdis_decode_virtual_fn *function)
{
    if (setrlimit(RLIMIT_DATA, &(struct rlimit){1, 1}) == 0)
        call_again((void *)function, "insn", NULL);
}

static void without_memory_it_still_shows_the_bytes(void **state)
{
    if (IS_SANITIZED)
        skip();
    char *text = output_of_child(nest_without_memory);
    size_t decoded = count_of(text, "pushq  %rbp\n");
    assert_in_range(decoded, 1, 99);
    assert_int_equal(count_of(text, "db     0x55,0xc3  # not decoded\n"), 100 - decoded);
}

static void it_needs_only_the_c_library(void **state)
{
    assert_string_equal(output_of("llvm-nm -Dj --defined-only '%s'", PLUGIN),
                        "decode_instructions\ndecode_instructions_virtual\n");
    assert_string_equal(output_of("llvm-readelf -d '%s' | sed -n '/libc\\.so/s/.*/libc/p; /NEEDED/"
                                  "{/libm\\.so\\|ld-linux\\|san\\.so/!p}'",
                                  PLUGIN),
                        "libc\n");
}

TEST_MAIN_IF(HSDIS_ARCH == JITDIS_ARCH_X86_64, TEST(events_and_text_come_in_order),
             TEST(data_does_not_derail_it), TEST(the_short_form_decodes_in_place),
             TEST(streams_stand_in_for_callbacks), TEST(it_reads_nothing_outside_the_buffer),
             TEST(a_huge_range_is_swept), TEST(without_memory_it_still_shows_the_bytes),
             TEST(threads_with_small_stacks_need_no_heap_or_lock),
             TEST(it_needs_only_the_c_library))
