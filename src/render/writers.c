#include "render/writers.h"

#include "model/crash.h"
#include "render/export/jitdump.h"
#include "render/html/html.h"

static void write_text(const struct jd_rendering *rendering)
{
    const struct jd_crash *crash = rendering->analysis->method->crash;
    if (crash && crash->is_window)
        jd_write_crash_report(rendering);
    else
        jd_write_text_listing(rendering);
}

static void start_hot_text(struct jd_output *output, const struct jitdis_hot *hot,
                           const struct jitdis_print_options *options)
{
    jd_write_hot_tables(output, hot, options->color);
}

static void summarise_as_json(struct jd_output *output, const struct jitdis_method *method,
                              bool color)
{
    (void)color;
    jd_write_json_summary(output, method);
}

/* JSON has either the summary or the methods, so that all its lines are of one kind. */
static void start_hot_json(struct jd_output *output, const struct jitdis_hot *hot,
                           const struct jitdis_print_options *options)
{
    if (options->summary)
        jd_write_hot_json_summary(output, hot);
}

static void start_jitdump(struct jd_output *output, const struct jitdis_method *first)
{
    jd_write_jitdump_header(output, first->arch, first->pid, first->time);
}

static void write_jitdump(struct jd_output *output, struct jd_arena *scratch,
                          const struct jitdis_method *method)
{
    struct jd_load_stamp stamp = {method->pid, method->pid, method->time, jd_index_of(method)};
    jd_write_jitdump_method(output, scratch, method, stamp);
}

static void start_html(struct jd_output *output, const struct jitdis_method *first)
{
    (void)first;
    jd_write_html_start(output);
}

static void start_hot_html(struct jd_output *output, const struct jitdis_hot *hot,
                           const struct jitdis_print_options *options)
{
    (void)options;
    jd_write_html_start(output);
    jd_write_hot_html_summary(output, hot);
}

static void write_hot_html_method(const struct jd_rendering *rendering,
                                  const struct jitdis_hot *hot, size_t index)
{
    (void)hot, (void)index;
    jd_write_html_listing(rendering);
}

static const struct jd_writer text_writer = {
    .name = "text",
    .is_plain_text = true,
    .has_color = true,
    .listing = write_text,
    .summary = jd_write_text_summary,
    .totals = jd_write_text_totals,
    .diff = jd_write_diff_text,
    .tally = jd_write_tally_text,
    .hot_start = start_hot_text,
    .hot_region = jd_write_hot_region,
    .hot_view = jd_write_hot_view,
};

static const struct jd_writer json_writer = {
    .name = "json",
    .listing = jd_write_json_listing,
    .summary = summarise_as_json,
    .totals = jd_write_json_totals,
    .diff = jd_write_diff_json,
    .tally = jd_write_tally_json,
    .hot_start = start_hot_json,
    .hot_method = jd_write_hot_json_method,
    .hot_view = jd_write_hot_json_view,
};

static const struct jd_writer hcf_writer = {
    .name = "hcf",
    .listing = jd_write_hcf,
};

static const struct jd_writer jitdump_writer = {
    .name = "jitdump",
    .start = start_jitdump,
    .method = write_jitdump,
};

static const struct jd_writer markdown_writer = {
    .name = "markdown",
    .is_plain_text = true,
    .diff = jd_write_diff_markdown,
    .tally = jd_write_tally_markdown,
};

static const struct jd_writer html_writer = {
    .name = "html",
    .needs_all_blocks = true,
    .shows_unchanged_code = true,
    .start = start_html,
    .end = jd_write_html_end,
    .listing = jd_write_html_listing,
    .diff = jd_write_diff_html,
    .tally = jd_write_tally_html,
    .hot_start = start_hot_html,
    .hot_method = write_hot_html_method,
    .hot_method_without_code = jd_write_hot_html_stub,
};

static const struct jd_writer collapsed_writer = {
    .name = "collapsed",
    .hot_start = jd_write_hot_stacks,
};

static const struct jd_writer *const writers[] = {
    [JITDIS_FORMAT_TEXT] = &text_writer,
    [JITDIS_FORMAT_JSON] = &json_writer,
    [JITDIS_FORMAT_HCF] = &hcf_writer,
    [JITDIS_FORMAT_JITDUMP] = &jitdump_writer,
    [JITDIS_FORMAT_MARKDOWN] = &markdown_writer,
    [JITDIS_FORMAT_HTML] = &html_writer,
    [JITDIS_FORMAT_COLLAPSED] = &collapsed_writer,
};

const char *jitdis_format_name(enum jitdis_format format)
{
    return (size_t)format < JD_COUNT(writers) ? writers[format]->name : NULL;
}

bool jitdis_format_holds(enum jitdis_format format, enum jitdis_content content)
{
    if (!jitdis_format_name(format))
        return false;
    const struct jd_writer *writer = writers[format];
    switch (content) {
    case JITDIS_CONTENT_LISTINGS:
        return writer->listing || writer->method;
    case JITDIS_CONTENT_SUMMARIES:
        return writer->summary;
    case JITDIS_CONTENT_DIFF:
        return writer->diff;
    case JITDIS_CONTENT_HOT:
        return writer->hot_start;
    default:
        return false;
    }
}

const struct jd_writer *jd_writer_for(enum jitdis_format format, enum jitdis_content content)
{
    return jitdis_format_holds(format, content) ? writers[format] : NULL;
}
