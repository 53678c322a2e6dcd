#include "diffing.h"

#include <stdlib.h>

struct method_list load_methods(const char *path)
{
    struct method_list methods = {0};
    struct jitdis_source *source;
    struct jitdis_error error;
    if (jitdis_source_open(path, NULL, &error, &source) != JITDIS_OK)
        FAIL("%s", error.message);
    for (struct jitdis_method *method;;) {
        if (jitdis_source_next(source, &error, &method) != JITDIS_OK)
            FAIL("%s", error.message);
        if (!method)
            break;
        void *grown = reallocarray((void *)methods.at, methods.count + 1, sizeof(void *));
        REQUIRE(grown);
        methods.at = (struct jitdis_method **)grown;
        methods.at[methods.count++] = method;
    }
    jitdis_source_close(source);
    REQUIRE(methods.count > 0);
    return methods;
}

void unload_methods(struct method_list methods)
{
    for (size_t i = 0; i < methods.count; i++)
        jitdis_method_destroy(methods.at[i]);
    free((void *)methods.at);
}

struct jitdis_differ *make_differ(void)
{
    struct jitdis_differ *differ;
    REQUIRE(jitdis_differ_create(NULL, NULL, &differ) == JITDIS_OK);
    return differ;
}

static const struct jitdis_row *next_row(struct jitdis_differ *differ)
{
    const struct jitdis_row *row;
    REQUIRE(jitdis_differ_next_row(differ, NULL, &row) == JITDIS_OK);
    return row;
}

struct jitdis_comparison compare_with_rows(struct jitdis_differ *differ,
                                           const struct jitdis_method *one,
                                           const struct jitdis_method *other)
{
    const struct jitdis_comparison *result;
    REQUIRE(jitdis_compare(differ, one, other, NULL, &result) == JITDIS_OK);
    struct jitdis_comparison quick = *result;
    enum jitdis_verdict worst = JITDIS_SAME;
    for (const struct jitdis_row *row; (row = next_row(differ));)
        worst = JD_MAX(worst, JD_MIN(row->verdict, JITDIS_DIFFERENT));
    if (worst != quick.verdict)
        FAIL("%s at %#llx is %s, but its rows say %s", one->name,
             (unsigned long long)jitdis_method_address(one), jitdis_verdict_name(quick.verdict),
             jitdis_verdict_name(worst));
    return quick;
}

size_t list_places(struct jitdis_differ *differ, const struct jitdis_method *method,
                   struct place *places, size_t most)
{
    const struct jitdis_comparison *result;
    REQUIRE(jitdis_compare(differ, method, method, NULL, &result) == JITDIS_OK);
    size_t count = 0;
    for (const struct jitdis_row *row; count < most && (row = next_row(differ));)
        places[count++] = (struct place){row->lines[1]->address, row->lines[1]->size};
    return count;
}

void flip_bit(struct jitdis_method *method, uint64_t address, unsigned bit)
{
    uint8_t *byte = (uint8_t *)jd_method_bytes_at(method, address + bit / 8, 1);
    REQUIRE(byte);
    *byte ^= (uint8_t)(1U << bit % 8);
}
