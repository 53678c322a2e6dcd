#include <stdio.h>

#include "hot.h"
#include "output.h"
#include "profile.h"
#include "progress.h"

enum own_option {
    TOP,
    REGIONS,
    LINES,
    SUMMARY,
    NATIVE,
};

static const struct cli_option own_options[] = {
    [TOP] = {"top", 'n', "N", "methods to rank; 0 for all (default: 10; in JSON and HTML, all)"},
    [REGIONS] = {"regions", 0, "N", "regions of those methods to show (default: 3)"},
    [LINES] = {"lines", 0, "N", "for all regions; colder code is left out (default: 78)"},
    [SUMMARY] = {"summary", 0, NULL, "only where the time went, and the ranking"},
    [NATIVE] = {"native", 0, NULL, "have perf name the native functions of a perf.data; slower"},
    {0},
};

struct extent {
    uint64_t methods, regions, lines;
};

static struct extent default_extent(const struct cli_arguments *arguments)
{
    return (struct extent){arguments->print.format == JITDIS_FORMAT_TEXT ? 10 : 0, 3, 78};
}

static int print_report(const struct cli_arguments *arguments, struct extent extent,
                        struct cli_output *output)
{
    struct jitdis_print_options print = arguments->print;
    print.arrows = true;
    struct jitdis_hot_options options = {
        .size = sizeof options,
        .most_methods = extent.methods,
        .only_code = print.format == JITDIS_FORMAT_JSON && !print.summary,
        .skip_code = print.summary || (print.format == JITDIS_FORMAT_TEXT && !extent.regions),
    };
    struct jitdis_error error;
    struct jitdis_hot *hot;
    cli_progress_step("reading the hottest methods");
    enum jitdis_status status =
        jitdis_hot_create((const char *const *)arguments->operands, arguments->operand_count,
                          &arguments->open, &options, &error, &hot);
    cli_progress_stop();
    if (status == JITDIS_OK && hot->samples && (hot->in_code || !hot->unread_count))
        status = jitdis_hot_print(hot, &print, extent.regions, extent.lines,
                                  (struct jitdis_sink){cli_output_write, output}, &error);

    int exit_status = CLI_NOTHING_FOUND;
    if (status != JITDIS_OK && !output->error_number) { /* a failed write is reported on closing */
        cli_complain("%s", error.message);
        exit_status = CLI_TROUBLE;
    } else if (hot->unread_count) {
        exit_status = CLI_TROUBLE;
    } else if (!hot->samples) {
        cli_complain("the profile has no samples; the program may have run too briefly");
    } else if (!hot->method_count && arguments->open.pattern_count) {
        cli_complain("no method with samples matches \"%s\"", arguments->open.patterns[0]);
    } else if (hot->in_code) {
        exit_status = CLI_SUCCESS;
    }
    jitdis_hot_destroy(hot);
    return exit_status;
}

static int print_hot(struct cli_arguments *arguments, struct extent extent)
{
    struct cli_output output;
    if (!cli_output_open(&output, arguments->output_path, arguments))
        return CLI_TROUBLE;
    struct jitdis_profile *profile;
    int status = CLI_TROUBLE;
    if (cli_read_profile(arguments, &profile) && !profile)
        cli_complain("there are no samples: give them with --profile, or give a folder in which "
                     "\"jitdis record\" has left some");
    if (profile) {
        arguments->open.profile = profile;
        status = print_report(arguments, extent, &output);
        arguments->open.profile = NULL;
    }
    jitdis_profile_destroy(profile);
    return cli_output_close(&output, status == CLI_SUCCESS, status);
}

int cli_print_hot(struct cli_arguments *arguments)
{
    return print_hot(arguments, default_extent(arguments));
}

static bool parse_own(const struct cli_arguments *arguments, enum own_option option, uint64_t least,
                      uint64_t *number)
{
    char name[32];
    snprintf(name, sizeof name, "--%s", own_options[option].name);
    return !arguments->own[option] ||
           cli_parse_number(name, arguments->own[option], least, UINT32_MAX, number);
}

static int run(struct cli_arguments *arguments)
{
    struct extent extent = default_extent(arguments);
    arguments->print.summary = arguments->own[SUMMARY];
    arguments->names_native_code = arguments->own[NATIVE];
    return parse_own(arguments, TOP, 0, &extent.methods) &&
                   parse_own(arguments, REGIONS, 0, &extent.regions) &&
                   parse_own(arguments, LINES, 1, &extent.lines)
               ? print_hot(arguments, extent)
               : CLI_TROUBLE;
}

const struct cli_command cli_hot_command = {
    .name = "hot",
    .rank = 4,
    .usage = "hot [OPTION...] FILE... [--profile FILE]",
    .summary = "show where the time went, and the hottest methods and loops",
    .details = "A folder from \"jitdis record\" has its own samples. Otherwise:\n"
               "\n"
               "  perf record -k mono node --perf-prof app.js\n"
               "  jitdis hot jit-*.dump --profile perf.data\n"
               "\n"
               "Exit status: 0 success, perhaps with warnings; 1 no sample lies in the code;\n"
               "2 wrong usage or unreadable input.\n",
    .option_groups =
        CLI_INPUT_OPTIONS | CLI_PROFILE_OPTIONS | CLI_SYNTAX_OPTIONS | CLI_OUTPUT_OPTIONS,
    .content = JITDIS_CONTENT_HOT,
    .own_options = own_options,
    .reads_standard_input = true,
    .run = run,
};
