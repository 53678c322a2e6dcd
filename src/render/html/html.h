/* The HTML report: a fixed page (page/), then a record for each method, pair or total.
 *
 * A record is an inert script element. Its attributes are what the list of methods needs. Its
 * content is the code, deflated and in base64, which the page unpacks only when that is opened.
 * The code is lines of text, told apart by their first character; page/code.js reads them:
 *
 *   @ADDRESS                 of the next item, where it does not follow from the last
 *   :N                       the label LN
 *   ;TEXT                    a comment above the next item
 *   /FUNCTION FILE LINE ...  the frames of the items that follow, innermost first, in tabs. Where
 *                            LINE is not known, it is @ and the bytecode index, or empty.
 *   BHEADER SLOW LOOP TO...  a block starts: 1 if it heads a loop; 1 if it is seldom run; how many
 *                            blocks further on the header of the loop around it is, or 0; and
 *                            the same for each successor. After a tab, the summary of its loop.
 *   AALIAS REGISTER          the text has another name for a register
 *   (a space)TEXT            a line of a table that follows the code
 *   ,"crash":{...}           as in JSON
 *   FFUNCTION FILE           the source of a function starts; a tab is between the two
 *   =NUMBER TEXT             a line of it, likewise
 *   KSIZE TEXT COMMENT TARGET SAMPLES BYTES ROLE
 *                            an item of kind K, in tabs. After SIZE, a space and its role, if
 *                            it has one. TARGET is "=" if TEXT ends in it.
 *                            SAMPLES is their count and, if it differs, a space and their weight.
 *   |VERDICT REASON          a row of a diff starts. The lines of its sides follow, after < and >,
 *                            with what changed between \1 and \2.
 *
 * A profile's views are packed in the same way, and page/views.js reads them. All is in tabs:
 *
 *   S KIND NAME SLICE WEIGHT...   a share, with its weight in each slice of time that has any
 *   M KIND SHARE SLICE WEIGHT...  the same for a method; there is a line for each, in their order
 *   V NAME                        a view starts
 *   R WEIGHT KIND NAME FUNCTION FILE LINE METHOD ADDRESS
 *                                 a row of it. The last two may be missing.
 *   P ...                         a part of that row, written likewise
 *   K TIME NAME TIER ADDRESS      a compilation, if there is a history. TIME is in nanoseconds
 *                                 from the first sample, or empty.
 *   D TIME COUNT REASON FILE LINE its deoptimizations at one place
 *   C DEPTH WEIGHT KIND NAME      a node of the call tree; each follows its caller */
#ifndef JD_RENDER_HTML_HTML_H
#define JD_RENDER_HTML_HTML_H

#include "render/diff.h"
#include "render/hot.h"

/* Made by cmake/ReportPage.cmake. */
extern const unsigned char jd_page_start[];
extern const size_t jd_page_start_size;

void jd_write_html_start(struct jd_output *output);
void jd_write_html_end(struct jd_output *output);

/* The analysis should have all blocks: without them there is no graph. */
void jd_write_html_listing(const struct jd_rendering *rendering);

/* Where the time went, and the regions. A record for each method must follow, in their order. */
void jd_write_hot_html_summary(struct jd_output *output, const struct jitdis_hot *hot);
/* The part of that which is packed. */
void jd_write_hot_html_views(struct jd_output *output, const struct jitdis_hot *hot);
/* For a method whose code was not read. */
void jd_write_hot_html_stub(struct jd_output *output, const struct jitdis_hot *hot, size_t index);

void jd_write_diff_html(const struct jd_diff_rendering *rendering);
/* Also writes the start of the page. A diff needs no end record, since the totals say how many
 * records follow. */
void jd_write_tally_html(struct jd_output *output, const struct jitdis_tally *tally);

/* ---- record.c: the parts of a record, in this order ---- */

void jd_open_record(struct jd_output *output, const char *kind);
/* `prefix` and `key` make the attribute's name. Nothing is written for NULL or 0. */
void jd_record_text(struct jd_output *output, const char *prefix, const char *key,
                    const char *text);
void jd_record_number(struct jd_output *output, const char *prefix, const char *key,
                      uint64_t number);
void jd_record_address(struct jd_output *output, const char *prefix, const char *key,
                       uint64_t address);
void jd_record_method(struct jd_output *output, const char *prefix,
                      const struct jitdis_method *method);
/* For a record without code. */
void jd_close_record(struct jd_output *output);
/* For a record with code, whose lines `write` writes. Sets the arena's `failed` on failure. */
void jd_close_record_with_code(struct jd_output *output, struct jd_arena *arena,
                               void (*write)(struct jd_output *code, const void *user),
                               const void *user);

/* ---- excerpts.c ---- */

/* For each function that has code in the method, the lines near that code, if its file was read. */
void jd_write_excerpts(struct jd_output *code, struct jd_arena *arena,
                       const struct jitdis_method *method);

/* ---- listing.c: the parts of lines that other writers share ---- */

/* With a tab between them. */
void jd_write_function_and_file(struct jd_output *code, const struct jd_frame *frame);
/* Up to its text. */
void jd_start_item_line(struct jd_output *code, const struct jd_item *item);
/* From the tab after its comment. */
void jd_end_item_line(struct jd_output *code, const struct jd_analysis *analysis,
                      const struct jd_item *item, const struct jd_referent *referent,
                      bool has_bytes);

#endif
