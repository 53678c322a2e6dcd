#include <unistd.h>

#include "history.h"
#include "listing.h"

static int run(struct cli_arguments *arguments)
{
    if (arguments->print.format == JITDIS_FORMAT_JITDUMP && !arguments->output_path &&
        isatty(STDOUT_FILENO)) {
        cli_complain("a jitdump is binary, and is not written to a terminal; name a file with -o");
        return CLI_TROUBLE;
    }
    return cli_read_compiler_logs(arguments) ? cli_print_methods(arguments) : CLI_TROUBLE;
}

const struct cli_command cli_show_command = {
    .name = "show",
    .rank = 0,
    .usage = "[show] [OPTION...] [FILE...]",
    .summary = "list the machine code of each method",
    .details =
        "The format of a FILE is told from its content, and zstd and gzip are read as they are.\n"
        "A folder means the files in it; no FILE, or -, means standard input.\n"
        "\n"
        "  node --perf-prof app.js && jitdis jit-*.dump -m '*myFunction*'\n"
        "  jitdis hs_err_pid1234.log\n"
        "  echo '55 48 89 e5 c3' | jitdis --arch x86-64\n"
        "  jitdis --input-format raw --arch aarch64 --base 0x4000 code.bin\n"
        "\n"
        "Exit status: 0 success, perhaps with warnings; 1 no code found or matched;\n"
        "2 wrong usage or unreadable input.\n",
    .option_groups = CLI_INPUT_OPTIONS | CLI_PROFILE_OPTIONS | CLI_SYNTAX_OPTIONS |
                     CLI_LISTING_OPTIONS | CLI_SOURCE_OPTIONS | CLI_OUTPUT_OPTIONS,
    .content = JITDIS_CONTENT_LISTINGS,
    .reads_standard_input = true,
    .run = run,
};
