/* Timing for the benchmarks. Machines are noisy, so contenders take turns, each keeps its best
 * time, and only ratios from one run mean anything. Any failure ends the program. */
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include "base/util.h"
#include "jitdis.h"

struct contender {
    const char *name;
    void (*run)(void *user);
    void *user;
    double seconds; /* the best so far; starts as 0 */
};

/* Runs each at least three times, and quick ones more often. */
void race(struct contender *contenders, size_t count);

/* The most memory that the last program held at once, its children included. */
size_t peak_megabytes(void);

/* A contender that runs a program, with its output thrown away. `line` is split at blanks. */
struct contender command(const char *name, const char *line);

void print_heading(const char *title);
/* How many times faster `ours` was. `target` is the least that it should be, or 0. */
void print_ratio(const char *input, const struct contender *ours, const struct contender *peer,
                 double target);

/* Goes to a folder for scratch files, and puts the build folder and LLVM's tools on the PATH. */
void enter_workplace(void);
/* The path of a file of the corpus; one that ends in .zst is unpacked into the workplace first. */
const char *corpus_file(const char *name);
void shell(const char *pattern, ...) JD_PRINTF(1, 2);
char *format(const char *format, ...) JD_PRINTF(1, 2);
_Noreturn void give_up(const char *message);

/* Code that nothing was tuned to: the C library, for each ISA that Debian has. Ends with no label.
 */
extern const struct native_library {
    const char *label, *path;
} native_libraries[];

struct methods {
    struct jitdis_method **at;
    size_t count;
};

struct methods read_methods(const char *path);
void free_methods(struct methods methods);

#endif
