#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "files.h"
#include "output.h"

enum {
    FOLDER,
};

static const struct cli_option own_options[] = {
    [FOLDER] = {"directory", 'd', "DIR", "write each FILE's copy there, under its own name"},
    {NULL},
};

static bool copy_file(const struct cli_arguments *arguments, const char *path,
                      struct cli_output *output, size_t *block_count)
{
    cli_output_keep_as_private_as(output, path);
    struct jitdis_error error;
    enum jitdis_status status =
        jitdis_filter(path, &arguments->open, &arguments->print,
                      (struct jitdis_sink){cli_output_write, output}, &error, block_count);
    if (status != JITDIS_OK && !output->error_number)
        cli_complain("%s", error.message);
    return status == JITDIS_OK || output->error_number;
}

/* The copy of a compressed file is not compressed. */
static int name_size(const char *name)
{
    const char *dot = strrchr(name, '.');
    bool is_packed = dot && dot > name && (strcmp(dot, ".zst") == 0 || strcmp(dot, ".gz") == 0);
    return (int)(is_packed ? (size_t)(dot - name) : strlen(name));
}

static bool has_name_of_its_own(char *const *paths, size_t index)
{
    const char *name = basename(paths[index]);
    if (strcmp(paths[index], "-") == 0) {
        cli_complain("standard input has no name for -d to use; name the copy with -o");
        return false;
    }
    for (size_t i = 0; i < index; i++)
        if (name_size(basename(paths[i])) == name_size(name) &&
            strncmp(basename(paths[i]), name, (size_t)name_size(name)) == 0) {
            cli_complain("the copy of %s would replace that of %s; give each its own -d",
                         paths[index], paths[i]);
            return false;
        }
    return true;
}

static bool make_folders(const char *path)
{
    for (size_t size = 1; size <= strlen(path); size++) {
        if (path[size] && path[size] != '/')
            continue;
        struct path part = path_format("%.*s", (int)size, path);
        if (mkdir(part.text, ACCESSPERMS) != 0 && errno != EEXIST) {
            cli_complain("cannot make the folder %s: %s", part.text, strerror(errno));
            return false;
        }
    }
    return true;
}

static int copy_into_folder(const struct cli_arguments *arguments, size_t index)
{
    const char *input = arguments->operands[index], *name = basename(input);
    struct path path = path_format("%s/%.*s", arguments->own[FOLDER], name_size(name), name);
    struct cli_output output;
    if (!has_name_of_its_own(arguments->operands, index) ||
        !cli_output_open(&output, path.text, arguments))
        return CLI_TROUBLE;
    size_t count = 0;
    bool is_copied = copy_file(arguments, input, &output, &count);
    int status = cli_output_close(&output, is_copied, is_copied ? CLI_SUCCESS : CLI_TROUBLE);
    if (status == CLI_SUCCESS)
        cli_complain("%s: %zu block%s decoded", path.text, count, count == 1 ? "" : "s");
    return status;
}

static int run(struct cli_arguments *arguments)
{
    const char *const *own = arguments->own;
    if (own[FOLDER] && (arguments->output_path || !*own[FOLDER])) {
        cli_complain("give either -d with a folder, or -o with a file");
        return CLI_TROUBLE;
    }
    int status = CLI_SUCCESS;
    if (own[FOLDER]) {
        if (!make_folders(own[FOLDER]))
            return CLI_TROUBLE;
        arguments->print.color = cli_has_color(arguments, true);
        for (size_t i = 0; i < arguments->operand_count; i++)
            status = copy_into_folder(arguments, i) == CLI_SUCCESS ? status : CLI_TROUBLE;
        return status;
    }
    struct cli_output output;
    if (!cli_output_open(&output, arguments->output_path, arguments))
        return CLI_TROUBLE;
    for (size_t i = 0; i < arguments->operand_count && !output.error_number; i++)
        status = copy_file(arguments, arguments->operands[i], &output, NULL) ? status : CLI_TROUBLE;
    return cli_output_close(&output, status == CLI_SUCCESS, status);
}

const struct cli_command cli_filter_command = {
    .name = "filter",
    .rank = 2,
    .usage = "filter [OPTION...] [FILE...]",
    .summary = "copy a log, with each hex block replaced by its listing",
    .details = "Decodes HotSpot's [MachCode] blocks and crash files and Graal's HexCodeFiles, and\n"
               "leaves every other byte as it is. An input is never overwritten.\n"
               "\n"
               "  java -XX:+UnlockDiagnosticVMOptions -XX:+PrintAssembly App | jitdis filter\n"
               "  jitdis filter -d decoded graal_dumps/*/*.cfg\n"
               "\n"
               "Exit status: 0 success, also if there was no block; 2 wrong usage or trouble.\n",
    .option_groups = CLI_LOG_OPTIONS | CLI_SYNTAX_OPTIONS | CLI_OUTPUT_OPTIONS,
    .own_options = own_options,
    .reads_standard_input = true,
    .run = run,
};
