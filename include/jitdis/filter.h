/* Copying a log with its hex decoded in place. Part of <jitdis.h>. */
#ifndef JITDIS_FILTER_H
#define JITDIS_FILTER_H

#include "printer.h"
#include "source.h"

/* Copies the text at `path` ("-": standard input) to `sink`. Each HotSpot [MachCode] block,
 * HexCodeFile and "Instructions:" section becomes its listing; every other byte stays, as do blocks
 * that the patterns do not select. What has been read reaches the sink before more is waited for.
 * `block_count` gets the number replaced. The options, `error` and `block_count` may be NULL. */
JITDIS_API enum jitdis_status jitdis_filter(const char *path,
                                            const struct jitdis_open_options *open_options,
                                            const struct jitdis_print_options *print_options,
                                            struct jitdis_sink sink, struct jitdis_error *error,
                                            size_t *block_count);

#endif
