#include "read/jitdump/pending.h"

#include <stdlib.h>

#include "base/hash.h"
#include "base/os/pages.h"

enum {
    MOVED_AT_ONCE = 1 << 20
};

static struct jd_pending_record **bucket_of(const struct jd_pending *pending, uint64_t address)
{
    return &pending->buckets[jd_hash_step(0, address) >> 32 & (pending->bucket_count - 1)];
}

static void push(struct jd_pending_record **list, struct jd_pending_record *record)
{
    record->next = *list;
    *list = record;
}

static bool grow(struct jd_pending *pending)
{
    struct jd_pending grown = {NULL, pending->count, JD_MAX(2 * pending->bucket_count, 16)};
    grown.buckets = (struct jd_pending_record **)calloc(grown.bucket_count, sizeof(void *));
    if (!grown.buckets)
        return false;
    /* Turning each list round twice leaves the newest record first. */
    for (size_t i = 0; i < pending->bucket_count; i++) {
        struct jd_pending_record *turned = NULL, *next;
        for (struct jd_pending_record *at = pending->buckets[i]; at; at = next) {
            next = at->next;
            push(&turned, at);
        }
        for (struct jd_pending_record *at = turned; at; at = next) {
            next = at->next;
            push(bucket_of(&grown, at->address), at);
        }
    }
    free((void *)pending->buckets);
    *pending = grown;
    return true;
}

bool jd_pending_add(struct jd_pending *pending, struct jd_cursor body)
{
    if (pending->count == pending->bucket_count && !grow(pending))
        return false;
    struct jd_pending_record *record = malloc(sizeof *record + body.size);
    if (!record)
        return false;
    uint8_t *copy = (uint8_t *)(record + 1);
    record->body = body;
    record->body.bytes = copy;
    record->address = jd_cursor_u64(&body);

    /* In pieces, so that a huge record is never in memory twice. */
    const void *held = body.bytes;
    for (size_t done = 0, piece; done < body.size; done += piece) {
        piece = JD_MIN(body.size - done, (size_t)MOVED_AT_ONCE);
        memcpy(copy + done, body.bytes + done, piece);
        jd_release_pages(&held, body.bytes + done + piece);
    }
    push(bucket_of(pending, record->address), record);
    pending->count++;
    return true;
}

struct jd_pending_record *jd_pending_take(struct jd_pending *pending, uint64_t address)
{
    struct jd_pending_record *taken = NULL;
    if (!pending->count)
        return NULL;
    for (struct jd_pending_record **link = bucket_of(pending, address); *link;) {
        struct jd_pending_record *record = *link;
        if (record->address == address) {
            *link = record->next;
            push(&taken, record);
            pending->count--;
        } else {
            link = &record->next;
        }
    }
    return taken;
}

void jd_pending_free_list(struct jd_pending_record *list)
{
    for (struct jd_pending_record *next; list; list = next) {
        next = list->next;
        free(list);
    }
}

void jd_pending_deinit(struct jd_pending *pending)
{
    for (size_t i = 0; i < pending->bucket_count; i++)
        jd_pending_free_list(pending->buckets[i]);
    free((void *)pending->buckets);
}
