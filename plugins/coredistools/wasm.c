#include "wasm.h"

#include <inttypes.h>
#include <llvm-c/Disassembler.h>

#include "base/cursor.h"
#include "base/output.h"

enum {
    MOST_SHOWN_BYTES = 24, /* a br_table may have any length */

    F32_CONST = 0x43,
    F64_CONST = 0x44,
    I32_CONST = 0x41,
    I64_CONST = 0x42,
    FIRST_PREFIX = 0xfb,
    V128_CONST = 0xfd000c,
    I8X16_SHUFFLE = 0xfd000d,
};

static uint64_t take_leb128(struct jd_cursor *cursor, bool is_signed)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        const uint8_t *byte = jd_cursor_bytes(cursor, 1);
        if (cursor->overrun)
            return 0;
        value |= (uint64_t)(*byte & 0x7f) << shift;
        if (!(*byte & 0x80))
            return is_signed ? (uint64_t)jd_sign_extend(value, JD_MIN(shift + 7, 64)) : value;
    }
    cursor->overrun = true;
    return 0;
}

/* The next frame's body. Its offsets count from the start of the whole buffer. */
static struct jd_cursor take_body(struct jd_cursor *frames)
{
    uint64_t size = take_leb128(frames, false);
    size_t start = frames->offset;
    jd_cursor_bytes(frames, size);
    return (struct jd_cursor){frames->bytes, frames->overrun ? start : frames->offset, start,
                              .overrun = frames->overrun};
}

/* Prints them too, unless `print` is NULL. */
static void take_locals(struct jd_cursor *body, const PrintControl *print)
{
    static const char *const types[] = {[0x7f] = "i32",       [0x7e] = "i64",   [0x7d] = "f32",
                                        [0x7c] = "f64",       [0x7b] = "v128",  [0x70] = "funcref",
                                        [0x6f] = "externref", [0x69] = "exnref"};
    for (uint64_t groups = take_leb128(body, false); groups > 0 && !body->overrun; groups--) {
        uint64_t count = take_leb128(body, false), type = take_leb128(body, false);
        if (print && !body->overrun)
            print->Dump("  locals: %" PRIu64 " of %s", count,
                        type < JD_COUNT(types) && types[type] ? types[type] : "an unknown type");
    }
}

/* NULL after a message. A context grows with the code that it has seen, so it lasts for one call.
 */
static void *open_context(const CorDisasm *handle)
{
    jd_llvm_register_targets();
    void *context = LLVMCreateDisasm("wasm32-unknown-unknown", NULL, 0, NULL, NULL);
    if (!context)
        handle->print->Error("Unsupported Target Architecture: %d", Target_Wasm32);
    return context;
}

/* Returns the instruction's size; 0 after a message. */
static size_t decode(const CorDisasm *handle, void *context, uintptr_t address,
                     const uint8_t *bytes, size_t left, bool prints)
{
    char text[JD_MAX_TEXT_SIZE], hex[3 * MOST_SHOWN_BYTES + JD_NUMBER_ROOM];
    size_t size =
        left ? LLVMDisasmInstruction(context, (uint8_t *)bytes, left, 0, text, sizeof text) : 0;
    if (!size) {
        handle->print->Error("Decode Failure @ offset:instr %" PRIxPTR, address);
    } else if (prints) {
        char *end = hex;
        for (size_t i = 0; i < JD_MIN(size, (size_t)MOST_SHOWN_BYTES); i++)
            end = jd_put_hex_digits(jd_put(end, " "), bytes[i], 2);
        *end = '\0';
        /* LLVM's comments number the labels by all that the context has decoded. */
        int text_size = (int)strcspn(text, "#\n");
        while (text_size && (text[text_size - 1] == ' ' || text[text_size - 1] == '\t'))
            text_size--;
        handle->print->Dump("%" PRIxPTR ":%s%.*s", address, hex, text_size, text);
    }
    return size;
}

size_t cdt_wasm_instruction(const CorDisasm *handle, uintptr_t address, const uint8_t *bytes,
                            size_t size, bool prints)
{
    void *context = open_context(handle);
    if (!context)
        return 0;
    size = decode(handle, context, address, bytes, size, prints);
    LLVMDisasmDispose(context);
    return size;
}

/* It is empty, and `body` is overrun, if the bytes are no instruction. */
static struct jd_cursor take_instruction(const CorDisasm *handle, void *context,
                                         struct jd_cursor *body, bool prints)
{
    const uint8_t *bytes = body->bytes + body->offset;
    size_t size = decode(handle, context, body->offset, bytes, jd_cursor_left(body), prints);
    body->overrun |= !size;
    jd_cursor_bytes(body, size);
    return (struct jd_cursor){bytes, size};
}

void cdt_wasm_dump_frames(const CorDisasm *handle, const uint8_t *bytes, size_t size)
{
    void *context = open_context(handle);
    struct jd_cursor frames = {bytes, size};
    for (size_t index = 0; context && jd_cursor_left(&frames); index++) {
        struct jd_cursor body = take_body(&frames);
        if (!body.overrun)
            handle->print->Dump("body %zu (size=%zu, buf-off=%zu)", index, jd_cursor_left(&body),
                                body.offset);
        take_locals(&body, handle->print);
        if (body.overrun) {
            handle->print->Error("Wasm body %zu is cut off", index);
            break;
        }
        while (jd_cursor_left(&body) && !body.overrun)
            take_instruction(handle, context, &body, true);
    }
    if (context)
        LLVMDisasmDispose(context);
}

struct comparison {
    const CorAsmDiff *differ;
    const void *user;
    void *context;
    size_t offset; /* in the left buffer, of what is being compared */
};

static uint64_t take_opcode(struct jd_cursor *instruction)
{
    uint64_t first = *jd_cursor_bytes(instruction, 1);
    return first < FIRST_PREFIX ? first : first << 16 | take_leb128(instruction, false);
}

/* Each of these returns why the two differ, or NULL. This one is for bytes that are not equal. */
static const char *compare_instructions(const struct comparison *comparison, struct jd_cursor left,
                                        struct jd_cursor right)
{
    uint64_t opcode = take_opcode(&left);
    if (opcode != take_opcode(&right))
        return "OpCode Mismatch";
    static const char mismatch[] = "Immediate Operand Value Mismatch";
    if (opcode == F32_CONST || opcode == F64_CONST || opcode == V128_CONST ||
        opcode == I8X16_SHUFFLE)
        return mismatch;
    /* All other operands are in LEB128. */
    bool is_signed = opcode == I32_CONST || opcode == I64_CONST;
    OffsetComparator comparator = comparison->differ->comparator;
    while (jd_cursor_left(&left) || jd_cursor_left(&right)) {
        uint64_t one = take_leb128(&left, is_signed), other = take_leb128(&right, is_signed);
        if (left.overrun || right.overrun)
            return "Operand Count Mismatch";
        if (one != other && !(comparator && comparator(comparison->user, comparison->offset,
                                                       left.size, one, other)))
            return mismatch;
    }
    return NULL;
}

static const char *compare_bodies(struct comparison *comparison, struct jd_cursor left,
                                  struct jd_cursor right)
{
    const CorDisasm *handle = &comparison->differ->disasm;
    size_t starts[] = {left.offset, right.offset};
    comparison->offset = left.offset;
    take_locals(&left, NULL);
    take_locals(&right, NULL);
    if (left.overrun || right.overrun)
        return "Body Cut Off";
    if (left.offset - starts[0] != right.offset - starts[1] ||
        memcmp(left.bytes + starts[0], right.bytes + starts[1], left.offset - starts[0]) != 0)
        return "Locals Mismatch";

    while (jd_cursor_left(&left) && jd_cursor_left(&right)) {
        comparison->offset = left.offset;
        struct jd_cursor one = take_instruction(handle, comparison->context, &left, false);
        struct jd_cursor other = take_instruction(handle, comparison->context, &right, false);
        const char *reason = !one.size || !other.size ? "Decode Failure"
                             : one.size != other.size ? "Instruction Size Mismatch"
                             : memcmp(one.bytes, other.bytes, one.size) != 0
                                 ? compare_instructions(comparison, one, other)
                                 : NULL;
        if (reason)
            return reason;
    }
    return jd_cursor_left(&left) || jd_cursor_left(&right) ? "Instruction Count Mismatch" : NULL;
}

bool NearDiffCodeBlocksFramed(const CorAsmDiff *differ, const void *user,
                              const uint8_t *left_address, const uint8_t *left_bytes,
                              size_t left_size, const uint8_t *right_address,
                              const uint8_t *right_bytes, size_t right_size)
{
    (void)left_address, (void)right_address; /* WebAssembly has no addresses */
    struct comparison comparison = {differ, user, open_context(&differ->disasm)};
    if (!comparison.context)
        return false;
    struct jd_cursor left = {left_bytes, left_size}, right = {right_bytes, right_size};
    const char *reason = NULL;
    while (!reason && jd_cursor_left(&left) && jd_cursor_left(&right))
        reason = compare_bodies(&comparison, take_body(&left), take_body(&right));
    if (!reason && (jd_cursor_left(&left) || jd_cursor_left(&right)))
        reason = "Body Count Mismatch";
    if (reason)
        differ->disasm.print->Log("%s @buf-off %zu", reason, comparison.offset);
    LLVMDisasmDispose(comparison.context);
    return !reason;
}
