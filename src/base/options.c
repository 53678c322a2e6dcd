#include "base/options.h"

enum {
    LARGEST_OPTIONS = 4096 /* a larger size was never set, and the bytes may not be there */
};

enum jitdis_status jd_take_options(void *full, size_t full_size, size_t least_size,
                                   const void *given, struct jitdis_error *error)
{
    memset(full, 0, full_size);
    size_t size = given ? *(const size_t *)given : 0;
    if (given && (size < least_size || size > LARGEST_OPTIONS))
        return jd_fail(error, JITDIS_BAD_ARGUMENT,
                       "the options' size is %zu; set it to the sizeof their struct", size);
    for (size_t i = full_size; i < size; i++)
        if (((const uint8_t *)given)[i])
            return jd_fail(error, JITDIS_BAD_ARGUMENT,
                           "the options set a field, at byte %zu, that this version of jitdis does "
                           "not have; use a newer library",
                           i);
    if (given)
        memcpy(full, given, JD_MIN(size, full_size));
    memcpy(full, &full_size, sizeof full_size);
    return JITDIS_OK;
}
