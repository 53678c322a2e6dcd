/* Lengths and text, of one instruction or of a block. */
#include <inttypes.h>

#include "base/output.h"
#include "cursor.h"
#include "wasm.h"

enum {
    SMALLEST_PAGE = 4096,
    X86_COLUMN_BYTES = 7,
    WORD_COLUMN_BYTES = 4,
};

#define RULE "-----------------------------------------------"

static char *put_data(const struct cdt_step *step, char *out)
{
    static const char *const directives[] = {
        [1] = "\t.byte\t", [2] = "\t.short\t", [4] = "\t.long\t", [8] = "\t.quad\t"};
    return jd_put_decimal(jd_put(out, directives[step->size]),
                          jd_load(step->bytes, step->size, false));
}

static char *put_padded_place(const struct cdt_cursor *cursor, size_t size, char *out)
{
    size_t column = cursor->decoder->split ? WORD_COLUMN_BYTES : X86_COLUMN_BYTES;
    out = cdt_put_place(cursor, size, out);
    memset(out, ' ', (size_t)3 * X86_COLUMN_BYTES);
    return out + 3 * (column - JD_MIN(size, column));
}

static void print_step(const CorDisasm *handle, const struct cdt_cursor *cursor,
                       struct cdt_step *step)
{
    char line[CDT_PLACE_ROOM + JD_TEXT_ROOM];
    size_t whole_size = step->size;
    char *text = put_padded_place(cursor, whole_size, line);
    char *end = step->kind == CDT_DATA ? put_data(step, text) : cdt_put_text(cursor, step, text);
    *end = '\0';
    if (JD_UNLIKELY(step->size != whole_size)) {
        char prefix[JD_MAX_TEXT_SIZE];
        memcpy(prefix, text, (size_t)(end - text) + 1);
        stpcpy(put_padded_place(cursor, step->size, line), prefix);
    }
    /* Callers' printers expect the line as the format. None of these syntaxes has a percent sign.
     */
    handle->print->Dump(line);
}

/* R2RDump states more bytes than there are, and the decoder reads ahead. So it is shown the next
 * page only if the instruction does not end in this one. */
static void peek_within_page(struct cdt_cursor *cursor, struct cdt_step *step)
{
    const struct jd_decoder *decoder = cursor->decoder;
    const uint8_t *bytes = cursor->bytes + cursor->offset;
    size_t left = cursor->size - cursor->offset;
    size_t in_page = JD_MIN(left, SMALLEST_PAGE - (uintptr_t)bytes % SMALLEST_PAGE);
    cursor->code_end = cursor->offset + in_page;
    cdt_peek(cursor, step);
    if (JD_LIKELY(step->kind == CDT_INSTRUCTION) || in_page == left ||
        in_page >= (decoder->split ? decoder->split(bytes, in_page).size : JD_MAX_INSN_SIZE))
        return;
    cursor->code_end = cursor->size;
    cdt_peek(cursor, step);
}

static size_t take_instruction(const CorDisasm *handle, const uint8_t *address,
                               const uint8_t *bytes, size_t size, bool prints)
{
    if (!handle->engine)
        return cdt_wasm_instruction(handle, (uintptr_t)address, bytes, size, prints);
    struct cdt_cursor cursor = cdt_cursor(handle, "", address, bytes, size);
    cursor.it_state = handle->engine->it_state;
    struct cdt_step step;
    do {
        step.kind = CDT_INVALID;
        step.size = 0;
        if (cursor.offset < size)
            peek_within_page(&cursor, &step);
        if (step.kind == CDT_INVALID) {
            cdt_report_undecodable(handle, &cursor, step.size);
            return 0;
        }
        if (prints)
            print_step(handle, &cursor, &step);
        cdt_advance(&cursor, &step);
    } while (step.kind == CDT_PREFIX);
    handle->engine->it_state = cursor.it_state;
    return cursor.offset;
}

size_t DisasmInstruction(const CorDisasm *disasm, const uint8_t *address, const uint8_t *bytes,
                         size_t size)
{
    return take_instruction(disasm, address, bytes, size, false);
}

size_t DumpInstruction(const CorDisasm *disasm, const uint8_t *address, const uint8_t *bytes,
                       size_t size)
{
    return take_instruction(disasm, address, bytes, size, true);
}

static void print_steps(const CorDisasm *handle, struct cdt_cursor *cursor)
{
    struct cdt_step step = {0};
    while (cursor->offset < cursor->size) {
        cdt_peek(cursor, &step);
        if (step.kind == CDT_INVALID) {
            cdt_report_undecodable(handle, cursor, step.size);
            return;
        }
        print_step(handle, cursor, &step);
        cdt_advance(cursor, &step);
    }
    if (step.kind == CDT_PREFIX)
        cdt_report_undecodable(handle, cursor, 0);
}

static void dump_block(const CorDisasm *handle, const char *name, const uint8_t *address,
                       const uint8_t *bytes, size_t size, bool is_framed)
{
    const PrintControl *print = handle->print;
    print->Dump(RULE);
    print->Dump("Block:   %s\nSize:    %zu\nAddress: %" PRIxPTR "\nCodePtr: %" PRIxPTR, name, size,
                (uintptr_t)address, (uintptr_t)bytes);
    print->Dump(RULE);
    if (is_framed || !handle->engine) {
        cdt_wasm_dump_frames(handle, bytes, size);
    } else {
        struct cdt_cursor cursor = cdt_cursor(handle, name, address, bytes, size);
        if (cdt_find_pools(handle, &handle->engine->verbatim, &cursor))
            print_steps(handle, &cursor);
        jd_arena_reset(&handle->engine->arena);
    }
    print->Dump(RULE);
}

void DumpCodeBlock(const CorDisasm *disasm, const uint8_t *address, const uint8_t *bytes,
                   size_t size)
{
    dump_block(disasm, "", address, bytes, size, false);
}

void DumpDiffBlocks(const CorAsmDiff *differ, const uint8_t *left_address,
                    const uint8_t *left_bytes, size_t left_size, const uint8_t *right_address,
                    const uint8_t *right_bytes, size_t right_size)
{
    dump_block(&differ->disasm, "Left", left_address, left_bytes, left_size, false);
    dump_block(&differ->disasm, "Right", right_address, right_bytes, right_size, false);
}

void DumpCodeBlockFramed(const CorDisasm *disasm, const uint8_t *address, const uint8_t *bytes,
                         size_t size)
{
    dump_block(disasm, "", address, bytes, size, true);
}

void DumpDiffBlocksFramed(const CorAsmDiff *differ, const uint8_t *left_address,
                          const uint8_t *left_bytes, size_t left_size, const uint8_t *right_address,
                          const uint8_t *right_bytes, size_t right_size)
{
    dump_block(&differ->disasm, "Left", left_address, left_bytes, left_size, true);
    dump_block(&differ->disasm, "Right", right_address, right_bytes, right_size, true);
}
