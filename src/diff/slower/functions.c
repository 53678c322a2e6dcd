/* Finding each function of one profile in the other. */
#include <ctype.h>

#include "diff/pair/identity.h"
#include "diff/slower/slower.h"
#include "model/numbering.h"

/* A name that was made up at run time has an address, and in some releases a counter before it, as
 * in "A$$Lambda$7/0x7f0012345678::run". Both are left out. */
static uint64_t hash_of(const char *name, struct jd_arena *arena)
{
    const char *address = strstr(name, "/0x"), *digits = address;
    while (digits && digits > name && isdigit((unsigned char)digits[-1]))
        digits--;
    if (digits != address && digits > name && digits[-1] == '$')
        name = jd_arena_printf(arena, "%.*s%s", (int)(digits - 1 - name), name, address);
    return name ? jd_hash_name(&jd_unknown_runtime, name) : 0;
}

bool jd_same_function(const struct jitdis_hot_row *one, const struct jitdis_hot_row *other)
{
    return jd_same_name(&jd_unknown_runtime, one->function, other->function);
}

struct name {
    const char *files[2]; /* the first of each side */
    bool has_several_files;
};

/* A file may have been renamed, so it only tells apart the namesakes that one side has. */
struct jd_timed_functions jd_match_functions(const struct jitdis_hot *const hots[2],
                                             struct jd_arena *arena)
{
    struct jd_timed_functions functions = {{hots[0], hots[1]}};
    struct jd_numbering hashes = {0}, keys = {0};
    JD_VEC(struct name) names = {0};
    for (size_t pass = 0; pass < 4; pass++) {
        size_t side = pass % 2;
        const struct jitdis_hot_view *view = &hots[side]->views[JITDIS_BY_INLINED];
        for (size_t i = 0; i < view->row_count; i++) {
            const struct jitdis_hot_row *row = &view->rows[i];
            const char *file = basename(row->file);
            uint64_t key[2] = {hash_of(row->function, arena)};
            uint32_t number = jd_number(&hashes, arena, key, sizeof *key);
            struct name *name = JD_ITEM_FOR(arena, names, number, (struct name){0});
            if (!name)
                return functions;
            if (pass < 2) {
                name->files[side] = name->files[side] ? name->files[side] : file;
                name->has_several_files |= strcmp(name->files[side], file) != 0;
                continue;
            }
            key[1] = name->has_several_files ? hash_of(file, arena) : 0;
            number = jd_number(&keys, arena, key, sizeof key);
            struct jd_timed_function *function =
                JD_ITEM_FOR(arena, functions.all, number, (struct jd_timed_function){0});
            if (!function)
                return functions;
            jd_add_heat(&function->heats[side], (struct jd_heat){row->weight, row->samples});
            function->rows[side] = function->rows[side] ? function->rows[side] : row;
        }
    }
    return functions;
}
