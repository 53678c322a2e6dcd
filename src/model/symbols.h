/* Names for addresses. Runtimes reuse addresses, so a look-up is by address and time.
 * A table is filled by one thread, then sealed; after that any thread may search it. */
#ifndef JD_MODEL_SYMBOLS_H
#define JD_MODEL_SYMBOLS_H

#include "base/util.h"

struct jd_symbol {
    uint64_t address;
    uint64_t time; /* from when it holds; 0: always */
    const char *name;
    uint32_t size; /* 0 names just the one address */
    uint32_t name_size;
    bool is_ambiguous; /* addresses that this table lacks have the name too */
};

struct jd_symbols;

/* With one reference. NULL if memory ran out. */
struct jd_symbols *jd_symbols_create(void);
/* Both accept NULL. */
struct jd_symbols *jd_symbols_retain(struct jd_symbols *symbols);
void jd_symbols_release(struct jd_symbols *symbols);

/* Copies the name. A failure shows at jd_symbols_seal. */
void jd_symbols_add(struct jd_symbols *symbols, struct jd_symbol symbol);
/* Addresses that `symbols` does not know are looked up in `fallback`, which it retains. */
void jd_symbols_set_fallback(struct jd_symbols *symbols, struct jd_symbols *fallback);
/* False if memory ran out at any point. */
bool jd_symbols_seal(struct jd_symbols *symbols);

/* Says that the symbols from `start` to `end` also lie `shift` bytes further on.
 * Allowed after sealing, until the table is shared. */
void jd_symbols_set_copy(struct jd_symbols *symbols, uint64_t start, uint64_t end, uint64_t shift);

/* How much further on a copy of `address` lies; 0 if there is none. `symbols` may be NULL. */
uint64_t jd_symbols_copy_shift(const struct jd_symbols *symbols, uint64_t address);

/* Makes `size` bytes of a file, from `offset`, known as the read-only data at `address`.
 * They are read when first asked for. */
void jd_symbols_add_content(struct jd_symbols *symbols, uint64_t address, int fd, uint64_t offset,
                            size_t size);
/* The same with a copy of bytes from memory. Add them in order of address, without overlap. */
void jd_symbols_add_bytes(struct jd_symbols *symbols, uint64_t address, const void *bytes,
                          size_t size);
/* The read-only bytes at `address`, at least 4 KB or to the end of their section, where the input
 * has them; else NULL. `symbols` may be NULL. */
const uint8_t *jd_symbols_content(const struct jd_symbols *symbols, uint64_t address, size_t *size);

/* Whether memory has ever run out in that, so that it may have missed bytes that the input has. */
bool jd_symbols_lost_content(const struct jd_symbols *symbols);

struct jd_found {
    const struct jd_symbol *symbol; /* NULL if there is none */
    uint64_t offset;                /* of the address in it */
    bool depends_on_time;
};

/* The symbol that covered `address` at `time`: the latest that is not later, or else the first
 * that came after (code calls methods that are loaded later). Among equal times, the one that
 * starts nearest, then the one added last. `symbols` may be NULL. */
struct jd_found jd_symbols_find(const struct jd_symbols *symbols, uint64_t address, uint64_t time);

/* NULL if it has none. */
const struct jd_symbols *jd_symbols_fallback(const struct jd_symbols *symbols);

/* The table's own symbols, sorted by address. */
const struct jd_symbol *jd_symbols_all(const struct jd_symbols *symbols, size_t *count);

#endif
