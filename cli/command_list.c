#include "listing.h"

static int run(struct cli_arguments *arguments)
{
    arguments->print.summary = true;
    arguments->open.skip_notes = true;
    arguments->jobs = 1; /* the work is nearly all reading, which threads cannot share */
    return cli_print_methods(arguments);
}

const struct cli_command cli_list_command = {
    .name = "list",
    .rank = 1,
    .usage = "list [OPTION...] [FILE...]",
    .summary = "print a line for each method, and the total code size",
    .details = "Each line has the address, size in bytes, instruction set, tier and name.\n"
               "Inputs and exit status are those of \"jitdis show\".\n",
    .option_groups = CLI_INPUT_OPTIONS | CLI_PROFILE_OPTIONS | CLI_OUTPUT_OPTIONS,
    .content = JITDIS_CONTENT_SUMMARIES,
    .reads_standard_input = true,
    .run = run,
};
