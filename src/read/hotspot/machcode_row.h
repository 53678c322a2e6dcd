/* A row of a [MachCode] block, such as "4881 ec18 | 0000 0048". The JVM writes it a byte at a time,
 * so another thread's line may land anywhere in it; the row then goes on after that line's end. */
#ifndef JD_READ_HOTSPOT_MACHCODE_ROW_H
#define JD_READ_HOTSPOT_MACHCODE_ROW_H

#include "read/io/slice.h"

enum {
    JD_USUAL_UNIT = 4,   /* bytes between two bars */
    JD_LONGEST_ROW = 48, /* bytes; the JVM ends a row once it holds 32 */
    JD_MOST_ROW_PIECES = 48,
};

#define JD_BEFORE_EVERY_USUAL_UNIT 0x1111111111111111U

/* As much of a line as could belong to a row. */
struct jd_row_piece {
    uint8_t bytes[JD_LONGEST_ROW];
    uint8_t count;
    uint8_t taken;      /* how many do belong, once the row is mended */
    bool is_whole_line; /* nothing else follows */
    char shape[4];      /* how the text goes on after them, with every digit a 0 */
    /* Bit n: one comes before byte n. */
    uint64_t blanks, bars;
    size_t text_offset; /* for the caller */
};

struct jd_row {
    struct jd_row_piece pieces[JD_MOST_ROW_PIECES];
    size_t piece_count;

    uint8_t bytes[JD_LONGEST_ROW];
    size_t size;
    uint64_t doubtful; /* a bit for each byte that has more than one reading */
};

/* Reads at most `most` bytes, and returns the text that is left. */
struct jd_slice jd_read_row_piece(struct jd_slice text, size_t most, struct jd_row_piece *piece);

/* Whether this is a row that shows itself to be HotSpot's, without the lines around it. */
bool jd_is_machcode_row(struct jd_slice line);

/* Finds how much of each piece makes a row of `least` to `most` bytes. False if nothing does. */
bool jd_mend_row(struct jd_row *row, size_t least, size_t most);

/* Whether the row has several pieces just like this one, as from a burst of dated lines. */
bool jd_repeats_foreign_line(const struct jd_row *row, const struct jd_row_piece *piece);

/* How many bytes at the start of the first piece cannot be another thread's text. */
size_t jd_sure_row_start(const struct jd_row *row);

/* Whether its first `count` bytes are in groups of two, as the JVM writes them. */
bool jd_is_regular_piece(const struct jd_row_piece *piece, size_t count);

#endif
