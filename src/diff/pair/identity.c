#include "diff/pair/identity.h"

#include <ctype.h>

#include "analyse/profile/time_kinds.h"
#include "diff/hash.h"

enum {
    LEAST_ADDRESS_DIGITS = 6,
};

enum part {
    FUNCTION,
    FILE_NAME,
    SIGNATURE,
    TIER,
    PART_COUNT,
};

struct identity {
    struct jd_piece parts[PART_COUNT];
    bool hex_is_stable;
};

/* Cuts off and returns what precedes the first address, and drops that address. */
static struct jd_piece take_piece(struct jd_piece *rest, bool hex_is_stable)
{
    struct jd_piece piece = *rest;
    const char *end = rest->at + rest->size, *after = end;
    for (const char *at = rest->at; !hex_is_stable && (at = memchr(at, 'x', (size_t)(end - at)));
         at++) {
        const char *digit = at + 1;
        while (digit < end && isxdigit((unsigned char)*digit))
            digit++;
        if (at > rest->at && at[-1] == '0' && digit - at > LEAST_ADDRESS_DIGITS) {
            piece.size = (size_t)(at - rest->at); /* the 0 stays, to mark the place */
            after = digit;
            break;
        }
    }
    *rest = (struct jd_piece){after, (size_t)(end - after)};
    return piece;
}

static uint64_t hash_of(struct identity identity)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < PART_COUNT; i++) {
        hash = jd_hash_step(hash, i + 1);
        while (identity.parts[i].size) {
            struct jd_piece piece = take_piece(&identity.parts[i], identity.hex_is_stable);
            hash = jd_hash_bytes(piece.at, piece.size, hash);
        }
    }
    return hash;
}

static bool are_equal(struct identity one, struct identity other)
{
    for (size_t i = 0; i < PART_COUNT; i++)
        while (one.parts[i].size || other.parts[i].size) {
            struct jd_piece first = take_piece(&one.parts[i], one.hex_is_stable);
            struct jd_piece second = take_piece(&other.parts[i], other.hex_is_stable);
            if (first.size != second.size || memcmp(first.at, second.at, first.size) != 0)
                return false;
        }
    return true;
}

static struct identity identity_of_name(const struct jd_runtime *runtime, const char *name)
{
    struct jd_name_parts parts = jd_parse_name(runtime, name);
    /* Two builds of a program seldom lie in one folder. */
    const char *slash = memrchr(parts.file.at, '/', parts.file.size);
    size_t folder_size = slash ? (size_t)(slash + 1 - parts.file.at) : 0;
    struct jd_piece file = {parts.file.at + folder_size, parts.file.size - folder_size};
    return (struct identity){{parts.function, file, jd_piece_of(NULL), parts.tier},
                             parts.hex_is_stable};
}

uint64_t jd_hash_name(const struct jd_runtime *runtime, const char *name)
{
    return hash_of(identity_of_name(runtime, name));
}

bool jd_same_name(const struct jd_runtime *runtime, const char *one, const char *other)
{
    return strcmp(one, other) == 0 ||
           are_equal(identity_of_name(runtime, one), identity_of_name(runtime, other));
}

static struct identity identity_of_method(const struct jitdis_method *method,
                                          const struct jitdis_pairing_options *options)
{
    struct identity identity =
        identity_of_name(jd_runtime_of(method), options->ignore_names ? "" : method->name);
    identity.parts[SIGNATURE] = jd_piece_of(options->ignore_names ? NULL : method->signature);
    identity.parts[TIER] = jd_piece_of(options->ignore_tiers ? NULL : method->tier);
    return identity;
}

uint64_t jd_hash_identity(const struct jitdis_method *method,
                          const struct jitdis_pairing_options *options)
{
    return hash_of(identity_of_method(method, options));
}

uint64_t jd_hash_place(const struct jitdis_method *method,
                       const struct jitdis_pairing_options *options)
{
    struct jd_name_parts parts = jd_parse_name(jd_runtime_of(method), method->name);
    return parts.place.size && !options->ignore_names
               ? jd_hash_bytes(parts.place.at, parts.place.size,
                               jd_hash_bytes(parts.file.at, parts.file.size, 0))
           : options->ignore_names ? 0
                                   : method->unit;
}

bool jd_same_identity(const struct jitdis_method *one, const struct jitdis_method *other,
                      const struct jitdis_pairing_options *options)
{
    return are_equal(identity_of_method(one, options), identity_of_method(other, options));
}

bool jd_is_of_program(const struct jitdis_method *method)
{
    struct jd_code code = {
        .name = method->name, .tier = method->tier, .runtime = jd_runtime_of(method)};
    return jd_share_of_code(&code).kind == JITDIS_TIME_JIT;
}
