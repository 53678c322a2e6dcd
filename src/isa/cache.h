/* The shape cache. A shape is an instruction with its numbers masked out. It has the facts, and a
 * template for each sign of the numbers: zero, positive and negative are often spelled differently.
 * The cache has a fixed size and starts afresh when it is full. */
#ifndef JD_ISA_CACHE_H
#define JD_ISA_CACHE_H

#include "isa/template.h"

enum {
    JD_SIGN_COUNT = 3,
    JD_SLOT_BITS = 17, /* for words; an x86 edge takes two slots */
    JD_SLOT_COUNT = 1 << JD_SLOT_BITS,
    JD_EDGE_COUNT = JD_SLOT_COUNT / 2,
    JD_POOL_SIZE = 7 << 20,
};

struct jd_shape {
    struct jd_facts facts;
    /* The target is (address & pc_mask) + distance. On x86 the distance is the displacement plus
     * `bias`, and a number is the 8 bytes at its field's offset less the top `gaps` bits. */
    uint8_t bias, gaps[2];
    uint8_t strides[2]; /* in `templates`, for each number's sign; 0 if the text ignores it */
    uint64_t pc_mask;
    uint64_t key; /* words: the bits that are not masked out */
    /* Offsets in the pool; 0 until one is learnt. Other ISAs than x86 store only three. */
    uint32_t templates[JD_SIGN_COUNT * JD_SIGN_COUNT];
};

/* x86 encodings are prefix-free, so a trie over the bytes that are not numbers finds the shape with
 * no length decoder. A link is 0, or a shape's offset with its size in the low byte, or the
 * position of the next byte to look at, in the second byte. */
struct jd_edge {
    uint32_t key; /* the node it leaves, and its byte */
    uint32_t link;
};

struct jd_cache {
    uint32_t roots[1 << 16]; /* links, by the first two bytes */
    union {
        struct jd_edge edges[JD_EDGE_COUNT];
        uint32_t slots[JD_SLOT_COUNT]; /* offsets of shapes */
    };
    size_t entry_count, pool_used;
    _Alignas(16) char pool[JD_POOL_SIZE];
};

JD_HOT struct jd_shape *jd_cache_shape(struct jd_cache *cache, uint32_t offset)
{
    return (struct jd_shape *)(void *)(cache->pool + offset);
}

JD_HOT struct jd_edge *jd_cache_edge(struct jd_cache *cache, uint32_t node, uint8_t byte)
{
    /* Siblings are neighbours, and the place does not depend on anything loaded from the cache. */
    uint32_t key = node << 8 | byte, at = (node * 0x9e3779b1U >> 16) + byte;
    struct jd_edge *edge;
    while (edge = &cache->edges[at++ % JD_EDGE_COUNT], JD_UNLIKELY(edge->key != key && edge->link))
        continue;
    return edge;
}

JD_HOT uint32_t jd_root_node(const uint8_t *bytes)
{
    return (uint32_t)jd_load(bytes, 2, true);
}

JD_HOT uint32_t jd_edge_node(const struct jd_cache *cache, const struct jd_edge *edge)
{
    return (uint32_t)JD_COUNT(cache->roots) + (uint32_t)(edge - cache->edges);
}

/* The link to the shape of the x86 instruction at `bytes`, or 0. May read 15 bytes. */
JD_HOT uint32_t jd_cache_find_x86(struct jd_cache *cache, const uint8_t *bytes)
{
    uint32_t node = jd_root_node(bytes), link = cache->roots[node];
    while (link && !(link & 0xff)) {
        const struct jd_edge *edge = jd_cache_edge(cache, node, bytes[link >> 8]);
        node = jd_edge_node(cache, edge);
        link = edge->link;
    }
    return link;
}

/* The slot that holds the shape with this key, or the empty one where it belongs. */
JD_HOT uint32_t *jd_cache_find_word(struct jd_cache *cache, uint64_t key)
{
    uint64_t at = key * 0x9e3779b97f4a7c15U >> (64 - JD_SLOT_BITS);
    uint32_t *slot;
    while (slot = &cache->slots[at++ % JD_SLOT_COUNT],
           JD_UNLIKELY(*slot && jd_cache_shape(cache, *slot)->key != key))
        continue;
    return slot;
}

/* These return the cache's copy, or NULL if they decline. Adding a shape may forget all others. */
struct jd_shape *jd_cache_add_x86(struct jd_cache *cache, const struct jd_shape *shape,
                                  const uint8_t *bytes);
struct jd_shape *jd_cache_add_word(struct jd_cache *cache, const struct jd_shape *shape);
/* Returns the offset of the copy, or 0 if there is no room. */
uint32_t jd_cache_add_template(struct jd_cache *cache, const struct jd_template *template);

#endif
