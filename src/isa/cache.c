#include "isa/cache.h"

enum {
    POOL_ALIGNMENT = 8,
    POOL_START = JD_UNSTORED + sizeof(struct jd_shape),
    /* A shape is only added while its first template is sure to fit too. */
    RESERVE = sizeof(struct jd_shape) + 2 * sizeof(struct jd_template),
};

static uint32_t store(struct jd_cache *cache, const void *item, size_t size)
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
    memset(cache->slots, 0, sizeof cache->slots);
    cache->entry_count = cache->pool_used = 0;
    cache->generation++;
}

static uint32_t store_shape(struct jd_cache *cache, uint32_t link)
{
    const struct jd_shape *shape = jd_cache_shape(cache, link);
    size_t count = shape->numbers[1].stride > 1 ? JD_COUNT(shape->templates) : JD_SIGN_COUNT;
    uint32_t offset =
        store(cache, shape, offsetof(struct jd_shape, templates) + count * sizeof(uint32_t));
    return offset << JD_LINK_SHIFT | (uint8_t)link;
}

uint32_t jd_cache_add_template(struct jd_cache *cache, const struct jd_template *template)
{
    const uint8_t *sizes = template->piece_sizes;
    return store(cache, template,
                 offsetof(struct jd_template, pieces) + sizes[0] + sizes[1] + sizes[2]);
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

uint32_t jd_cache_add_x86(struct jd_cache *cache, uint32_t link, const uint8_t *bytes)
{
    make_room(cache, JD_EDGE_COUNT / 2);
    const struct jd_shape *shape = jd_cache_shape(cache, link);
    size_t size = shape->facts.size;
    bool has_second_byte = size > 1 && next_key_byte(shape, 1) == 1;
    size_t position = next_key_byte(shape, has_second_byte ? 2 : 1);
    if (!has_second_byte && position < size)
        return link;

    uint32_t node = has_second_byte ? jd_root_node(bytes) : (uint32_t)bytes[0] << 8;
    uint32_t *place = &cache->roots[node];
    for (; position < size; position = next_key_byte(shape, position + 1)) {
        uint32_t onward = (uint32_t)position << JD_LINK_SHIFT;
        if (*place && *place != onward)
            return link;
        *place = onward;
        struct jd_edge *edge = jd_cache_edge(cache, node, bytes[position]);
        edge->key = node << 8 | bytes[position];
        cache->entry_count += !edge->link;
        node = jd_edge_node(cache, edge);
        place = &edge->link;
    }
    if (*place)
        return link;

    link = store_shape(cache, link);
    for (size_t i = 0; i < (has_second_byte ? 1 : 256); i++)
        place[i] = link;
    return link;
}
