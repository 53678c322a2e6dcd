/* The whole diff of two sources, put together from the public calls. */
#include <errno.h>

#include "base/options.h"
#include "base/os/temporary.h"

struct run {
    struct jitdis_source *sources[2];
    struct jitdis_differ *differ;
    struct jitdis_pairing *pairing;
    struct jitdis_tally *tally;
    struct jitdis_sink sink;
    struct jitdis_error *error;
    enum jitdis_status read_status;
};

static struct jitdis_method *feed(void *user, enum jitdis_side side)
{
    struct run *run = user;
    struct jitdis_method *method = NULL;
    if (run->read_status == JITDIS_OK)
        run->read_status = jitdis_source_next(run->sources[side], run->error, &method);
    return method;
}

static enum jitdis_status compare(struct run *run, const struct jitdis_pair *pair, bool is_guess)
{
    const struct jitdis_comparison *comparison;
    enum jitdis_status status = jitdis_compare(run->differ, pair->methods[JITDIS_OLD],
                                               pair->methods[JITDIS_NEW], run->error, &comparison);
    if (status != JITDIS_OK)
        return status;
    if (is_guess && comparison->verdict == JITDIS_DIFFERENT)
        return jitdis_pairing_reject(run->pairing, pair, run->error);
    if (run->sink.write)
        status = jitdis_differ_print(run->differ, run->sink, run->error);
    return status == JITDIS_OK ? jitdis_tally_add(run->tally, comparison, run->error) : status;
}

static enum jitdis_status run_round(struct run *run, bool is_guessing)
{
    for (;;) {
        struct jitdis_pair pair;
        enum jitdis_status status = is_guessing
                                        ? jitdis_pairing_guess(run->pairing, run->error, &pair)
                                        : jitdis_pairing_next(run->pairing, run->error, &pair);
        bool has_pair = pair.methods[JITDIS_OLD] || pair.methods[JITDIS_NEW];
        if (status == JITDIS_OK)
            status = run->read_status;
        if (status == JITDIS_OK && has_pair)
            status = compare(run, &pair, is_guessing);
        jitdis_method_destroy(pair.methods[JITDIS_OLD]);
        jitdis_method_destroy(pair.methods[JITDIS_NEW]);
        if (status != JITDIS_OK || !has_pair)
            return status;
    }
}

static enum jitdis_status fail_to_write(struct jitdis_error *error)
{
    return jd_fail(error, JITDIS_IO_ERROR, "cannot write the diff: %s", strerror(errno));
}

/* After a blank line, unless the file is empty. */
static enum jitdis_status copy_file(FILE *file, struct jitdis_sink sink, struct jitdis_error *error)
{
    char buffer[BUFSIZ];
    if ((ftell(file) > 0 && !sink.write(sink.user, "\n", 1)) || fseek(file, 0, SEEK_SET) != 0)
        return fail_to_write(error);
    for (size_t size = sizeof buffer; size == sizeof buffer;) {
        size = fread(buffer, 1, sizeof buffer, file);
        if (ferror(file) || !sink.write(sink.user, buffer, size))
            return fail_to_write(error);
    }
    return JITDIS_OK;
}

enum jitdis_status jitdis_diff_sources(struct jitdis_source *old_source,
                                       struct jitdis_source *new_source,
                                       const struct jitdis_diff_options *options,
                                       const struct jitdis_pairing_options *pairing,
                                       struct jitdis_sink sink, struct jitdis_error *error,
                                       struct jitdis_tally **out)
{
    struct run run = {{old_source, new_source}, .sink = sink, .error = error};
    struct jitdis_diff_options full;
    enum jitdis_status status = JD_TAKE_OPTIONS(&full, options, error);
    /* People get the totals first, so the comparisons wait in a file. */
    FILE *waiting = NULL;
    if (status == JITDIS_OK && sink.write && full.format != JITDIS_FORMAT_JSON) {
        waiting = jd_open_temporary();
        run.sink = jitdis_file_sink(waiting);
        status = waiting ? JITDIS_OK : fail_to_write(error);
    }
    if (status == JITDIS_OK)
        status = jitdis_differ_create(&full, error, &run.differ);
    if (status == JITDIS_OK)
        status = jitdis_tally_create(&full, error, &run.tally);
    if (status == JITDIS_OK)
        status =
            jitdis_pairing_create(pairing, (struct jitdis_feed){feed, &run}, error, &run.pairing);
    if (status == JITDIS_OK)
        status = run_round(&run, true);
    if (status == JITDIS_OK)
        status = run_round(&run, false);
    if (status == JITDIS_OK && sink.write)
        status = jitdis_tally_print(run.tally, sink, error);
    if (status == JITDIS_OK && waiting)
        status = copy_file(waiting, sink, error);

    if (waiting)
        fclose(waiting);
    jitdis_pairing_destroy(run.pairing);
    jitdis_differ_destroy(run.differ);
    if (out)
        *out = status == JITDIS_OK ? run.tally : NULL;
    if (!out || status != JITDIS_OK)
        jitdis_tally_destroy(run.tally);
    return status;
}
