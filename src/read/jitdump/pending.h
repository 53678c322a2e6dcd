/* Debug records that wait for their load. Threads interleave the two, and some compilers write
 * the debug records of a whole module first. */
#ifndef JD_READ_JITDUMP_PENDING_H
#define JD_READ_JITDUMP_PENDING_H

#include "base/cursor.h"

struct jd_pending_record {
    struct jd_pending_record *next;
    uint64_t address; /* of the code that it describes */
    struct jd_cursor body;
};

/* A hash table by address. All zero is empty. */
struct jd_pending {
    struct jd_pending_record **buckets;
    size_t count, bucket_count;
};

/* Keeps a copy of `body`, whose own bytes are used up. False if memory ran out. */
bool jd_pending_add(struct jd_pending *pending, struct jd_cursor body);

/* Hands over the records for `address` as a list, oldest first; NULL if there are none. */
struct jd_pending_record *jd_pending_take(struct jd_pending *pending, uint64_t address);
void jd_pending_free_list(struct jd_pending_record *list);

void jd_pending_deinit(struct jd_pending *pending);

#endif
