/* Comparing all pairs on all cores, and writing the result. */
#ifndef CLI_DIFF_COMPARING_H
#define CLI_DIFF_COMPARING_H

#include "diff/read_ahead.h"
#include "output.h"

struct cli_comparing {
    const struct jitdis_diff_options *options;
    struct cli_read_ahead *sides[2]; /* what feeds the pairing; the second may be NULL */
    struct jitdis_pairing *pairing;
    struct jitdis_tally *tally; /* gets the totals */
    unsigned jobs;
    bool shows_progress;
};

/* Compares the pairs that are found while reading, then those among the methods left over. False
 * if something stopped it; it has then complained, unless that was a failed write. */
bool cli_compare_all(const struct cli_comparing *comparing, struct cli_output *output);

#endif
