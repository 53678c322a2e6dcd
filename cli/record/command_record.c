#include <string.h>
#include <unistd.h>

#include "hot.h"
#include "record/child.h"
#include "record/sampling.h"

enum {
    FOLDER,
    EVENT,
    FREQUENCY,
    CALLERS,
    NO_REPORT,
};

enum {
    HIGHEST_FREQUENCY = 100000
};

static const struct cli_option options[] = {
    [FOLDER] = {"output", 'o', "DIR", "a new or empty folder (default: jitdis-record, -2, ...)"},
    [EVENT] = {"event", 'e', "NAME", "what perf counts (default: cycles, or else cpu-clock)"},
    [FREQUENCY] = {"frequency", 'F', "N", "samples a second (default: 4000)"},
    [CALLERS] = {"callers", 'g', NULL, "also take each sample's call chain"},
    [NO_REPORT] = {"no-report", 0, NULL, "only record"},
    {NULL},
};

static void report(const struct record_folder *folder, struct cli_arguments arguments)
{
    dup2(STDERR_FILENO, STDOUT_FILENO); /* standard output is the program's */
    struct path name = folder->name;
    arguments.operands = (char *[]){name.text, NULL};
    arguments.operand_count = 1;
    arguments.print.color = cli_has_color(&arguments, false);
    cli_print_hot(&arguments);
}

static void conclude(const struct record_folder *folder, const struct cli_arguments *arguments,
                     size_t dump_count, bool has_samples)
{
    if (!dump_count) {
        cli_complain("no process wrote any machine code, so %s holds none; \"jitdis record "
                     "--help\" lists the runtimes and what they need",
                     folder->name.text);
        return;
    }
    if (has_samples && !arguments->own[NO_REPORT])
        report(folder, *arguments);
    cli_complain("the code of %zu process%s is in %s%s; give that folder to jitdis %sshow, list or "
                 "diff",
                 dump_count, dump_count == 1 ? "" : "es", folder->name.text,
                 has_samples ? ", with the samples" : "", has_samples ? "hot, " : "");
}

static int record(const struct record_folder *folder, const struct cli_arguments *arguments,
                  unsigned frequency)
{
    char *const *command = arguments->operands;
    struct record_child child;
    if (!record_child_prepare(&child, command, arguments->operand_count, folder->path.text,
                              arguments->own[CALLERS])) {
        record_folder_abandon(folder);
        return CLI_TROUBLE;
    }
    struct record_perf perf = {folder, arguments->own[EVENT], frequency, arguments->own[CALLERS]};
    bool is_sampled = record_perf_start(&perf, child.pid);
    bool has_started = record_child_run(&child, command[0]);
    if (is_sampled)
        record_perf_stop(&perf);
    if (!has_started) {
        unlink(perf.data.text);
        record_folder_abandon(folder);
        return child.exit_status;
    }

    if (child.fatal_signal)
        cli_complain("%s ended on a signal: %s", command[0], strsignal(child.fatal_signal));
    record_folder_copy_links(folder);
    bool has_samples = is_sampled && record_perf_save(&perf);
    size_t dump_count = record_folder_finish(folder, command, child.exit_status);
    record_child_release_signals(&child);
    conclude(folder, arguments, dump_count, has_samples);

    /* Only this tells a shell to leave the loop that we are in. */
    if (child.fatal_signal == SIGINT)
        raise(SIGINT);
    return child.exit_status;
}

static int run(struct cli_arguments *arguments)
{
    if (!arguments->operand_count) {
        cli_complain("record needs a command, as in \"jitdis record -- node app.js\"");
        return CLI_TROUBLE;
    }
    uint64_t number = 0;
    const char *frequency = arguments->own[FREQUENCY];
    if (frequency && !cli_parse_number("--frequency", frequency, 1, HIGHEST_FREQUENCY, &number))
        return CLI_TROUBLE;
    struct record_folder folder;
    return record_folder_claim(&folder, arguments->own[FOLDER])
               ? record(&folder, arguments, (unsigned)number)
               : CLI_TROUBLE;
}

const struct cli_command cli_record_command = {
    .name = "record",
    .rank = 5,
    .usage = "record [OPTION...] -- COMMAND [ARGUMENT...]",
    .summary = "run a program, capture its code and samples, and show what is hot",
    .details =
        "Java, Node, .NET and Erlang are set up through the environment, so a script may start\n"
        "them. Dart is set up if it is the command; in a script, give it --generate-perf-jitdump.\n"
#ifndef RECORDING_HAS_AGENT
        "This jitdis was built without a JDK, so it cannot capture the code of Java.\n"
#endif
        "Samples come from perf. Without it the code is still captured.\n\n"
        "The program keeps its input and output, and the report goes to standard error, also\n"
        "after Ctrl-C or a crash. Every command takes the folder that is left, on any machine.\n\n"
        "Exit status: the program's; 2 if nothing was run because of wrong usage.\n",
    .option_groups = CLI_SYNTAX_OPTIONS | CLI_SOURCE_OPTIONS,
    .own_options = options,
    .options_come_first = true,
    .run = run,
};
