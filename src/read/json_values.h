/* Taking checked values out of parsed JSON. The first fault is kept and later calls yield defaults,
 * so a reader checks once. A member that is missing or null has its default. */
#ifndef JD_READ_JSON_VALUES_H
#define JD_READ_JSON_VALUES_H

#include <jansson.h>

#include "model/method.h"

struct jd_json_reader {
    struct jitdis_method *method; /* strings and bytes go into its arena */
    uint64_t start;               /* what "offset" counts from */
    const char *list;             /* that is being read, for messages; may be NULL */
    size_t index;
    bool is_newer; /* than this version, so words that it does not know are no fault */
    struct jitdis_error fault;
};

/* Says that `key` must be as `wanted` says. */
void jd_json_fault(struct jd_json_reader *reader, const char *key, const char *wanted);
bool jd_json_is_sound(const struct jd_json_reader *reader);

/* Jansson gives up without a word at most failed allocations. */
static inline bool jd_json_ran_out_of_memory(const json_error_t *fault)
{
    return !*fault->text || json_error_code(fault) == json_error_out_of_memory;
}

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

/* Calls `read` for each object of the array `key`. */
void jd_json_each(struct jd_json_reader *reader, const json_t *object, const char *key,
                  void (*read)(struct jd_json_reader *reader, const json_t *element, void *user),
                  void *user);

#endif
