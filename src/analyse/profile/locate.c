#include "analyse/profile/locate.h"

#include "base/sort.h"
#include "model/symbols.h"
#include "runtime/runtime.h"

static void add_indexed(struct jd_symbols *table, uint64_t address, uint64_t size, uint64_t time,
                        uint32_t index)
{
    jd_symbols_add(table, (struct jd_symbol){address, time, (const char *)&index,
                                             (uint32_t)JD_MIN(size, UINT32_MAX), sizeof index});
}

static size_t index_in(struct jd_found found)
{
    return jd_load(found.symbol->name, sizeof(uint32_t), false);
}

static bool index_stays(struct jd_locator *self)
{
    const struct jitdis_profile *profile = self->profile;
    jd_index order = {0};
    for (uint32_t i = 0; i < profile->stays.count; i++)
        JD_APPEND(self->arena, order,
                  (struct jd_keyed_index){profile->codes.at[profile->stays.at[i].code].pid, i});
    JD_SORT(self->arena, order);

    struct jd_symbols *table = NULL;
    for (size_t i = 0; i < order.count; i++) {
        const struct jd_keyed_index *entry = &order.at[i];
        if (i == 0 || entry->key != entry[-1].key) {
            table = jd_symbols_create();
            if (!table || !JD_PUSH(self->arena, self->processes,
                                   (struct jd_process_code){entry->key, table})) {
                jd_symbols_release(table);
                return false;
            }
        }
        const struct jd_stay *stay = &profile->stays.at[entry->index];
        add_indexed(table, stay->address, stay->size, stay->from, entry->index);
        JD_APPEND(self->arena, self->changes, stay->from);
        if (stay->until)
            JD_APPEND(self->arena, self->changes, stay->until);
    }
    for (size_t i = 0; i < self->processes.count; i++)
        if (!jd_symbols_seal(self->processes.at[i].stays))
            return false;
    return true;
}

static uint64_t offset_key(uint32_t mapped_file, uint64_t offset)
{
    return mapped_file * (2 * JD_LARGEST_FILE_OFFSET) + offset;
}

/* Each is also filed under pid 0, for threads whose process is not known, and for the children of a
 * fork, whose mappings perf does not repeat. */
static bool index_mappings(struct jd_locator *self)
{
    const struct jitdis_profile *profile = self->profile;
    self->mappings = jd_symbols_create();
    for (uint32_t i = 0; self->mappings && profile->has_mapped_spots && i < profile->mappings.count;
         i++) {
        const struct jd_perf_mapping *mapping = &profile->mappings.at[i];
        const uint32_t keys[][2] = {{mapping->pid, mapping->file_number},
                                    {0, mapping->file_number}};
        for (size_t j = 0; j < JD_COUNT(keys); j++) {
            uint32_t file = jd_number(&self->mapped_files, self->arena, keys[j], sizeof keys[j]);
            add_indexed(self->mappings, offset_key(file, mapping->offset), mapping->size,
                        mapping->time, i);
        }
        JD_APPEND(self->arena, self->changes, mapping->time);
    }
    return self->mappings && jd_symbols_seal(self->mappings);
}

static uint64_t number_key(uint32_t pid, uint64_t load_number)
{
    return (uint64_t)pid << 40 ^ load_number;
}

bool jd_locator_init(struct jd_locator *locator, const struct jitdis_profile *profile,
                     struct jd_arena *arena)
{
    *locator = (struct jd_locator){profile, arena};
    for (uint32_t i = 0; profile->injected.count && i < profile->codes.count; i++) {
        const struct jd_code *code = &profile->codes.at[i];
        JD_APPEND(arena, locator->numbered,
                  (struct jd_keyed_index){number_key(code->pid, code->load_number), i});
    }
    bool is_indexed = index_stays(locator) && index_mappings(locator);
    JD_SORT(arena, locator->numbered);
    JD_SORT(arena, locator->changes);
    return is_indexed && !arena->failed;
}

void jd_locator_deinit(struct jd_locator *locator)
{
    for (size_t i = 0; i < locator->processes.count; i++)
        jd_symbols_release(locator->processes.at[i].stays);
    jd_symbols_release(locator->mappings);
}

static struct jd_match find_in(const struct jd_locator *self, const struct jd_process_code *process,
                               uint64_t address, uint64_t time)
{
    struct jd_found found = jd_symbols_find(process->stays, address, time ? time : UINT64_MAX);
    if (!found.symbol)
        return (struct jd_match){0};
    return (struct jd_match){&self->profile->stays.at[index_in(found)], process, address,
                             found.depends_on_time};
}

static struct jd_match find_in_process(const struct jd_locator *self, uint32_t pid,
                                       uint64_t address, uint64_t time)
{
    size_t at = JD_LOWER_BOUND(self->processes, pid);
    return at < self->processes.count && self->processes.at[at].pid == pid
               ? find_in(self, &self->processes.at[at], address, time)
               : (struct jd_match){0};
}

/* Of several processes, the one that loaded its code last before the sample is the likeliest. */
static struct jd_match find_anywhere(const struct jd_locator *self, uint64_t address, uint64_t time)
{
    struct jd_match best = {0};
    bool is_in_several = false;
    for (size_t i = 0; i < self->processes.count; i++) {
        struct jd_match match = find_in(self, &self->processes.at[i], address, time);
        if (!match.stay)
            continue;
        is_in_several |= best.stay && best.process->pid;
        if (!best.stay || time - match.stay->from < time - best.stay->from)
            best = match;
    }
    best.depends_on_process = is_in_several;
    return best;
}

static struct jd_match find(const struct jd_locator *self, struct jd_owner owner, uint64_t address,
                            uint64_t time)
{
    if (!owner.code_pid)
        return find_anywhere(self, address, time);
    struct jd_match match = find_in_process(self, owner.code_pid, address, time);
    if (!match.stay && owner.pid && owner.pid != owner.code_pid)
        match = find_in_process(self, owner.pid, address, time);
    return match.stay ? match : find_in_process(self, 0, address, time);
}

static struct jd_match find_in_file(const struct jd_locator *self, const struct jd_spot *spot,
                                    struct jd_owner owner, uint64_t time)
{
    const struct jd_place *place = &self->profile->places.at[spot->place];
    uint32_t key[] = {owner.pid, place->file_number};
    uint32_t file = jd_find_number(&self->mapped_files, key, sizeof key);
    key[0] = 0;
    if (file == JD_NO_NUMBER)
        file = jd_find_number(&self->mapped_files, key, sizeof key);
    struct jd_match match = {.is_unplaced = true};
    if (file == JD_NO_NUMBER || spot->address >= JD_LARGEST_FILE_OFFSET)
        return match;

    /* A runtime may run a copy of its own code, and name that by its first mapping. */
    const uint64_t times[] = {time ? time : UINT64_MAX, 0};
    for (size_t i = 0; i < (place->is_generated ? 1 : 2) && !match.stay; i++) {
        struct jd_found found =
            jd_symbols_find(self->mappings, offset_key(file, spot->address), times[i]);
        if (!found.symbol)
            break;
        const struct jd_perf_mapping *mapping = &self->profile->mappings.at[index_in(found)];
        match = find(self, owner, mapping->address + found.offset, time);
        match.depends_on_mapping = found.depends_on_time;
    }
    return match;
}

static struct jd_owner with_places_pid(const struct jd_locator *self, const struct jd_spot *spot,
                                       struct jd_owner owner)
{
    uint32_t pid = self->profile->places.at[spot->place].pid;
    return owner.code_pid || !pid
               ? owner
               : (struct jd_owner){pid, jd_look_up(&self->profile->dump_pids, pid, pid)};
}

struct jd_match jd_locate(const struct jd_locator *locator, const struct jd_spot *spot,
                          struct jd_owner owner, uint64_t time)
{
    if (spot->address_kind == JD_ADDRESS_IN_LOAD)
        return (struct jd_match){0};
    owner = with_places_pid(locator, spot, owner);
    if (spot->address_kind == JD_ADDRESS_IN_FILE)
        return find_in_file(locator, spot, owner, time);
    struct jd_match match = find(locator, owner, spot->address, time);
    /* Prebuilt code lies in a file, where the offset of other code can equal its address. */
    const struct jd_code *code = match.stay ? &locator->profile->codes.at[match.stay->code] : NULL;
    if (code && spot->address_kind == JD_ADDRESS_UNLESS_IN_FILE && code->runtime->is_prebuilt &&
        code->runtime->is_prebuilt(code->name))
        return (struct jd_match){0};
    return match;
}

struct jd_match jd_locate_anywhere(const struct jd_locator *locator, const struct jd_spot *spot,
                                   uint64_t time)
{
    return spot->address_kind == JD_ADDRESS_ABSOLUTE ? find_anywhere(locator, spot->address, time)
                                                     : (struct jd_match){0};
}

uint32_t jd_locate_load(const struct jd_locator *locator, const struct jd_spot *spot,
                        struct jd_owner owner)
{
    if (spot->address_kind != JD_ADDRESS_IN_LOAD)
        return JD_NO_CODE;
    const struct jd_place *place = &locator->profile->places.at[spot->place];
    uint32_t code = jd_look_up(
        &locator->numbered, number_key(place->pid, place->load_number),
        jd_look_up(&locator->numbered, number_key(owner.code_pid, place->load_number), JD_NO_CODE));
    return code != JD_NO_CODE && spot->address < locator->profile->codes.at[code].size ? code
                                                                                       : JD_NO_CODE;
}

uint64_t jd_next_change(const struct jd_locator *locator, uint64_t time)
{
    size_t at = JD_LOWER_BOUND(locator->changes, time + 1);
    return at < locator->changes.count ? locator->changes.at[at] : UINT64_MAX;
}

bool jd_is_misfit(const struct jd_locator *locator, struct jd_match match, uint64_t time)
{
    const struct jd_stay *stay = match.stay;
    return jd_is_outside_stay(stay, time) ||
           find_in(locator, match.process, stay->address, time).stay != stay ||
           find_in(locator, match.process, stay->address + stay->size - 1, time).stay != stay;
}
