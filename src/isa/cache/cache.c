#include "isa/cache/cache.h"

enum {
    POOL_ALIGNMENT = 8,
    POOL_START = JD_UNSTORED + sizeof(struct jd_shape),
    ROW_SIZE = 256 * sizeof(uint32_t),
    /* A shape is only added while its row and its first template are sure to fit too. */
    RESERVE = ROW_SIZE + sizeof(struct jd_shape) + 2 * sizeof(struct jd_template),
};

uint32_t jd_cache_store(struct jd_cache *cache, const void *item, size_t size)
{
    size_t offset = JD_MAX(cache->pool_used, (size_t)POOL_START);
    if (offset + size + sizeof(struct jd_template) > JD_POOL_SIZE)
        return 0;
    memcpy(cache->pool + offset, item, size);
    cache->pool_used = (offset + size + POOL_ALIGNMENT - 1) & ~(size_t)(POOL_ALIGNMENT - 1);
    return (uint32_t)offset;
}

static void make_room(struct jd_cache *cache, size_t most_entries)
{
    if (cache->entry_count < most_entries && cache->pool_used + RESERVE < JD_POOL_SIZE)
        return;
    memset(cache, 0, offsetof(struct jd_cache, entry_count));
    cache->entry_count = cache->pool_used = 0;
    cache->generation++;
}

static uint32_t store_shape(struct jd_cache *cache, uint32_t link)
{
    const struct jd_shape *shape = jd_cache_shape(cache, link);
    size_t count = shape->numbers[1].stride > 1 ? JD_COUNT(shape->templates) : JD_SIGN_COUNT;
    uint32_t offset = jd_cache_store(
        cache, shape, offsetof(struct jd_shape, templates) + count * sizeof(uint32_t));
    return offset << JD_LINK_SHIFT | (uint8_t)link;
}

uint32_t jd_cache_add_template(struct jd_cache *cache, const struct jd_template *template)
{
    const uint8_t *sizes = template->piece_sizes;
    uint32_t offset = jd_cache_store(
        cache, template, offsetof(struct jd_template, pieces) + sizes[0] + sizes[1] + sizes[2]);
    /* A template that was made from another, with other registers, has its cuts elsewhere. */
    if (offset)
        ((struct jd_template *)(void *)(cache->pool + offset))->cuts.piece_count = 0;
    return offset;
}

static uint32_t *family_place(struct jd_cache *cache, uint64_t key)
{
    return &cache->families[key * 0x9e3779b97f4a7c15U >> (64 - JD_FAMILY_BITS)];
}

struct jd_family *jd_cache_family(struct jd_cache *cache, uint64_t key)
{
    uint32_t offset = *family_place(cache, key);
    struct jd_family *family = (void *)(cache->pool + offset);
    return offset && family->key == key ? family : NULL;
}

struct jd_family *jd_cache_add_family(struct jd_cache *cache, uint64_t key, uint32_t link)
{
    *family_place(cache, key) =
        jd_cache_store(cache, &(struct jd_family){key, link}, sizeof(struct jd_family));
    return jd_cache_family(cache, key);
}

uint32_t jd_cache_add_word(struct jd_cache *cache, uint32_t link)
{
    make_room(cache, JD_SLOT_COUNT / 2);
    cache->entry_count++;
    return *jd_cache_find_key(cache, jd_cache_shape(cache, link)->key) = store_shape(cache, link);
}

static bool is_in(struct jd_field field, size_t position)
{
    return position - field.offset < field.size;
}

static size_t next_key_byte(const struct jd_shape *shape, size_t position)
{
    while (is_in(shape->facts.displacement, position) ||
           (shape->numbers[1].stride && is_in(shape->facts.immediate, position)))
        position++;
    return position;
}

/* The roots that have no row lead to the pool's first word, which stays 0. */
static uint32_t *add_cell(struct jd_cache *cache, const uint8_t *bytes, bool has_second_byte,
                          bool has_third_byte)
{
    static const uint32_t empty_row[ROW_SIZE / sizeof(uint32_t)];
    struct jd_root *root = &cache->roots[jd_load(bytes, 2, false)];
    if (!root->row) {
        uint32_t row =
            jd_cache_store(cache, empty_row, has_third_byte ? ROW_SIZE : sizeof *empty_row);
        *root = (struct jd_root){has_third_byte ? 0xff : 0, row / sizeof *empty_row & 0xffffff};
        for (unsigned second = 0; !has_second_byte && second < 256; second++)
            cache->roots[second << 8 | bytes[0]] = *root;
    }
    return !root->byte_mask == !has_third_byte ? jd_cache_cell(cache, bytes) : NULL;
}

uint32_t jd_cache_add_x86(struct jd_cache *cache, uint32_t link, const uint8_t *given)
{
    make_room(cache, JD_EDGE_COUNT / 2);
    const struct jd_shape *shape = jd_cache_shape(cache, link);
    size_t size = shape->facts.size;
    uint8_t bytes[JD_MAX_INSN_SIZE] = {0};
    memcpy(bytes, given, size);
    bool has_second_byte = size > 1 && next_key_byte(shape, 1) == 1;
    bool has_third_byte = has_second_byte && size > 2 && next_key_byte(shape, 2) == 2;
    size_t position = next_key_byte(shape, 1U + has_second_byte + has_third_byte);
    uint32_t *place = has_second_byte || position >= size
                          ? add_cell(cache, bytes, has_second_byte, has_third_byte)
                          : NULL;
    for (; place && position < size; position = next_key_byte(shape, position + 1)) {
        uint32_t onward = (uint32_t)position << JD_LINK_SHIFT, node = jd_node_at(cache, place);
        if (*place && *place != onward)
            return link;
        *place = onward;
        struct jd_edge *edge = jd_cache_edge(cache, node, bytes[position]);
        edge->key = node << 8 | bytes[position];
        cache->entry_count += !edge->link;
        place = &edge->link;
    }
    return place && !*place ? (*place = store_shape(cache, link)) : link;
}
