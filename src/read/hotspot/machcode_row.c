#include "read/hotspot/machcode_row.h"

enum {
    GROUP_SIZE = 2,
    MOST_STEPS = 4096,
    MOST_ALIKE_PIECES = 4,
};

#define BEFORE_EVERY_GROUP 0x5555555555555555U

struct jd_slice jd_read_row_piece(struct jd_slice text, size_t most, struct jd_row_piece *piece)
{
    uint64_t blanks = 0, bars = 0;
    size_t count = 0;
    const char *at = text.at;
    while (at < text.end) {
        /* The usual group, "4881 ". */
        for (int high, low; text.end - at > 4 && at[4] == ' ' && count + GROUP_SIZE <= most &&
                            ((high = jd_hex_pair(at)) | (low = jd_hex_pair(at + 2))) >= 0;) {
            piece->bytes[count++] = (uint8_t)high;
            piece->bytes[count++] = (uint8_t)low;
            bool has_bar = text.end - at > 6 && memcmp(at + 5, "| ", 2) == 0;
            blanks |= (uint64_t)1 << count;
            bars |= (uint64_t)has_bar << count;
            at += has_bar ? 7 : 5;
        }
        if (at == text.end)
            break;
        int byte = text.end - at >= 2 ? jd_hex_pair(at) : -1;
        if (byte >= 0 && count < most) {
            piece->bytes[count++] = (uint8_t)byte;
            at++;
        } else if (*at == ' ' || *at == '\t') {
            blanks |= (uint64_t)1 << count;
        } else if (*at == '|') {
            bars |= (uint64_t)1 << count;
        } else {
            break;
        }
        at++;
    }
    piece->count = piece->taken = (uint8_t)count;
    piece->is_whole_line = at == text.end;
    memset(piece->shape, 0, sizeof piece->shape);
    for (size_t i = 0; at + i < text.end && i < sizeof piece->shape; i++)
        piece->shape[i] = (char)(jd_is_digit(at[i]) ? '0' : at[i]);
    piece->blanks = blanks;
    piece->bars = bars;
    return (struct jd_slice){at, text.end};
}

/* Only the JVM writes a bar after hex digits, so the bytes before a bar are certain. */
static size_t sure_count(const struct jd_row_piece *piece)
{
    return 63 - (size_t)__builtin_clzll(piece->bars | 1);
}

size_t jd_sure_row_start(const struct jd_row *row)
{
    return row->piece_count ? sure_count(&row->pieces[0]) : 0;
}

bool jd_is_regular_piece(const struct jd_row_piece *piece, size_t count)
{
    uint64_t inside = (((uint64_t)1 << count) - 1) & ~(uint64_t)1;
    return ((piece->blanks | piece->bars) & inside) == (BEFORE_EVERY_GROUP & inside);
}

struct search {
    struct jd_row *row;
    size_t least, most;
    size_t unit; /* bars come after a multiple of this */
    bool trusts_shapes;
    uint8_t bytes[JD_LONGEST_ROW], taken[JD_MOST_ROW_PIECES];
    unsigned best_cost, steps;
};

static void consider(struct search *search, size_t size, unsigned cost)
{
    struct jd_row *row = search->row;
    if (cost < search->best_cost) {
        search->best_cost = cost;
        memcpy(row->bytes, search->bytes, size);
        row->size = size;
        row->doubtful = 0;
        for (size_t i = 0; i < row->piece_count; i++)
            row->pieces[i].taken = search->taken[i];
    }
    for (size_t i = 0; i < row->size; i++)
        if (i >= size || row->bytes[i] != search->bytes[i])
            row->doubtful |= (uint64_t)1 << i;
}

/* How unlikely this reading is. Another thread's line is seldom all hex, and even more seldom ends
 * in a blank too, as a row does. */
static unsigned cost_of(const struct jd_row_piece *piece, size_t taken)
{
    if (!piece->is_whole_line || taken == piece->count)
        return 0;
    return 1 + (piece->blanks >> piece->count & 1);
}

/* Whether byte `index` of a piece may be the row's byte `size`. */
static bool fits(const struct search *search, const struct jd_row_piece *piece, size_t index,
                 size_t size, bool follows_bar)
{
    bool has_bar = piece->bars >> index & 1, has_blank = piece->blanks >> index & 1;
    if (size >= search->most || (has_bar && size % search->unit))
        return false;
    if (search->unit == JD_USUAL_UNIT && size && size % JD_USUAL_UNIT == 0 && !has_bar &&
        !follows_bar)
        return false;
    /* The blanks that start a line do not survive pasting. */
    return index == 0 || (has_bar || has_blank) == (size % GROUP_SIZE == 0);
}

/* Lines of other threads that look alike must be split alike. If they start with a year, its digits
 * cannot belong to the row in just one of them. */
static bool is_consistent(const struct search *search, size_t index, size_t taken)
{
    const struct jd_row_piece *pieces = search->row->pieces, *piece = &pieces[index];
    for (size_t i = 0; search->trusts_shapes && !piece->is_whole_line && i < index; i++)
        if (memcmp(pieces[i].shape, piece->shape, sizeof piece->shape) == 0)
            return (size_t)(pieces[i].count - search->taken[i]) == piece->count - taken;
    return true;
}

static void explore(struct search *search, size_t index, size_t size, bool follows_bar,
                    unsigned cost)
{
    if (cost > search->best_cost || ++search->steps > MOST_STEPS)
        return;
    if (index == search->row->piece_count) {
        if (size >= search->least)
            consider(search, size, cost);
        return;
    }
    const struct jd_row_piece *piece = &search->row->pieces[index];
    size_t fitting = 0;
    while (fitting < piece->count &&
           fits(search, piece, fitting, size + fitting, follows_bar && !fitting))
        fitting++;
    for (size_t taken = fitting + 1; taken-- > sure_count(piece);) {
        if (!is_consistent(search, index, taken))
            continue;
        memcpy(search->bytes + size, piece->bytes, taken);
        search->taken[index] = (uint8_t)taken;
        explore(search, index + 1, size + taken,
                (piece->bars >> taken & 1) || (follows_bar && !taken),
                JD_MAX(cost, cost_of(piece, taken)));
    }
}

bool jd_mend_row(struct jd_row *row, size_t least, size_t most)
{
    for (int attempt = 0; attempt < 4; attempt++) {
        struct search search = {row,
                                least,
                                JD_MIN(most, (size_t)JD_LONGEST_ROW),
                                attempt & 1 ? GROUP_SIZE : JD_USUAL_UNIT,
                                attempt < 2,
                                .best_cost = UINT32_MAX};
        explore(&search, 0, 0, false, 0);
        if (search.best_cost != UINT32_MAX)
            return search.steps <= MOST_STEPS;
    }
    return false;
}

bool jd_repeats_foreign_line(const struct jd_row *row, const struct jd_row_piece *piece)
{
    size_t alike = 0;
    for (size_t i = 0; i < row->piece_count && !piece->is_whole_line; i++)
        alike += row->pieces[i].count == piece->count &&
                 memcmp(row->pieces[i].bytes, piece->bytes, piece->count) == 0 &&
                 memcmp(row->pieces[i].shape, piece->shape, sizeof piece->shape) == 0;
    return alike >= MOST_ALIKE_PIECES && !piece->bars;
}

bool jd_is_machcode_row(struct jd_slice line)
{
    uint64_t address;
    struct jd_row_piece piece;
    unsigned digits = jd_take_address(&line, 16, &address);
    if ((digits != 8 && digits != 16) || !jd_take(&line, ":"))
        return false;
    jd_read_row_piece(line, JD_LONGEST_ROW, &piece);
    uint64_t breaks = piece.blanks | piece.bars;
    return piece.is_whole_line && piece.count >= 4 && piece.bars > 1 && (breaks & 6) == 4;
}
