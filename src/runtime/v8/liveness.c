/* Whether V8 still has a method. Dead code keeps its bytes until the place is needed, but its
 * pointers are no longer kept up to date, and would give the names of other objects. */
#include "runtime/v8/heap.h"

enum {
    HEADER_WORDS = 8,
    CODE_WORDS = 16,
    CODE_ALIGNMENT = 32, /* or a multiple of it */
    PLACES = JD_V8_PAGE_SIZE / CODE_ALIGNMENT,
};

/* The header before the instructions leads to a Code object, which leads back. */
static bool has_code_object(struct jd_v8 *v8, uint64_t address)
{
    struct jd_live *live = v8->live;
    uint64_t header[HEADER_WORDS], fields[CODE_WORDS];
    if (live->read(live, address - sizeof header, header, sizeof header) != sizeof header)
        return false;
    for (size_t i = JD_COUNT(header); i-- > 0;) {
        size_t size = jd_v8_type_of(v8, header[i]) == v8->at.type_code
                          ? live->read(live, header[i] - 1, fields, sizeof fields)
                          : 0;
        if (memmem(fields, size, &address, sizeof address))
            return true;
    }
    return false;
}

/* The sweeper marks only the start of a free stretch, by a map and a size. Returns a bit for each
 * place in the page at which code could start. */
static const uint8_t *find_free_places(struct jd_v8 *v8, uint64_t page)
{
    struct jd_live *live = v8->live;
    const struct jd_naming *known = jd_memo_find(&live->round, JD_ASK_FREE_SPACE, page);
    if (known)
        return (const void *)known->symbol;
    uint8_t *bits = jd_arena_zeroed(&live->round.arena, PLACES / 8, 1);
    struct jd_arena scratch = {0};
    uint64_t *words = jd_arena_zeroed(&scratch, JD_V8_PAGE_SIZE, 1), end = 0;
    const size_t piece = 4096; /* the page has a guard after its header */
    for (size_t at = 0, size; words && at < JD_V8_PAGE_SIZE; at += size ? size : piece)
        size = live->read(live, page + at, (char *)words + at, JD_V8_PAGE_SIZE - at);
    for (size_t at = 0; bits && words && at < JD_V8_PAGE_SIZE - JD_V8_WORD; at += JD_V8_WORD) {
        if (words[at / JD_V8_WORD] == v8->isolate.free_space_map &&
            !(uint32_t)words[at / JD_V8_WORD + 1])
            end = JD_MAX(end, at + (words[at / JD_V8_WORD + 1] >> 32));
        if (at < end && at % CODE_ALIGNMENT == 0)
            bits[at / CODE_ALIGNMENT / 8] |= (uint8_t)(1 << at / CODE_ALIGNMENT % 8);
    }
    jd_arena_deinit(&scratch);
    jd_memo_put(&live->round, JD_ASK_FREE_SPACE, page,
                (struct jd_naming){(const void *)bits, NULL, 0});
    return bits;
}

/* Code whose objects have died is given up, and gets undefined in place of each. */
static bool is_cleared(struct jd_v8 *v8, const struct jitdis_method *method, const uint8_t *code)
{
    const uint8_t *old = jitdis_method_code(method), *end = code + jitdis_method_size(method);
    for (const uint8_t *at = code;
         (at = memmem(at, (size_t)(end - at), &v8->isolate.undefined, JD_V8_WORD)); at++)
        if (memcmp(at, old + (at - code), JD_V8_WORD) != 0)
            return true;
    return false;
}

bool jd_v8_is_alive(struct jd_v8 *v8, const struct jitdis_method *method, const uint8_t *code)
{
    uint64_t address = jitdis_method_address(method);
    if (v8->at.type_instructions && !has_code_object(v8, address))
        return false;
    if (!v8->isolate.address)
        return true;
    size_t place = address % JD_V8_PAGE_SIZE / CODE_ALIGNMENT;
    const uint8_t *free_places = find_free_places(v8, address - address % JD_V8_PAGE_SIZE);
    return free_places && !(free_places[place / 8] >> place % 8 & 1) &&
           !is_cleared(v8, method, code);
}
