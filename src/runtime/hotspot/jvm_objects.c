/* Names for the objects that a JVM's code holds, while the collector may be moving them. They are
 * spelled as in the JVM's own listings, which is how relocations.c tells a mere type. */
#include <time.h>

#include "runtime/hotspot/jvm.h"

enum {
    MOST_ATTEMPTS = 3,
    MOST_HOLDERS = 64,
    MOST_STATICS = 512,
    MOST_WAITS = 200, /* of a millisecond */
};

static uint64_t pointer_at(struct jd_jvm *jvm, uint64_t slot, size_t size)
{
    struct jd_live *live = jvm->live;
    uint64_t value = jd_live_uint_now(live, slot, size);
    return size == sizeof value || !value
               ? value
               : jd_live_word(live, jvm->at.oop_base) +
                     (value << (jd_live_uint(live, jvm->at.oop_shift, 4) & 63));
}

static uint64_t class_of(struct jd_jvm *jvm, uint64_t object)
{
    struct jd_live *live = jvm->live;
    if (jvm->has_compact_headers)
        return jd_jvm_widen_class(jvm, jd_live_uint_now(live, object, 8) >>
                                           (jvm->at.header_class_shift & 63));
    return jvm->has_narrow_classes
               ? jd_jvm_widen_class(jvm, jd_live_uint_now(live, object + jvm->at.header_class, 4))
               : jd_live_uint_now(live, object + jvm->at.header_class, 8);
}

static const char *name_string(struct jd_jvm *jvm, uint64_t string)
{
    struct jd_live *live = jvm->live;
    uint64_t value_at = jd_live_uint(live, jvm->string_value, 4);
    uint64_t coder_at = jd_live_uint(live, jvm->string_coder, 4);
    if (!value_at || !coder_at)
        return NULL;
    uint64_t array = pointer_at(jvm, string + value_at, jvm->has_narrow_oops ? 4 : 8);
    uint64_t class = class_of(jvm, array);
    const char *class_name = jd_jvm_name_class(jvm, class);
    if (!class_name || strcmp(class_name, "byte[]") != 0)
        return NULL;
    /* An array's length follows its header. */
    uint64_t length_at = jvm->at.header_class + (jvm->has_compact_headers  ? 0
                                                 : jvm->has_narrow_classes ? 4
                                                                           : 8);
    uint64_t bytes_at = jd_bits(jd_live_uint(live, class + jvm->at.class_layout, 4),
                                jvm->at.layout_header_shift & 63, 8);
    unsigned unit = jd_live_uint_now(live, string + coder_at, 1) ? 2 : 1;
    return jd_live_name_string(live, array + bytes_at,
                               jd_live_uint_now(live, array + length_at, 4) / unit, unit);
}

static const char *name_object(struct jd_jvm *jvm, uint64_t object)
{
    struct jd_live *live = jvm->live;
    const char *class = jd_jvm_name_class(jvm, class_of(jvm, object)), *name = NULL;
    if (!class)
        return NULL;
    if (strcmp(class, "java.lang.String") == 0) {
        name = name_string(jvm, object);
    } else if (strcmp(class, "java.lang.Class") == 0) {
        uint64_t field = object + jd_live_uint(live, jvm->at.mirror_class, 4);
        name = jd_jvm_name_class(jvm, jd_live_uint_now(live, field, 8));
        name = name ? jd_live_printf(live, "a '%s' = '%s'", class, name) : NULL;
    }
    return name ? name : jd_live_printf(live, "a '%s'", class);
}

/* Which of a class's static references is `object`, counting from 1; else 0. They follow the fields
 * of its mirror. */
static unsigned find_in_statics(struct jd_jvm *jvm, uint64_t class, uint64_t object)
{
    struct jd_live *live = jvm->live;
    uint64_t mirror = jd_live_uint_now(live, jd_live_word(live, class + jvm->at.class_mirror), 8);
    uint64_t count =
        jd_live_uint_now(live, mirror + jd_live_uint(live, jvm->at.mirror_statics, 4), 4);
    if (!count)
        return 0;
    uint64_t start =
        jd_live_uint(live, class_of(jvm, mirror) + jvm->at.class_layout, 4) & ~(uint64_t)7;
    size_t size = jvm->has_narrow_oops ? 4 : 8;
    if (jvm->has_narrow_oops)
        object = (object - jd_live_word(live, jvm->at.oop_base)) >>
                 (jd_live_uint(live, jvm->at.oop_shift, 4) & 63);
    uint8_t slots[MOST_STATICS * sizeof(uint64_t)];
    count = live->read(live, mirror + start, slots, JD_MIN(count, MOST_STATICS) * size) / size;
    for (unsigned i = 0; i < count; i++)
        if (jd_load(slots + i * size, size, false) == object)
            return i + 1;
    return 0;
}

/* An object that code holds is mostly the value of a static field, which tells it from others of
 * its type. That field is in its own class, as for an enum, or in one whose code was compiled. */
static const char *with_holder(struct jd_jvm *jvm, uint64_t object, const char *type)
{
    struct jd_live *live = jvm->live;
    for (uint64_t i = 0, last = 0; i < MOST_HOLDERS; i++) {
        uint64_t class = i == 0   ? class_of(jvm, object)
                         : i == 1 ? jvm->current.method
                                  : jd_jvm_metadata_at(jvm, i - 1);
        if (!jd_jvm_name_class(jvm, class) && jd_jvm_name_method(jvm, class)) {
            uint64_t body = jd_live_word(live, class + jvm->at.method_body);
            class = jd_live_word(live, jd_live_word(live, body + jvm->at.body_pool) +
                                           jvm->at.pool_holder);
        }
        const char *holder = class != last ? jd_jvm_name_class(jvm, class) : NULL;
        unsigned number = holder ? find_in_statics(jvm, last = class, object) : 0;
        if (number)
            return jd_live_printf(live, "%s = static %u of %s", type, number, holder);
    }
    return type;
}

static bool is_collecting(struct jd_jvm *jvm, uint64_t heap)
{
    return jd_live_uint_now(jvm->live, heap + jvm->at.heap_is_collecting, 1);
}

static bool wait_for_collector(struct jd_jvm *jvm, uint64_t heap)
{
    for (int waits = 0; is_collecting(jvm, heap); waits++) {
        if (waits == MOST_WAITS || jvm->impatient_round == jvm->live->round_number + 1) {
            jvm->impatient_round = jvm->live->round_number + 1;
            return false;
        }
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
    return true;
}

/* A name counts only if no collection began or ran while it was read. */
const char *jd_jvm_name_object_at(struct jd_jvm *jvm, uint64_t slot, size_t size)
{
    struct jd_live *live = jvm->live;
    uint64_t heap = jd_live_word(live, jvm->at.heap);
    for (int attempt = 0; attempt < MOST_ATTEMPTS && wait_for_collector(jvm, heap); attempt++) {
        uint64_t collections = jd_live_uint_now(live, heap + jvm->at.heap_collections, 4);
        /* These collectors mend a method's pointers only when it next runs. */
        if (collections && (jvm->uses_z || jvm->uses_shenandoah))
            return NULL;
        if (is_collecting(jvm, heap))
            continue;
        unsigned question = JD_ASK_OBJECT + (unsigned)(collections & INT32_MAX);
        uint64_t object = pointer_at(jvm, slot, size);
        const struct jd_naming *known = jd_memo_find(&live->round, question, object);
        const char *name = !object ? "null" : known ? known->symbol : name_object(jvm, object);
        const char *full_name =
            name && *name == 'a' && !strstr(name, " = ") ? with_holder(jvm, object, name) : name;
        if (is_collecting(jvm, heap) ||
            jd_live_uint_now(live, heap + jvm->at.heap_collections, 4) != collections)
            continue;
        jd_memo_put(&live->round, question, object, (struct jd_naming){name, NULL, 0});
        uint64_t header = jvm->current.header;
        return jd_live_uint_now(live, header + jvm->at.nmethod_id, 4) == jvm->current.id ? full_name
                                                                                         : NULL;
    }
    return NULL;
}
