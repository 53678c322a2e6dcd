/* What the fuzz targets share. A broken promise aborts, which is what a fuzzer looks for. */
#ifndef FUZZ_FUZZ_H
#define FUZZ_FUZZ_H

#include "base/util.h"
#include "jitdis.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define PROMISE(condition) ((condition) ? (void)0 : break_promise(#condition))
_Noreturn void break_promise(const char *what);

/* The path of a file with these bytes. It holds until the next call. */
const char *as_file(const uint8_t *data, size_t size);

/* Collects output until it is checked. */
struct jitdis_sink collecting_sink(void);
/* Promises that what was collected is text, with no escape sequence but our colours, and forgets
 * it. For JSON, that each line parses. */
void check_collected(enum jitdis_format format);
void check_message(void *user, const char *message);

/* Prints the method in every format, with printers that are kept from one input to the next. */
void print_every_way(const struct jitdis_method *method);

/* Code with a header that picks its instruction set and address. */
struct code {
    enum jitdis_arch arch;
    uint64_t address;
    uint8_t choices; /* for the target to use */
    const uint8_t *bytes;
    size_t size;
};

struct code as_code(const uint8_t *data, size_t size);
struct jitdis_method *as_method(struct code code);

#endif
