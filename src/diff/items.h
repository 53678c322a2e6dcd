/* The items of a method that are compared, and keys that say which look alike. */
#ifndef JD_DIFF_ITEMS_H
#define JD_DIFF_ITEMS_H

#include "analyse/walk.h"

/* A walk that leaves out a linker's padding, and that may take turns with another on a decoder. */
struct jd_items {
    struct jd_walk walk;
    uint8_t it_states[2];
};

struct jd_items jd_items_of(const struct jd_analysis *analysis);

JD_HOT bool jd_next_item(struct jd_items *items, struct jd_item *item)
{
    struct jd_decoder *const *decoders = items->walk.analysis->decoders;
    for (size_t i = 0; i < 2 && decoders[i]; i++)
        decoders[i]->it_state = items->it_states[i];
    bool has_item;
    do
        has_item = jd_walk_next(&items->walk, item);
    while (has_item && items->walk.span->kind == JD_SEGMENT_PADDING);
    for (size_t i = 0; i < 2 && decoders[i]; i++)
        items->it_states[i] = decoders[i]->it_state;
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
