/* The methods of several paths, one after another. Trouble with one does not stop the others. */
#ifndef CLI_INPUTS_H
#define CLI_INPUTS_H

#include "cli.h"

/* Starts as all zero but for the first three fields. */
struct cli_inputs {
    const struct jitdis_open_options *options;
    char *const *paths;
    size_t path_count;

    size_t next_path;
    struct jitdis_source *source;
    uint64_t method_count, code_size;
    bool had_trouble, has_complained;
};

/* NULL at the end. Complains of each input that cannot be read. */
struct jitdis_method *cli_next_method(struct cli_inputs *inputs);

/* Returns the exit status that the inputs call for, and says why if nothing was found. */
int cli_close_inputs(struct cli_inputs *inputs);

/* A file without a name in $TMPDIR. Complains and returns -1 if it fails. */
int cli_open_temporary(void);

#endif
