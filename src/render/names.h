/* Names for addresses, remembered: a method calls the same few stubs again and again. */
#ifndef JD_RENDER_NAMES_H
#define JD_RENDER_NAMES_H

#include "model/method.h"
#include "model/symbols.h"

struct jd_namings;

struct jd_name {
    const char *text; /* NULL if the address has no name */
    uint32_t size;
    bool is_plain; /* short, and needs no escape in any format */
    uint64_t offset;
};

enum {
    JD_NAME_MEMO_BITS = 10,
    JD_LONGEST_PLAIN_NAME = 512,
};

/* All zero is ready for use. */
struct jd_namer {
    struct jd_symbols *symbols; /* retained, so that no other table can take its address */
    uint64_t time;
    uint32_t table_epoch, method_epoch;

    /* May be set: the caller's own names, which come first and hold for one method. */
    const char *(*ask)(void *user, uint64_t address, uint64_t *offset);
    void *user;
    struct jd_arena *arena; /* lasts for the method */
    JD_VEC(struct jd_symbol) answers;

    struct jd_namings *namings; /* on the heap, once jd_namer_is_ambiguous has needed it */

    struct jd_name_memo {
        uint64_t address;
        struct jd_name name;
        uint32_t epoch; /* the table's, or the method's if the name depends on the time */
        /* For surroundings.c. */
        uint32_t taken; /* the epoch of the last method that took the symbol along */
        const struct jd_symbol *symbol;
        bool is_ambiguous;
    } memos[1 << JD_NAME_MEMO_BITS];
};

void jd_namer_enter(struct jd_namer *namer, const struct jitdis_method *method);
void jd_namer_deinit(struct jd_namer *namer);
/* Whether other addresses have the name of this symbol, which the namer has found for `method`.
 * Running out of memory shows in `arena`. */
bool jd_namer_is_ambiguous(struct jd_namer *namer, const struct jitdis_method *method,
                           const struct jd_symbol *symbol, struct jd_arena *arena);
void jd_namer_learn(struct jd_namer *namer, struct jd_name_memo *memo, uint64_t address);

JD_HOT struct jd_name_memo *jd_memo_of(struct jd_namer *namer, uint64_t address)
{
    struct jd_name_memo *memo =
        &namer->memos[address * 0x9e3779b97f4a7c15U >> (64 - JD_NAME_MEMO_BITS)];
    if (JD_UNLIKELY(memo->address != address ||
                    (memo->epoch != namer->table_epoch && memo->epoch != namer->method_epoch)))
        jd_namer_learn(namer, memo, address);
    return memo;
}

/* The result holds until the next call. */
JD_HOT const struct jd_name *jd_name_of(struct jd_namer *namer, uint64_t address)
{
    return &jd_memo_of(namer, address)->name;
}

#endif
