/* Taking checked values out of parsed JSON. The first fault is kept and later calls yield defaults,
 * so a reader checks once. A member that is missing or null has its default. */
#ifndef JD_READ_JSON_VALUES_H
#define JD_READ_JSON_VALUES_H

#include "model/method.h"
#include "read/io/recent_strings.h"
#include "read/json/object.h"

struct jd_json_reader {
    struct jitdis_method *method;        /* strings and bytes go into its arena */
    const struct jd_json_object *object; /* the innermost whose lists are still text */
    uint64_t start;                      /* what "offset" counts from */
    const char *list;                    /* that is being read, for messages; may be NULL */
    size_t index;
    bool is_newer; /* than this version, so words that it does not know are no fault */
    struct jd_recent_strings strings;
    struct jitdis_error fault;
    uint64_t syntax_line; /* of the fault, if that is text in a list that is not JSON */
};

/* Says that `key` must be as `wanted` says. */
void jd_json_fault(struct jd_json_reader *reader, const char *key, const char *wanted);
bool jd_json_is_sound(const struct jd_json_reader *reader);

/* NULL for null too. */
const json_t *jd_json_member(const json_t *object, const char *key);

/* A number, or a string that holds one in hex or decimal. */
uint64_t jd_json_get_number(struct jd_json_reader *reader, const json_t *object, const char *key,
                            uint64_t most);
int64_t jd_json_get_signed(struct jd_json_reader *reader, const json_t *object, const char *key,
                           int64_t usual);
/* From "address" or "offset", of which there must be one. */
uint64_t jd_json_get_address(struct jd_json_reader *reader, const json_t *object);
bool jd_json_get_flag(struct jd_json_reader *reader, const json_t *object, const char *key);
/* Its index in `words`. */
unsigned jd_json_get_word(struct jd_json_reader *reader, const json_t *object, const char *key,
                          const char *const *words);
enum jitdis_arch jd_json_get_arch(struct jd_json_reader *reader, const json_t *object);
const char *jd_json_get_text(struct jd_json_reader *reader, const json_t *object, const char *key);
/* From pairs of hex digits, which blanks may part. */
const uint8_t *jd_json_get_bytes(struct jd_json_reader *reader, const json_t *object,
                                 const char *key, size_t *size);

typedef void jd_json_element_reader(struct jd_json_reader *reader, const json_t *element,
                                    void *user);

/* How many objects the array `key` has at most. */
size_t jd_json_length(const struct jd_json_reader *reader, const json_t *object, const char *key);
/* Calls `read` for each object of the array `key`, which can be read only once. */
void jd_json_each(struct jd_json_reader *reader, const json_t *object, const char *key,
                  jd_json_element_reader *read, void *user);

#endif
