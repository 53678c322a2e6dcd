/* Whether two values that differ, and that nothing names, may be a moved address. This never makes
 * anything the same: it only chooses between unproven and different. */
#include "base/sort.h"
#include "diff/judge/judge.h"
#include "model/symbols.h"

enum {
    FAR = 0x100000,        /* beyond any field of an object, and any edit of a constant's end */
    NEARBY = 0x10000000,   /* a heap or a data section lies this close to its code */
    BUSY_BITS = 8,         /* fewer are set in flags and multipliers */
    DECIMAL_ROUND = 10000, /* people's numbers end in zeros */
    USUAL_CLASS_SPACE = 8, /* the upper half of HotSpot's class pointers, up to JDK 17 */
};

static uint64_t distance(uint64_t one, uint64_t other)
{
    return one > other ? one - other : other - one;
}

void jd_learn_shift(struct jd_judge *judge, const uint64_t values[2])
{
    uint64_t shift = values[1] - values[0];
    for (size_t i = 0; i < judge->shift_count; i++)
        if (judge->shifts[i] == shift)
            return;
    if (shift && shift % JD_PAGE_SIZE == 0 && judge->shift_count < JD_MOST_SHIFTS)
        judge->shifts[judge->shift_count++] = shift;
}

static bool has_known_shift(const struct jd_judge *judge, const uint64_t values[2])
{
    for (size_t i = 0; i < judge->shift_count; i++)
        if (judge->shifts[i] == values[1] - values[0])
            return JD_MIN(values[0], values[1]) >= FAR;
    return false;
}

static bool is_near_code(const struct jitdis_method *method, uint64_t value)
{
    if (distance(value, method->segments.at[0].address) < NEARBY)
        return true;
    if (!method->symbols)
        return false;
    size_t count;
    const struct jd_symbol *all = jd_symbols_all(method->symbols, &count);
    size_t at = jd_lower_bound(all, count, sizeof *all, value);
    return (at < count && all[at].address - value < NEARBY) ||
           (at > 0 && value - all[at - 1].address < NEARBY);
}

/* Masks, powers of ten, and integers that V8 keeps in the upper half. */
static bool is_round(uint64_t value, uint64_t low_half)
{
    return (value & low_half) == 0 || (value & low_half) == low_half || value % DECIMAL_ROUND == 0;
}

static bool are_pointer_shaped(const struct jd_judge *judge, const struct jd_operand *operand,
                               const uint64_t values[2])
{
    uint64_t least = JD_MIN(values[0], values[1]), most = JD_MAX(values[0], values[1]);
    bool is_wide = least > UINT32_MAX;
    uint64_t low_half = is_wide ? UINT32_MAX : UINT16_MAX;
    /* Moving keeps the alignment and the tag. */
    if (least < FAR || most >> 48 || (values[0] ^ values[1]) & 3 ||
        (is_round(least, low_half) && is_round(most, low_half)))
        return false;

    if (judge->arch->pointer_size == 8 && !is_wide) {
        /* Only a value that may be patched gets a field twice its size. HotSpot compresses. */
        return (operand->size == 8 && least % 8 == 0 && most - least >= JD_PAGE_SIZE) ||
               (jd_method_of(judge, 0)->runtime == JD_RUNTIME_HOTSPOT &&
                (most - least) % JD_PAGE_SIZE == 0);
    }
    if (!is_wide && (most > UINT32_MAX - FAR || least % 4 == 2))
        return false;
    /* Without address randomisation, an object moves only by the size of those before it. */
    bool are_classes = jd_method_of(judge, 0)->runtime == JD_RUNTIME_HOTSPOT &&
                       least >> 32 == USUAL_CLASS_SPACE && most >> 32 == USUAL_CLASS_SPACE;
    if (is_wide && least % 8 <= 1 && most % 8 == least % 8 &&
        (jd_count_bits(least) >= BUSY_BITS || are_classes))
        return true;
    return most - least >= FAR || (is_near_code(jd_method_of(judge, 0), values[0]) &&
                                   is_near_code(jd_method_of(judge, 1), values[1]));
}

/* .NET guards a frame with a value that each process picks: it is stored at the start, and at the
 * end comes "cmp [frame], value; je over; call fail". Returns it, or 0. */
static uint64_t find_stack_cookie(const struct jd_segment *code)
{
    static const struct {
        uint8_t opcode, modrm; /* after REX.W; the register of a 39 is left out */
        uint8_t size;          /* of the cmp */
    } compares[] = {{0x81, 0x7d, 8}, {0x81, 0xbd, 11}, {0x81, 0x7c, 9}, {0x81, 0xbc, 12},
                    {0x39, 0x45, 4}, {0x39, 0x85, 7},  {0x39, 0x44, 5}, {0x39, 0x84, 8}};
    enum {
        LONGEST = 8 + 10
    };
    const uint8_t *end = code->bytes + code->size, *at = code->bytes + JD_MIN(code->size, LONGEST);
    for (; (at = memmem(at, (size_t)(end - at), "\x74\x05\xe8", 3)); at++) {
        for (size_t i = 0; i < JD_COUNT(compares); i++) {
            const uint8_t *cmp = at - compares[i].size;
            bool has_register = compares[i].opcode == 0x39;
            if ((cmp[0] & 0xfb) != 0x48 || cmp[1] != compares[i].opcode ||
                (cmp[2] & (has_register ? 0xc7 : 0xff)) != compares[i].modrm)
                continue;
            size_t size = has_register && (cmp[-10] & 0xfe) == 0x48 && cmp[-9] >> 3 == 0x17 ? 8 : 4;
            const uint8_t *value = (has_register ? cmp : at) - size;
            bool is_stored = memmem(code->bytes, (size_t)(value - code->bytes), value, size);
            return is_stored ? jd_load(value, size, false) : 0;
        }
    }
    return 0;
}

static bool are_stack_cookies(struct jd_judge *judge, const uint64_t values[2])
{
    for (size_t side = 0; side < 2 && !judge->has_sought_cookies; side++)
        judge->cookies[side] = find_stack_cookie(&jd_method_of(judge, side)->segments.at[0]);
    judge->has_sought_cookies = true;
    return values[0] == judge->cookies[0] && values[1] == judge->cookies[1] &&
           JD_MIN(values[0], values[1]) >= JD_PAGE_SIZE;
}

/* .NET passes each process's random seed for string hashes in halves: "mov; mov; call". */
static bool is_hash_seed(const struct jd_judge *judge, const struct jd_operand *operand,
                         uint64_t before)
{
    enum {
        CALL = 12, /* room for two moves, each perhaps with a REX */
        LEAST_CHANGED_BITS = 5
    };
    uint64_t halves[2][2];
    for (size_t side = 0; side < 2; side++) {
        const uint8_t *bytes = jd_method_bytes_at(jd_method_of(judge, side),
                                                  operand->ends[side] + before - CALL, CALL + 2);
        if (!bytes || (bytes[CALL] != 0xe8 && jd_load(bytes + CALL, 2, true) != 0xff15))
            return false;
        const uint8_t *second = bytes + CALL - 5, *first = second - 5 - (second[-1] == 0x41);
        first += *first >> 3 != 0x17 && second[-1] == 0x41;
        if (*first >> 3 != 0x17 || *second >> 3 != 0x17)
            return false;
        halves[side][0] = jd_load(first + 1, 4, false);
        halves[side][1] = jd_load(second + 1, 4, false);
    }
    for (size_t i = 0; i < 2; i++)
        if (JD_MIN(halves[0][i], halves[1][i]) < FAR ||
            jd_count_bits(halves[0][i] ^ halves[1][i]) < LEAST_CHANGED_BITS)
            return false;
    return true;
}

/* HotSpot on x86-64 widens a class pointer by "mov r, base; add", and narrows it by a sub or by the
 * negated base. Each process picks its base, on a boundary of 16 MB. */
static bool is_class_base(const struct jd_judge *judge, const struct jd_operand *operand)
{
    enum {
        ALIGNMENT = 16 << 20
    };
    for (size_t side = 0; side < 2; side++) {
        const struct jitdis_method *method = jd_method_of(judge, side);
        uint64_t base = JD_MIN(operand->values[side], -operand->values[side]);
        const uint8_t *move =
            jd_method_bytes_at(method, operand->ends[side] - operand->size - 1, operand->size + 4U);
        if (method->runtime != JD_RUNTIME_HOTSPOT || !base || base % ALIGNMENT || base >> 47 ||
            !move || *move >> 3 != 0x17)
            return false;
        const uint8_t *sum = move + 1 + operand->size;
        if ((sum[0] & 0xf8) != 0x48 || (sum[1] != 0x03 && sum[1] != 0x2b) || sum[2] >> 6 != 3 ||
            ((sum[2] & 7) != (*move & 7) && (sum[2] >> 3 & 7) != (*move & 7)))
            return false;
    }
    return true;
}

/* HotSpot on RISC-V: "lui t; lui r; slli t, 18; add r, t", and the low bits in what follows. */
bool jd_builds_pointer(const struct jitdis_method *method, uint64_t address)
{
    static const uint8_t places[] = {0, 4, 16};
    for (size_t i = 0; i < JD_COUNT(places) && method->arch == JITDIS_ARCH_RISCV64; i++) {
        const uint8_t *start = jd_method_bytes_at(method, address - places[i], 12);
        if (start && (start[0] & 0x7f) == 0x37 && (start[4] & 0x7f) == 0x37 &&
            (jd_load(start + 8, 4, false) & 0xfff0707f) == 0x01201013)
            return true;
    }
    return false;
}

/* Such as V8's distance from its roots to a C++ function, or a 32-bit card table's base. */
static bool are_far_offsets(const uint64_t values[2])
{
    return distance(values[0], values[1]) >= JD_PAGE_SIZE && values[0] + FAR >= 2 * (uint64_t)FAR &&
           values[1] + FAR >= 2 * (uint64_t)FAR;
}

enum jitdis_reason jd_weigh_values(struct jd_judge *judge, const struct jd_operand *operand)
{
    uint64_t mask = operand->size == 4 || judge->arch->pointer_size == 4 ? UINT32_MAX : UINT64_MAX;
    uint64_t values[2] = {operand->values[0] & mask, operand->values[1] & mask};
    if (operand->usage == JD_USED_AS_OFFSET)
        return are_far_offsets(operand->values) ? JITDIS_REASON_POINTER : JITDIS_REASON_NUMBER;
    if (has_known_shift(judge, values))
        return JITDIS_REASON_POINTER;
    if (are_pointer_shaped(judge, operand, values)) {
        jd_learn_shift(judge, values);
        return JITDIS_REASON_POINTER;
    }
    bool is_per_process = jd_method_of(judge, 0)->arch == JITDIS_ARCH_X86_64 &&
                          (are_stack_cookies(judge, values) || is_class_base(judge, operand) ||
                           is_hash_seed(judge, operand, 0) || is_hash_seed(judge, operand, 5) ||
                           is_hash_seed(judge, operand, 6));
    return is_per_process ? JITDIS_REASON_PROCESS_VALUE : JITDIS_REASON_NUMBER;
}
