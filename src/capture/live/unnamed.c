#include "capture/live/unnamed.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/sort.h"
#include "capture/live/afterlife.h"
#include "capture/live/cut.h"
#include "capture/live/watched.h"
#include "model/symbols.h"
#include "runtime/runtime.h"

enum {
    FIRST_REACH = 2 << 10, /* of the window, to either side of a sample */
    FARTHEST_REACH = 32 << 10,
    EDGE = 600,         /* a method that comes so near the window's end may go on beyond it */
    NEIGHBOURHOOD = 16, /* bytes that show whether any code is at an address */
};

/* A sampled address in one version of its page. */
struct spot {
    uint64_t time; /* of its first sample */
    uint64_t address;
    uint32_t version; /* index in the page */
    bool is_certain;  /* the version was seen both before and after that time */
    bool is_return;   /* it is from a call chain, which may hold any number */
};

/* Code that has been stored, as it was at the time `seen`. */
struct piece {
    uint64_t start, end, seen;
    uint64_t checked; /* 1 + the offset of a later version of a page that was found to agree */
};

struct reported {
    struct jd_dump *dump;
    struct jd_load *load;
};

struct jd_unnamed {
    struct jd_arena arena, scratch;
    struct jd_symbols *reported; /* in place of a name, each symbol has its struct reported */
    JD_VEC(struct spot) spots;
    JD_VEC(struct spot) doubtful; /* each sample from between `version` and the next one */
    struct jd_number_map
        sampled; /* whether it is certain, plus 1, by a byte's offset in the spool */
    JD_VEC(struct piece) pieces;
};

void jd_unnamed_destroy(struct jd_unnamed *unnamed)
{
    if (!unnamed)
        return;
    jd_symbols_release(unnamed->reported);
    jd_arena_deinit(&unnamed->arena);
    jd_arena_deinit(&unnamed->scratch);
    free(unnamed);
}

static bool prepare(struct jd_watched *watched)
{
    if (watched->unnamed || watched->arena.failed)
        return watched->unnamed;
    struct jd_unnamed *self = calloc(1, sizeof *self);
    struct jd_symbols *table = self ? self->reported = jd_symbols_create() : NULL;
    struct reported each;
    for (size_t i = 0; table && (each.dump = jd_dump_at(watched, i)); i++) {
        const struct jd_load *end = each.dump->loads.at + each.dump->loads.count;
        for (each.load = each.dump->loads.at; each.load < end; each.load++)
            jd_symbols_add(table,
                           (struct jd_symbol){each.load->address, each.load->time,
                                              (const char *)&each, each.load->size, sizeof each});
    }
    if (table && jd_symbols_seal(table))
        watched->unnamed = self;
    else
        jd_unnamed_destroy(self);
    watched->arena.failed |= !watched->unnamed;
    return watched->unnamed;
}

/* The load that a sample at that address and time is given to, if any. */
static struct reported reported_at(const struct jd_unnamed *self, uint64_t address, uint64_t time)
{
    struct reported found = {0};
    const struct jd_symbol *symbol = jd_symbols_find(self->reported, address, time).symbol;
    if (!symbol)
        return found;
    memcpy(&found, symbol->name, sizeof found);
    const struct jd_runtime *runtime = found.dump->runtime;
    bool is_logged_late =
        runtime &&
        (runtime->reports_late || (runtime->is_prebuilt && runtime->is_prebuilt(found.load->name)));
    bool is_there = (time >= symbol->time || is_logged_late) &&
                    (!found.load->replaced || time < found.load->replaced);
    return is_there ? found : (struct reported){0};
}

static uint64_t key_of(const struct jd_page *page, size_t version, uint64_t address)
{
    return page->versions.at[version].offset + address % JD_PAGE_SIZE;
}

static void add_spot(struct jd_unnamed *self, const struct jd_page *page, struct spot spot)
{
    uint64_t key = key_of(page, spot.version, spot.address),
             known = jd_number_map_get(&self->sampled, key);
    /* A doubtful sample is added last, though it may have come first. */
    if (known &&
        (spot.is_certain ? known == 2 : spot.time > page->versions.at[spot.version].first_seen))
        return;
    jd_number_map_set(&self->sampled, &self->arena, key, JD_MAX(known, 1U + spot.is_certain));
    JD_APPEND(&self->arena, self->spots, spot);
}

bool jd_unnamed_add_sample(struct jd_watched *watched, uint64_t address, uint64_t time,
                           bool is_return)
{
    if (!prepare(watched))
        return false;
    struct jd_unnamed *self = watched->unnamed;
    struct reported reported = reported_at(self, address, time);
    const struct jd_page *page = jd_page_at(&watched->pages, address);
    /* A runtime that we know reports all code that it puts in the place of other code. */
    if (!page || (reported.dump && reported.dump->runtime))
        return reported.dump;
    const struct jd_page_version *version = jd_version_at(page, time);
    struct spot spot = {time, address, (uint32_t)(version - page->versions.at),
                        version->first_seen <= time && time <= version->last_seen, is_return};
    bool is_between = time > version->last_seen && spot.version + 1 < page->versions.count;
    if (reported.dump && !spot.is_certain)
        return true;
    if (is_between) {
        JD_APPEND(&self->arena, self->doubtful, spot);
    } else if (!jd_number_map_get(&self->sampled, key_of(page, spot.version, address)) ||
               spot.is_certain) {
        add_spot(self, page, spot);
    }
    return true;
}

static bool has_code_at(const struct jd_pages *pages, const struct jd_page_version *version,
                        uint64_t address)
{
    uint8_t bytes[NEIGHBOURHOOD];
    jd_pages_read(pages, address, version->first_seen, bytes, sizeof bytes);
    return !jd_bytes_are_blank(bytes, sizeof bytes);
}

/* For a sample from between the last sight of one version and the first of the next. */
static bool ran_in_later_version(const struct jd_watched *watched, const struct jd_page *page,
                                 const struct spot *sample)
{
    const struct jd_page_version *old = &page->versions.at[sample->version], *new = old + 1;
    if (!has_code_at(&watched->pages, new, sample->address))
        return false;
    if (old->is_closed || !has_code_at(&watched->pages, old, sample->address))
        return true;
    const struct jd_number_map *sampled = &watched->unnamed->sampled;
    bool fits_old = jd_number_map_get(sampled, key_of(page, sample->version, sample->address)) == 2;
    bool fits_new =
        jd_number_map_get(sampled, key_of(page, sample->version + 1, sample->address)) == 2;
    return fits_old != fits_new ? fits_new
                                : sample->time - old->last_seen > new->first_seen - sample->time;
}

static void settle_doubts(struct jd_watched *watched)
{
    struct jd_unnamed *self = watched->unnamed;
    for (size_t i = 0; i < self->doubtful.count; i++) {
        struct spot spot = self->doubtful.at[i];
        const struct jd_page *page = jd_page_at(&watched->pages, spot.address);
        spot.version += ran_in_later_version(watched, page, &spot);
        add_spot(self, page, spot);
    }
}

static uint64_t seen_time(const struct jd_page *page, const struct spot *spot)
{
    const struct jd_page_version *version = &page->versions.at[spot->version];
    return JD_MIN(JD_MAX(spot->time, version->first_seen), version->last_seen);
}

/* Whether the part of the piece on that page is still as it was stored. */
static bool is_unchanged(const struct jd_pages *pages, const struct jd_page *page,
                         struct piece *piece, uint64_t time)
{
    uint64_t offset = jd_version_at(page, time)->offset;
    if (offset == jd_version_at(page, piece->seen)->offset || offset + 1 == piece->checked)
        return true;
    uint8_t old[JD_PAGE_SIZE], new[JD_PAGE_SIZE];
    uint64_t start = JD_MAX(piece->start, page->address);
    size_t size = JD_MIN(piece->end, page->address + JD_PAGE_SIZE) - start;
    jd_pages_read(pages, start, piece->seen, old, size);
    jd_pages_read(pages, start, time, new, size);
    bool is_equal = memcmp(old, new, size) == 0;
    if (is_equal)
        piece->checked = offset + 1;
    return is_equal;
}

/* A page lists the pieces that no later one covers there, oldest first. */
static bool is_stored(const struct jd_watched *watched, uint64_t address, uint64_t seen)
{
    const struct jd_page *page = jd_page_at(&watched->pages, address);
    for (size_t i = page ? page->pieces.count : 0; i-- > 0;) {
        struct piece *piece = &watched->unnamed->pieces.at[page->pieces.at[i]];
        if (piece->start <= address && address < piece->end)
            return is_unchanged(&watched->pages, page, piece, seen);
    }
    return false;
}

static void list_piece(struct jd_watched *watched, struct piece piece)
{
    struct jd_unnamed *self = watched->unnamed;
    if (!JD_PUSH(&self->arena, self->pieces, piece))
        return;
    for (uint64_t at = piece.start - piece.start % JD_PAGE_SIZE; at < piece.end;
         at += JD_PAGE_SIZE) {
        struct jd_page *page = jd_page_at(&watched->pages, at);
        if (!page)
            continue;
        size_t kept = 0;
        for (size_t i = 0; i < page->pieces.count; i++) {
            const struct piece *old = &self->pieces.at[page->pieces.at[i]];
            if (old->start < piece.start || old->end > piece.end)
                page->pieces.at[kept++] = page->pieces.at[i];
        }
        page->pieces.count = kept;
        JD_APPEND(&self->arena, page->pieces, (uint32_t)self->pieces.count - 1);
    }
}

/* Whether the bytes of a reported method are in the pages at that time, perhaps patched. */
static bool is_in_pages(struct jitdis_capture *capture, struct jd_watched *watched,
                        struct reported reported, const struct jd_page *page, uint64_t seen)
{
    const struct jd_load *load = reported.load;
    uint64_t start = JD_MAX(load->address, page->address);
    size_t size = JD_MIN(load->address + load->size, page->address + JD_PAGE_SIZE) - start;
    uint8_t now[JD_PAGE_SIZE], *code = jd_arena_alloc(&watched->unnamed->scratch, load->size);
    jd_pages_read(&watched->pages, start, seen, now, size);
    return !code || !jd_dump_code(reported.dump, load, &capture->spool, code) ||
           jd_bytes_are_alike(code + (start - load->address), now, size);
}

static struct jd_bounds cut(struct jd_watched *watched, struct jd_decoder *decoder,
                            const struct spot *spot, uint64_t seen)
{
    struct jd_unnamed *self = watched->unnamed;
    struct jd_bounds bounds = {0};
    for (uint64_t reach = FIRST_REACH; reach <= FARTHEST_REACH; reach *= 4) {
        uint64_t start = spot->address - JD_MIN(spot->address, reach);
        start -= start % JD_MAX(decoder->unit, 4U);
        uint8_t *bytes = jd_arena_alloc(&self->scratch, 2 * reach);
        if (!bytes)
            break;
        jd_pages_read(&watched->pages, start, seen, bytes, 2 * reach);
        bounds = jd_cut_method(decoder, (struct jd_window){start, bytes, 2 * reach}, spot->address,
                               &self->scratch);
        if (bounds.start - start > EDGE && start + 2 * reach - bounds.end > EDGE)
            break;
    }
    if (bounds.start == bounds.end)
        return bounds;
    /* Code that has a name keeps its samples. */
    uint64_t start = spot->address, end = start + 1;
    while (start > bounds.start && !reported_at(self, start - 1, spot->time).dump)
        start--;
    while (end < bounds.end && !reported_at(self, end, spot->time).dump)
        end++;
    return (struct jd_bounds){start, end, bounds.follows_call};
}

/* The child of a fork runs code that only its parent has reported. */
static const struct jd_load *inherited_load(struct jitdis_capture *capture,
                                            struct jd_watched *watched, const struct spot *spot,
                                            uint64_t seen)
{
    const struct jd_page *page = jd_page_at(&watched->pages, spot->address);
    for (struct jd_watched *parent = watched->parent; parent && prepare(parent);
         parent = parent->parent) {
        struct reported reported = reported_at(parent->unnamed, spot->address, spot->time);
        if (reported.dump && reported.load->record.size &&
            is_in_pages(capture, watched, reported, page, seen))
            return reported.load;
    }
    return NULL;
}

static struct jitdis_method *method_for(struct jitdis_capture *capture, struct jd_watched *watched,
                                        const struct spot *spot, uint64_t seen)
{
    struct jd_decoder *decoder;
    struct jd_arena *scratch = &watched->unnamed->scratch;
    if (jd_decoders_get(&capture->decoders, JD_HOST_ARCH, NULL, &decoder) != JITDIS_OK)
        return NULL;
    const struct jd_load *load = inherited_load(capture, watched, spot, seen);
    struct jd_bounds bounds =
        load ? (struct jd_bounds){load->address, load->address + load->size, true}
             : cut(watched, decoder, spot, seen);
    if (bounds.start == bounds.end || (spot->is_return && !bounds.follows_call))
        return NULL;
    size_t size = bounds.end - bounds.start;
    const char *name =
        load ? load->name : jd_arena_printf(scratch, "unnamed code at 0x%" PRIx64, bounds.start);
    uint8_t *code = jd_arena_alloc(scratch, size);
    struct jitdis_method *method =
        name && code ? jd_method_create(name, strlen(name), JD_HOST_ARCH) : NULL;
    watched->arena.failed |= !method;
    if (method) {
        jd_pages_read(&watched->pages, bounds.start, seen, code, size);
        jd_method_add_segment(method, JD_SEGMENT_CODE, bounds.start, code, size);
        method->time = spot->time;
    }
    return method;
}

static void store_spot(struct jitdis_capture *capture, struct jd_watched *watched,
                       struct jd_afterlife *afterlife, const struct spot *spot)
{
    const struct jd_page *page = jd_page_at(&watched->pages, spot->address);
    uint64_t seen = seen_time(page, spot);
    struct reported reported = reported_at(watched->unnamed, spot->address, spot->time);
    if (reported.dump && (spot->is_return || !spot->is_certain ||
                          is_in_pages(capture, watched, reported, page, seen)))
        return;
    if (reported.dump)
        reported.load->replaced = spot->time;
    if (is_stored(watched, spot->address, seen))
        return;
    struct jitdis_method *method = method_for(capture, watched, spot, seen);
    if (method && jd_method_finish(method, NULL) == JITDIS_OK &&
        jd_afterlife_resolve(afterlife, method, seen)) {
        uint64_t start = jitdis_method_address(method);
        list_piece(watched, (struct piece){start, start + jitdis_method_size(method), seen});
        jd_watched_add_method(capture, watched, method);
    }
    jitdis_method_destroy(method);
}

void jd_unnamed_store(struct jitdis_capture *capture, struct jd_watched *watched)
{
    struct jd_unnamed *self = watched->unnamed;
    if (!self)
        return;
    settle_doubts(watched);
    JD_SORT(&self->arena, self->spots);
    struct jd_afterlife afterlife = {watched};
    for (size_t i = 0; i < self->spots.count; i++) {
        store_spot(capture, watched, &afterlife, &self->spots.at[i]);
        watched->arena.failed |= self->arena.failed || self->scratch.failed;
        jd_arena_reset(&self->scratch);
    }
    jd_afterlife_deinit(&afterlife);
}
