/* Goes through a caller's block in the interface's steps: an instruction, a prefix that LLVM takes
 * for one, or a word of a literal pool. */
#ifndef COREDISTOOLS_CURSOR_H
#define COREDISTOOLS_CURSOR_H

#include "analyse/analysis.h"
#include "handle.h"

enum {
    CDT_WIDEST_WORD = 8, /* of data: what a comparator takes */
    CDT_PLACE_ROOM = 2 * JD_NUMBER_ROOM + 3 * JD_MAX_INSN_SIZE,
};

struct cdt_cursor {
    const char *name; /* for messages */
    struct jd_decoder *decoder;
    uintptr_t address;
    const uint8_t *bytes;
    size_t size, offset;
    size_t code_end; /* up to here there is no data; the cursor may have passed it */
    const struct jd_data *data, *data_end;
    uint64_t data_base; /* the address that the analysis gave to the first byte */
    uint8_t it_state;
};

enum cdt_step_kind {
    CDT_INSTRUCTION,
    CDT_PREFIX,
    CDT_DATA,
    CDT_INVALID,
};

struct cdt_step {
    enum cdt_step_kind kind;
    size_t size;
    const uint8_t *bytes;
    uint8_t next_it_state;
    struct jd_insn insn; /* of an instruction; as jd_decode left it */
};

static inline struct cdt_cursor cdt_cursor(const CorDisasm *handle, const char *name,
                                           const uint8_t *address, const uint8_t *bytes,
                                           size_t size)
{
    return (struct cdt_cursor){.name = name,
                               .decoder = cdt_text_decoder(handle->engine),
                               .address = (uintptr_t)address,
                               .bytes = bytes,
                               .size = size,
                               .code_end = size};
}

/* Makes a new cursor decode with one of `decoders`, and know the literal pools where the target has
 * any. They last until the engine's arena is reset. False after a message on Error. */
bool cdt_find_pools(const CorDisasm *handle, struct jd_decoders *decoders,
                    struct cdt_cursor *cursor);

/* The size of the word of data at the cursor, or 0 if there is code. Moves `code_end` on. */
size_t cdt_data_size(struct cdt_cursor *cursor);

/* Whether these are only prefixes, with nothing that they could apply to. */
bool cdt_is_all_prefixes(const struct jd_decoder *decoder, const uint8_t *bytes, size_t size);

/* The step at a cursor that is not at its end. An x86 instruction still has all its prefixes. */
JD_HOT void cdt_peek(struct cdt_cursor *cursor, struct cdt_step *step)
{
    step->bytes = cursor->bytes + cursor->offset;
    step->next_it_state = 0;
    if (JD_UNLIKELY(cursor->offset >= cursor->code_end)) {
        step->kind = CDT_DATA;
        step->size = cdt_data_size(cursor);
        if (step->size)
            return;
    }
    struct jd_decoder *decoder = cursor->decoder;
    decoder->it_state = cursor->it_state;
    jd_decode(decoder, step->bytes, cursor->code_end - cursor->offset,
              cursor->address + cursor->offset, &step->insn);
    step->next_it_state = decoder->it_state;
    step->size = jd_insn_size(&step->insn);
    step->kind = CDT_INSTRUCTION;
    if (JD_UNLIKELY(step->insn.facts.flow == JD_FLOW_INVALID))
        step->kind = CDT_INVALID;
    else if (JD_UNLIKELY(!jd_is_stored(step->insn.link)) &&
             cdt_is_all_prefixes(decoder, step->bytes, step->size))
        step->kind = CDT_PREFIX;
}

JD_HOT void cdt_advance(struct cdt_cursor *cursor, const struct cdt_step *step)
{
    cursor->offset += step->size;
    cursor->it_state = step->next_it_state;
}

/* Writes the text of the step that a verbatim decoder has just given, and returns its end. If the
 * step begins with a prefix that LLVM takes for an instruction, it is cut down to that. */
char *cdt_put_text(const struct cdt_cursor *cursor, struct cdt_step *step, char *out);

/* "ADDRESS: BYTES" for the `size` bytes at the cursor. */
char *cdt_put_place(const struct cdt_cursor *cursor, size_t size, char *out);

void cdt_report_undecodable(const CorDisasm *handle, const struct cdt_cursor *cursor, size_t size);

#endif
