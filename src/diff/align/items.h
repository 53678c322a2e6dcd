/* The items of a method that are compared, and keys that say which look alike. */
#ifndef JD_DIFF_ALIGN_ITEMS_H
#define JD_DIFF_ALIGN_ITEMS_H

#include "analyse/walk.h"

/* A walk that leaves out a linker's padding, and that may take turns with another on a decoder. */
struct jd_items {
    struct jd_walk walk;
    struct jd_decoder *thumb; /* the decoder that has a state, if any has */
    uint8_t it_state;
};

struct jd_items jd_items_of(const struct jd_analysis *analysis);

JD_HOT bool jd_next_item(struct jd_items *items, struct jd_item *item)
{
    items->thumb->it_state = items->it_state;
    bool has_item;
    do
        has_item = jd_walk_next(&items->walk, item);
    while (has_item && items->walk.span->kind == JD_SEGMENT_PADDING);
    items->it_state = items->thumb->it_state;
    return has_item;
}

/* Hashes of the item last decoded. None depends on where the method or anything else lies. */
struct jd_item_keys {
    uint64_t shape; /* without any number */
    uint64_t whole; /* with those that do not look like addresses, and with what it names */
};

struct jd_item_keys jd_item_keys(const struct jd_analysis *analysis, const struct jd_item *item);
uint64_t jd_hash_mnemonic(const struct jd_item *item);

/* The same for a whole method. */
enum jitdis_status jd_fingerprint(const struct jitdis_method *method, struct jd_decoders *decoders,
                                  struct jd_arena *arena, struct jitdis_error *error,
                                  struct jd_item_keys *out);

#endif
