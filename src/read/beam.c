#include "read/beam.h"

enum {
    WORD = 8,
    FUNCTION_INFO_SIZE = 32,
};

static bool ends_with(const char *name, const char *suffix)
{
    size_t size = strlen(name), suffix_size = strlen(suffix);
    return size > suffix_size && strcmp(name + size - suffix_size, suffix) == 0;
}

/* Pointers and terms leave their top 16 bits clear, which eight bytes of code seldom do. */
static bool is_term(const struct jd_segment *code, size_t offset)
{
    return offset + WORD <= code->size && jd_load(code->bytes + offset, WORD, false) >> 48 == 0;
}

static void add_data(struct jitdis_method *method, size_t start, size_t size)
{
    JD_APPEND(&method->arena, method->regions,
              (struct jd_region){.address = jitdis_method_address(method) + start, .size = size});
}

static size_t end_of_terms(const struct jd_segment *code, size_t offset)
{
    while (is_term(code, offset))
        offset += WORD;
    return offset;
}

/* On AArch64, code goes on between the pools. A pool starts with more than 32 bits: a branch and
 * the zeros that align the pool would pass for a small term. */
static void add_pools(struct jitdis_method *method, const struct jd_segment *code)
{
    for (size_t start = -code->address % WORD, end; start < code->size; start = end + WORD) {
        end = is_term(code, start) && jd_load(code->bytes + start, WORD, false) >> 32
                  ? end_of_terms(code, start)
                  : start;
        if (end - start > WORD)
            add_data(method, start, end - start);
    }
}

void jd_mark_beam_data(struct jitdis_method *method)
{
    const struct jd_segment *code = &method->segments.at[0];
    size_t after_info = WORD + FUNCTION_INFO_SIZE; /* a call comes first */
    if (ends_with(method->name, "-CodeInfoPrologue") && code->size > after_info + 2) {
        add_data(method, WORD, FUNCTION_INFO_SIZE);
        /* x86 jumps over a flag byte and the call for a breakpoint. */
        if (memcmp(code->bytes + after_info, "\xeb\x06", 2) == 0)
            add_data(method, after_info + 2, 1);
    } else if (ends_with(method->name, "::codeHeader")) {
        add_data(method, 0, end_of_terms(code, 0));
    } else if (ends_with(method->name, "::codeFooter")) {
        add_pools(method, code);
    }
}
