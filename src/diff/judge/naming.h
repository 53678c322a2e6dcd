/* What the symbols of two runs say about an address of each. */
#ifndef JD_DIFF_JUDGE_NAMING_H
#define JD_DIFF_JUDGE_NAMING_H

#include "jitdis/diff.h"
#include "model/method.h"

struct jd_symbol;

enum jd_naming {
    JD_NEITHER_NAMED,
    JD_ONE_NAMED,
    JD_NAMED_ALIKE,
    JD_NAMED_AMBIGUOUSLY, /* by a name that other addresses have too */
    JD_NAMED_APART,       /* other names or offsets, and not both at a symbol's start */
    JD_NAMED_OTHER_STARTS,
};

enum {
    JD_NAMING_MEMO_BITS = 11,
    JD_CONSTANT_MEMO_BITS = 11,
    JD_KEPT_CENSUSES = 8,
};

/* All zero is ready for use. */
struct jd_namings {
    struct jd_symbols *tables[2]; /* retained, so that no other table can take their addresses */
    struct jd_image *images[2];   /* likewise */
    uint64_t times[2];
    const struct jd_runtime *runtime; /* of both methods; the unknown one if they disagree */
    uint64_t epoch;
    bool failed; /* memory ran out */

    struct jd_naming_memo {
        uint64_t addresses[2];
        uint64_t epoch;
        enum jd_naming naming;
    } memos[1 << JD_NAMING_MEMO_BITS];

    /* What comparing two constants of the images has come to. */
    struct jd_constant_memo {
        uint64_t addresses[2], end; /* of the references, and of the old constant */
        uint64_t epoch;
        uint64_t query; /* the only one for which it holds; 0: any */
        enum jitdis_reason reason;
    } constants[1 << JD_CONSTANT_MEMO_BITS];
    uint64_t query_count;

    /* The names that a table has more than once. */
    struct jd_census {
        struct jd_symbols *table; /* retained */
        uint64_t *repeated;       /* their hashes, sorted; on the heap */
        size_t count;
        uint64_t
            used; /* of its last use, so that a file's table outlasts those of single methods */
    } censuses[JD_KEPT_CENSUSES];
    uint64_t census_uses;
};

void jd_namings_enter(struct jd_namings *namings, const struct jitdis_method *const methods[2]);
void jd_namings_deinit(struct jd_namings *namings);

/* Whether other addresses have the name of this symbol, which is from that side's table. */
bool jd_is_repeated(struct jd_namings *namings, size_t side, const struct jd_symbol *symbol);

enum jd_naming jd_naming_of(struct jd_namings *namings, uint64_t old_address, uint64_t new_address);

#endif
