/* Ten times the input should take ten times as long, in little more memory than its index needs. */
#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "measure.h"
#include "model/jitdump_layout.h"

enum shape {
    MANY_METHODS,
    ONE_NAME,
    ONE_METHOD,
    SAME_NOTES,
    DISTINCT_NOTES,
    NOTES_IN_JSON,
    NOTES_IN_HCF,  /* as Graal's comments */
    DEBUG_ENTRIES, /* as a runtime's own debug record */
};

enum {
    SMALL_METHOD = 200 /* bytes */
};

static void check(enum jitdis_status status, const struct jitdis_error *error)
{
    if (status != JITDIS_OK)
        give_up(error->message);
}

static const struct jitdis_method *next_small(struct methods real, size_t *next)
{
    while (jitdis_method_size(real.at[++*next % real.count]) > SMALL_METHOD)
        continue;
    return real.at[*next % real.count];
}

static uint8_t *join_methods(struct methods real, size_t size)
{
    uint8_t *code = malloc(size);
    if (!code)
        give_up("out of memory");
    for (size_t i = 0, done = 0, piece; done < size; i = (i + 1) % real.count, done += piece) {
        piece = JD_MIN(jitdis_method_size(real.at[i]), size - done);
        memcpy(code + done, jitdis_method_code(real.at[i]), piece);
    }
    return code;
}

/* Our writer would put them in its annex. Each has a line of its own. */
static void write_debug_entries(FILE *file, size_t count)
{
    static const char source[] = "app.js", name_and_code[] = "f\0\x90\xc3";
    const uint64_t address = 0x10000000, entry_size = 16 + sizeof source;
    const uint32_t header[JD_JITDUMP_HEADER_SIZE / 4] = {JD_JITDUMP_MAGIC, 1,
                                                         JD_JITDUMP_HEADER_SIZE, EM_X86_64};
    const uint64_t debug[] = {JD_RECORD_DEBUG | (32 + count * entry_size) << 32, 1, address, count};
    const uint64_t load[] = {
        JD_RECORD_LOAD | (uint64_t)(56 + 4) << 32, 1, 0, address, address, 2, 0};
    fwrite(header, sizeof header, 1, file);
    fwrite(debug, sizeof debug, 1, file);
    for (size_t i = 0; i < count; i++) {
        fwrite((const uint64_t[]){address, i + 1}, 16, 1, file);
        fwrite(source, sizeof source, 1, file);
    }
    fwrite(load, sizeof load, 1, file);
    fwrite(name_and_code, 4, 1, file);
}

static void write_methods(FILE *file, enum shape shape, size_t count, struct methods real)
{
    struct jitdis_error error;
    struct jitdis_printer *printer;
    struct jitdis_print_options print = {sizeof print, shape == NOTES_IN_JSON ? JITDIS_FORMAT_JSON
                                                       : shape == NOTES_IN_HCF
                                                           ? JITDIS_FORMAT_HCF
                                                           : JITDIS_FORMAT_JITDUMP};
    check(jitdis_printer_create(&print, jitdis_file_sink(file), &error, &printer), &error);

    uint8_t *joined = shape == ONE_METHOD ? join_methods(real, count) : NULL;
    for (size_t i = 0, next = 0; i < (shape <= ONE_NAME ? count : 1); i++) {
        char name[64];
        snprintf(name, sizeof name, "JS:^function%zu app.js", shape == ONE_NAME ? 0 : i);
        const struct jitdis_method *small = next_small(real, &next);
        struct jitdis_method_options options = {sizeof options, JITDIS_ARCH_X86_64,
                                                0x10000000 + 256 * i};
        struct jitdis_builder *builder =
            jitdis_builder_create(name, joined ? joined : jitdis_method_code(small),
                                  joined ? count : jitdis_method_size(small), &options);
        for (size_t note = 0; shape >= SAME_NOTES && note < count; note++)
            jitdis_add_comment(builder, 0,
                               shape == SAME_NOTES ? "a note" : format("note %zu", note));
        struct jitdis_method *method;
        check(jitdis_builder_finish(builder, &error, &method), &error);
        if (i == 0)
            check(jitdis_print_start(printer, method, &error), &error);
        check(jitdis_print(printer, method, &error), &error);
        jitdis_method_destroy(method);
    }
    free(joined);
    jitdis_printer_destroy(printer);
}

/* `count` is of methods, bytes or notes. */
static void write_dump(const char *path, enum shape shape, size_t count, struct methods real)
{
    FILE *file = fopen(path, "wb");
    if (!file)
        give_up("cannot write in the workplace");
    if (shape == DEBUG_ENTRIES)
        write_debug_entries(file, count);
    else
        write_methods(file, shape, count, real);
    fclose(file);
}

/* In another process, because a program's peak memory starts from that of its parent. */
static void write_dumps(enum shape shape, size_t count)
{
    fflush(stdout);
    pid_t writer = fork();
    if (writer == 0) {
        struct methods real = read_methods(corpus_file("large/tsc-x64.dump.zst"));
        write_dump("tenth.dump", shape, count / 10, real);
        write_dump("whole.dump", shape, count, real);
        _exit(0);
    }
    int status;
    if (writer < 0 || waitpid(writer, &status, 0) != writer || status != 0)
        give_up("cannot write the dumps");
}

static void compare_sizes(const char *label, const char *name, const char *small, const char *large)
{
    struct contender sizes[] = {command("a tenth of it", small), command(name, large)};
    race(sizes, JD_COUNT(sizes));
    printf("  %-26s %-6s %8.0f ms, %4.1f times as long as a tenth of it, %5zu MB at most\n", label,
           name, 1e3 * sizes[1].seconds, sizes[1].seconds / sizes[0].seconds, peak_megabytes());
    fflush(stdout);
}

int main(void)
{
    static const struct {
        const char *label;
        enum shape shape;
        size_t count;
    } rows[] = {
        {"a million methods", MANY_METHODS, 1000000},
        {"10,000 with one name", ONE_NAME, 10000},
        {"one 64 MB method", ONE_METHOD, 64 << 20},
        {"a million notes in a place", SAME_NOTES, 1000000},
        {"  all different", DISTINCT_NOTES, 1000000},
        {"  as JSON", NOTES_IN_JSON, 1000000},
        {"  as HexCodeFile comments", NOTES_IN_HCF, 1000000},
        {"  as debug entries", DEBUG_ENTRIES, 1000000},
    };
    enter_workplace();
    puts("\nScale");
    for (size_t i = 0; i < JD_COUNT(rows); i++) {
        write_dumps(rows[i].shape, rows[i].count);
        compare_sizes(rows[i].label, "show", "jitdis tenth.dump", "jitdis whole.dump");
        compare_sizes(rows[i].label, "diff", "jitdis diff tenth.dump tenth.dump",
                      "jitdis diff whole.dump whole.dump");
    }

    shell("rm tenth.dump whole.dump; echo 'for i in $(seq $1); do cat %s; done | jitdis list' > "
          "pipe.sh",
          corpus_file("hotspot/medium-jdk17-x86_64.log.zst"));
    compare_sizes("a 2 GB log from a pipe", "list", "sh pipe.sh 30", "sh pipe.sh 300");
    return 0;
}
