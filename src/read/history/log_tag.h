/* The tags of HotSpot's LogCompilation. The file only resembles XML: it is often cut off, and holds
 * whatever bytes the JVM printed. But a tag lies within one line, its values are in single quotes,
 * and any other "<" is escaped, so each tag is read on its own. */
#ifndef JD_READ_HISTORY_LOG_TAG_H
#define JD_READ_HISTORY_LOG_TAG_H

#include "read/io/slice.h"

struct jd_tag {
    struct jd_slice name; /* that of an end tag starts with "/" */
    struct jd_slice attributes;
};

/* Takes the next whole tag from the line. */
bool jd_take_tag(struct jd_slice *line, struct jd_tag *tag);

/* The value as it is written. `at` is NULL if the tag has no such attribute. */
struct jd_slice jd_tag_value(const struct jd_tag *tag, const char *name);

/* In decimal, or with "0x". `absent` if there is none. */
int64_t jd_tag_number(const struct jd_tag *tag, const char *name, int64_t absent);

/* The attribute "stamp", or NaN. */
double jd_tag_seconds(const struct jd_tag *tag);

/* A copy with the entities replaced. NULL if memory ran out. */
char *jd_unescape_value(struct jd_arena *arena, struct jd_slice value);

#endif
