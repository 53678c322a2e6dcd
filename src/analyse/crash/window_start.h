/* The bytes before a crash's pc start anywhere, and most starts lead to the pc. */
#ifndef JD_ANALYSE_CRASH_WINDOW_START_H
#define JD_ANALYSE_CRASH_WINDOW_START_H

#include "isa/decoder.h"
#include "model/method.h"

/* Offsets in the code; neither is past the pc. */
struct jd_window_start {
    size_t likeliest; /* the start from which the instructions are the most usual ones */
    size_t sure;      /* from here on, every start that is at all likely gives the same ones */
};

/* `pc` is an offset in `code`. Takes scratch memory from `arena`. */
struct jd_window_start jd_find_window_start(struct jd_decoder *decoder,
                                            const struct jd_segment *code, size_t pc,
                                            struct jd_arena *arena);

#endif
