/* Compiles an integer expression in x to x86-64 or AArch64, prints the annotated code, and runs it.
 *
 *   cc expression_jit.c $(pkg-config --cflags --libs jitdis) -o expression_jit
 *   ./expression_jit '(x + 3) * x - 100 / x' 5 [FOLDER FOR A JITDUMP] */
#include <inttypes.h>
#include <jitdis.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    CODE_ROOM = 1 << 16,
    MOST_SOURCE = 1000, /* so the code, the pool and the marks all fit */
};

/* Instructions for a stack machine with its top in a register. The pool has the numbers, after
 * the address of `divide`. */
#if defined __x86_64__
#define POOL "r12"
#define VARIABLE "rbx"
#define PROLOGUE "\x55\x53\x41\x54\x48\x89\xfb\x49\x89\xf4"
#define EPILOGUE "\x41\x5c\x5b\x5d\xc3"
#define LOAD_X "\x48\x89\xd8"
#define PUSH "\x50\x50"
#define POP_LEFT "\x48\x89\xc6\x5f\x5f"
#define ADD "\x48\x8d\x04\x37"
#define SUBTRACT "\x48\x29\xf7\x48\x89\xf8"
#define MULTIPLY "\x48\x0f\xaf\xc7"
#define CALL_DIVIDE "\x41\xff\x14\x24"
#define LOAD_SLOT(slot) (0x24848b49 | (uint64_t)(slot) * 8 << 32)
#define LOAD_SLOT_SIZE 8
#elif defined __aarch64__
#define POOL "x20"
#define VARIABLE "x19"
#define PROLOGUE "\xf3\x53\xbe\xa9\xfe\x0b\x00\xf9\xf3\x03\x00\xaa\xf4\x03\x01\xaa"
#define EPILOGUE "\xfe\x0b\x40\xf9\xf3\x53\xc2\xa8\xc0\x03\x5f\xd6"
#define LOAD_X "\xe0\x03\x13\xaa"
#define PUSH "\xe0\x0f\x1f\xf8"
#define POP_LEFT "\xe1\x03\x00\xaa\xe0\x07\x41\xf8"
#define ADD "\x00\x00\x01\x8b"
#define SUBTRACT "\x00\x00\x01\xcb"
#define MULTIPLY "\x00\x7c\x01\x9b"
#define CALL_DIVIDE "\x90\x02\x40\xf9\x00\x02\x3f\xd6"
#define LOAD_SLOT(slot) (0xf9400280 | (uint64_t)(slot) << 10)
#define LOAD_SLOT_SIZE 4
#else
#error "this example compiles for x86-64 and AArch64"
#endif

#define EMIT(jit, bytes) emit(jit, bytes, sizeof(bytes) - 1)

struct jit {
    const char *source, *at;
    uint8_t *code;
    int64_t size;
    int64_t pool[MOST_SOURCE];
    int slot_count;
    /* Where the code of each operator lies, for the listing. */
    struct mark {
        int64_t start, end;
        const char *first, *last;
        bool calls;
    } marks[MOST_SOURCE];
    int mark_count;
};

static int64_t divide(int64_t left, int64_t right)
{
    return right == 0 || (right == -1 && left == INT64_MIN) ? 0 : left / right;
}

static void emit(struct jit *jit, const void *bytes, size_t size)
{
    memcpy(jit->code + jit->size, bytes, size);
    jit->size += (int64_t)size;
}

static char peek(struct jit *jit)
{
    jit->at += strspn(jit->at, " ");
    return *jit->at;
}

static bool compile(struct jit *jit, int level);

static bool compile_operand(struct jit *jit)
{
    char first = peek(jit), *end;
    if (first == '(') {
        jit->at++;
        return compile(jit, 0) && *jit->at++ == ')';
    }
    if (first == 'x') {
        jit->at++;
        EMIT(jit, LOAD_X);
        return true;
    }
    jit->pool[jit->slot_count] = strtoll(jit->at, &end, 10);
    emit(jit, &(uint64_t){LOAD_SLOT(jit->slot_count++)}, LOAD_SLOT_SIZE);
    bool is_number = end > jit->at;
    jit->at = end;
    return is_number;
}

/* Level 0 is a sum, 1 a product, 2 an operand. */
static bool compile(struct jit *jit, int level)
{
    if (level == 2)
        return compile_operand(jit);
    peek(jit);
    const char *first = jit->at;
    if (!compile(jit, level + 1))
        return false;
    while (peek(jit) && strchr(level ? "*/" : "+-", *jit->at)) {
        char sign = *jit->at++;
        EMIT(jit, PUSH);
        if (!compile(jit, level + 1))
            return false;
        int64_t start = jit->size;
        EMIT(jit, POP_LEFT);
        if (sign == '+')
            EMIT(jit, ADD);
        else if (sign == '-')
            EMIT(jit, SUBTRACT);
        else if (sign == '*')
            EMIT(jit, MULTIPLY);
        else
            EMIT(jit, CALL_DIVIDE);
        jit->marks[jit->mark_count++] =
            (struct mark){start, jit->size, first, jit->at, sign == '/'};
    }
    return true;
}

static struct jitdis_builder *describe(const struct jit *jit)
{
    char text[MOST_SOURCE + 1];
    struct jitdis_method_options options = {.size = sizeof options, .tier = "baseline"};
    struct jitdis_builder *builder =
        jitdis_builder_create(jit->source, jit->code, (size_t)jit->size, &options);
    jitdis_add_register_alias(builder, POOL, "pp");
    jitdis_add_entry_point(builder, 0, "from C");
    jitdis_add_variable(builder, sizeof PROLOGUE - 1, jit->size, "x", VARIABLE);
    jitdis_add_pool_entry(builder, POOL, 0, "&divide");
    for (int64_t slot = 1; slot < jit->slot_count; slot++) {
        snprintf(text, sizeof text, "the number %" PRId64, jit->pool[slot]);
        jitdis_add_pool_entry(builder, POOL, 8 * slot, text);
    }
    for (const struct mark *mark = jit->marks; mark < jit->marks + jit->mark_count; mark++) {
        int size = (int)(mark->last - mark->first);
        snprintf(text, sizeof text, "%.*s", size - (mark->last[-1] == ' '), mark->first);
        jitdis_add_comment(builder, mark->start, text);
        if (mark->calls)
            jitdis_add_call_site(builder, JITDIS_ENDING_AT, mark->end, "runtime call", "divide");
    }
    return builder;
}

static bool publish(const struct jit *jit, const char *folder, struct jitdis_error *error)
{
    struct jitdis_method *method;
    struct jitdis_printer *printer = NULL;
    struct jitdis_jitdump *dump = NULL;
    bool worked =
        jitdis_builder_finish(describe(jit), error, &method) == JITDIS_OK &&
        jitdis_printer_create(NULL, jitdis_file_sink(stdout), error, &printer) == JITDIS_OK &&
        jitdis_print(printer, method, error) == JITDIS_OK &&
        (!folder || (jitdis_jitdump_open(folder, error, &dump) == JITDIS_OK &&
                     jitdis_jitdump_write(dump, method, error) == JITDIS_OK));
    jitdis_jitdump_close(dump);
    jitdis_printer_destroy(printer);
    jitdis_method_destroy(method);
    return worked;
}

static int fail(const char *message)
{
    fprintf(stderr, "expression_jit: %s\n", message);
    return 1;
}

int main(int count, char **arguments)
{
    struct jit jit = {.slot_count = 1};
    jit.source = jit.at = count > 1 ? arguments[1] : "(x + 3) * x - 100 / x";
    int64_t x = count > 2 ? strtoll(arguments[2], NULL, 10) : 5;
    jit.pool[0] = (intptr_t)divide;
    jit.code = mmap(NULL, CODE_ROOM, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (jit.code == MAP_FAILED)
        return fail("no memory for the code");
    EMIT(&jit, PROLOGUE);
    if (strlen(jit.source) > MOST_SOURCE || !compile(&jit, 0) || *jit.at)
        return fail("give up to 1000 characters of numbers, x, + - * / and parentheses");
    EMIT(&jit, EPILOGUE);
    __builtin___clear_cache((char *)jit.code, (char *)jit.code + jit.size);
    if (mprotect(jit.code, CODE_ROOM, PROT_READ | PROT_EXEC) != 0)
        return fail("the code may not be run");

    struct jitdis_error error;
    if (!publish(&jit, count > 3 ? arguments[3] : NULL, &error))
        return fail(error.message);
    int64_t (*function)(int64_t x, const int64_t *pool);
    memcpy((void *)&function, (const void *)&jit.code, sizeof function);
    printf("x = %" PRId64 " gives %" PRId64 "\n", x, function(x, jit.pool));
    return 0;
}
