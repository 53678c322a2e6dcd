/* Standard output, or a file that only a complete result replaces. */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include "cli.h"

struct cli_output {
    int fd;
    const char *name;
    char *final_path; /* what the temporary file is renamed to; NULL if there is none */
    int error_number; /* of the first failed write; nothing is written after it */
};

/* `path` may be NULL. Refuses to replace an input of `arguments`, unless that is NULL. Complains if
 * it fails. Only one can be open at a time. */
bool cli_output_open(struct cli_output *output, const char *path,
                     const struct cli_arguments *arguments);

/* Unbuffered. It can serve as the `write` of a jitdis_sink. */
bool cli_output_write(void *output, const char *bytes, size_t size);

/* Before anything is written: lets nobody read the file who may not read `input`. */
void cli_output_keep_as_private_as(const struct cli_output *output, const char *input);

/* Keeps the result if it `is_complete` and was all written. Returns `status`, unless writing
 * failed: then it complains and returns CLI_TROUBLE. A reader that went away is no failure. */
int cli_output_close(struct cli_output *output, bool is_complete, int status);

/* From now on, a closed pipe or a limit on file size makes a write fail instead of ending the
 * process. cli_output_open calls this. */
void cli_survive_failed_writes(void);

/* Sends the output through the pager, if it is for a terminal. Call it before the first write. */
void cli_output_page(struct cli_output *output);

#endif
