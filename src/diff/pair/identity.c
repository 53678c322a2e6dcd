#include "diff/pair/identity.h"

#include <ctype.h>

#include "diff/hash.h"

enum {
    LEAST_ADDRESS_DIGITS = 6,
    PART_COUNT = 3,
};

struct text {
    const char *at;
    size_t size;
};

/* Cuts off and returns what precedes the first address, and drops that address. */
static struct text take_piece(struct text *rest)
{
    struct text piece = *rest;
    const char *end = rest->at + rest->size, *after = end;
    for (const char *at = rest->at; (at = memchr(at, 'x', (size_t)(end - at))); at++) {
        const char *digit = at + 1;
        while (digit < end && isxdigit((unsigned char)*digit))
            digit++;
        if (at > rest->at && at[-1] == '0' && digit - at > LEAST_ADDRESS_DIGITS) {
            piece.size = (size_t)(at - rest->at); /* the 0 stays, to mark the place */
            after = digit;
            break;
        }
    }
    *rest = (struct text){after, (size_t)(end - after)};
    return piece;
}

uint64_t jd_hash_name(const char *name, size_t size, uint64_t seed)
{
    for (struct text rest = {name, size}; rest.size;) {
        struct text piece = take_piece(&rest);
        seed = jd_hash_bytes(piece.at, piece.size, seed);
    }
    return seed;
}

bool jd_same_name(const char *one, size_t one_size, const char *other, size_t other_size)
{
    if (one_size == other_size && memcmp(one, other, one_size) == 0)
        return true;
    struct text rests[2] = {{one, one_size}, {other, other_size}};
    while (rests[0].size || rests[1].size) {
        struct text first = take_piece(&rests[0]), second = take_piece(&rests[1]);
        if (first.size != second.size || memcmp(first.at, second.at, first.size) != 0)
            return false;
    }
    return true;
}

static struct text text_of(const char *string)
{
    return (struct text){string ? string : "", string ? strlen(string) : 0};
}

/* V8 writes "JS:*f" and "Function:^f", Dart "*f", and .NET "f()[Tier1]". */
static struct text name_without_tier(const struct jitdis_method *method)
{
    struct text name = text_of(method->name), tier = text_of(method->tier);
    if (!tier.size)
        return name;
    size_t letters = 0;
    while (letters < name.size && isalpha((unsigned char)name.at[letters]))
        letters++;
    size_t mark = letters < name.size && name.at[letters] == ':' ? letters + 1 : 0;
    if (mark < name.size && strchr("^+*", name.at[mark]))
        return (struct text){name.at + mark + 1, name.size - mark - 1};
    const char *bracket = strrchr(name.at, '[');
    if (bracket && strncmp(bracket + 1, tier.at, tier.size) == 0)
        name.size = (size_t)(bracket - name.at);
    return name;
}

static void find_parts(const struct jitdis_method *method,
                       const struct jitdis_pairing_options *options, struct text *parts)
{
    parts[0] = options->ignore_names   ? text_of(NULL)
               : options->ignore_tiers ? name_without_tier(method)
                                       : text_of(method->name);
    parts[1] = text_of(options->ignore_names ? NULL : method->signature);
    parts[2] = text_of(options->ignore_tiers ? NULL : method->tier);
}

uint64_t jd_hash_identity(const struct jitdis_method *method,
                          const struct jitdis_pairing_options *options)
{
    struct text parts[PART_COUNT];
    find_parts(method, options, parts);
    uint64_t hash = 0;
    for (size_t i = 0; i < PART_COUNT; i++)
        hash = jd_hash_name(parts[i].at, parts[i].size, jd_hash_step(hash, i + 1));
    return hash;
}

bool jd_same_identity(const struct jitdis_method *one, const struct jitdis_method *other,
                      const struct jitdis_pairing_options *options)
{
    struct text first[PART_COUNT], second[PART_COUNT];
    find_parts(one, options, first);
    find_parts(other, options, second);
    for (size_t i = 0; i < PART_COUNT; i++)
        if (!jd_same_name(first[i].at, first[i].size, second[i].at, second[i].size))
            return false;
    return true;
}
