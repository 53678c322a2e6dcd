/* Why V8's optimized code would deoptimize. While it is being profiled, V8 records that for each
 * exit among the code's relocations. */
#include "runtime/roles.h"
#include "runtime/v8/heap.h"

enum {
    HEADER_WORDS = 8, /* before the instructions, or at the start of a Code object */
    LARGEST_TABLE = 1 << 20,
    GROUP_SIZE = 6 + 6 + 3 + 6,
    REASON_AT = 6 + 6 + 2,
    MODE_STEP = 4,
};

/* Relocations are written from the end of their array. An exit has four in a row, each a mode, the
 * distance from the one before, and data: the script's offset, the inlining, the reason in one
 * byte, and an ID. The modes' numbers change between releases, but follow one another. */
static bool is_group(const uint8_t *end)
{
    const uint8_t *first = end - 1;
    return (*first & 3) == 3 && first[-6] == *first + MODE_STEP && !first[-7] &&
           first[-12] == *first + 2 * MODE_STEP && !first[-13] &&
           first[-15] == *first + 3 * MODE_STEP && !first[-16];
}

struct reasons {
    JD_VEC(uint8_t) all;
};

static void read_reasons(struct jd_v8 *v8, uint64_t array, struct jd_arena *arena,
                         struct reasons *reasons)
{
    uint64_t size = jd_v8_field(v8, array, v8->at.array_length) >> 32;
    uint8_t *bytes =
        size >= GROUP_SIZE && size <= LARGEST_TABLE ? jd_arena_alloc(arena, size) : NULL;
    if (!bytes || v8->live->read(v8->live, array - 1 + v8->at.array_data, bytes, size) != size)
        return;
    while (size >= GROUP_SIZE) {
        bool is_exit = is_group(bytes + size);
        if (is_exit)
            JD_APPEND(arena, reasons->all, bytes[size - 1 - REASON_AT]);
        size -= is_exit ? GROUP_SIZE : 1;
    }
}

/* The array hangs from the header before the instructions, or from the Code object named there. */
static struct reasons find_reasons(struct jd_v8 *v8, uint64_t code, struct jd_arena *arena)
{
    struct reasons reasons = {0};
    uint64_t words[2 * HEADER_WORDS] = {0};
    size_t half = sizeof words / 2;
    v8->live->read(v8->live, code - half, words, half);
    size_t first = HEADER_WORDS - 1;
    while (first > 0 &&
           (words[first] % JD_V8_WORD != 1 ||
            jd_v8_type_of(v8, code - half + first * JD_V8_WORD + 1) != v8->at.type_instructions))
        first--;
    for (size_t i = first; i < JD_COUNT(words) && !reasons.all.count; i++) {
        unsigned type = jd_v8_type_of(v8, words[i]);
        if (type == v8->at.type_code && i < HEADER_WORDS)
            v8->live->read(v8->live, words[i] - 1, words + HEADER_WORDS, half);
        else if (type == v8->at.type_bytes || (type && type == v8->at.type_trusted_bytes))
            read_reasons(v8, words[i], arena, &reasons);
    }
    return reasons;
}

/* On AArch64 the exits call a jump in the method, which loads its target through the root register.
 */
static const char *entry_of(struct jd_v8 *v8, const struct jd_sites *sites,
                            const struct jd_site *site)
{
    if (site->flow != JD_FLOW_CALL)
        return NULL;
    if (site->reference == JD_REFERS_TO_CODE)
        site = jd_site_holding(sites, site->target);
    if (!site || !jd_is_plain_memory(&site->memory) ||
        !jd_is_base_register(sites->method, site->memory.reg.number))
        return NULL;
    const char *name = jd_v8_name_slot(v8, site->memory.value).symbol;
    return name ? jd_after_prefix(name, "Builtin:DeoptimizationEntry_") : NULL;
}

struct exit {
    uint64_t address;
    bool is_eager;
};

void jd_v8_add_reasons(struct jd_v8 *v8, const struct jd_sites *sites)
{
    struct jd_arena arena = {0};
    JD_VEC(struct exit) exits = {0};
    for (const struct jd_site *site = sites->at; site < sites->at + sites->count; site++) {
        const char *entry = entry_of(v8, sites, site);
        if (entry)
            JD_APPEND(&arena, exits, (struct exit){site->address, strcmp(entry, "Eager") == 0});
    }
    struct reasons reasons = exits.count
                                 ? find_reasons(v8, jitdis_method_address(sites->method), &arena)
                                 : (struct reasons){0};
    for (size_t i = 0; reasons.all.count == exits.count && i < exits.count; i++) {
        /* A lazy exit is taken for a cause outside the method, which its record does not know. */
        const char *reason =
            exits.at[i].is_eager ? jd_v8_name_at(v8, v8->reasons, reasons.all.at[i]) : NULL;
        if (reason)
            jd_add_naming(sites, exits.at[i].address,
                          (struct jd_naming){reason, "deopt_reason", 0});
    }
    jd_arena_deinit(&arena);
}
