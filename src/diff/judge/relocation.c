/* What a producer's relocations prove. */
#include "diff/judge/judge.h"
#include "diff/pair/identity.h"
#include "model/symbols.h"

static bool starts_with(const char *text, const char *start)
{
    return *text == *start && strncmp(text, start, strlen(start)) == 0;
}

static bool is_kind(const struct jd_relocation *relocation, const char *kind)
{
    return relocation->kind && *relocation->kind == *kind && strcmp(relocation->kind, kind) == 0;
}

bool jd_is_reference(const struct jd_relocation *relocation)
{
    static const char *const marks[] = {"no_reloc",      "poll",        "poll_return", "other",
                                        "post_call_nop", "entry_guard", "static_stub"};
    if (relocation->symbol || !relocation->kind)
        return true;
    for (size_t i = 0; i < JD_COUNT(marks); i++)
        if (is_kind(relocation, marks[i]))
            return false;
    return !starts_with(relocation->kind, "barrier");
}

/* A log shows only the first relocation of an address, and at the start of the stubs that is a
 * filler. Where the exception handler starts there, C2 has nothing in it but this jump. */
const struct jd_relocation *jd_implied_relocation(const struct jitdis_method *method,
                                                  const struct jd_item *item)
{
    static const struct jd_relocation jump = {.kind = "runtime_call", .symbol = "ExceptionBlob"};
    bool is_handler = false, is_hidden = false;

    for (const struct jd_remark *remark = item->remarks;
         remark < item->remarks + item->remark_count; remark++) {
        is_handler |= remark->kind == JD_REMARK_ENTRY &&
                      strcmp(remark->entry->name, "exception handler") == 0;
        is_hidden |=
            remark->kind == JD_REMARK_RELOCATION && is_kind(remark->relocation, "no_reloc");
    }
    return is_handler && is_hidden && method->tier && strcmp(method->tier, "c2") == 0 ? &jump
                                                                                      : NULL;
}

/* "a 'Foo'" and "[I" give only an object's type. A string and a class say which they are. */
static bool names_just_a_type(const struct jd_relocation *relocation)
{
    const char *symbol = relocation->symbol;
    return is_kind(relocation, "oop") && *symbol != '"' && !strstr(symbol, " = ") &&
           !starts_with(symbol, "Class:");
}

/* HotSpot names the blob that a call leads into, and some blobs hold many routines. */
static bool names_many_routines(const struct jd_relocation *relocation)
{
    return starts_with(relocation->symbol, "StubRoutines") ||
           starts_with(relocation->symbol, "Interpreter") ||
           starts_with(relocation->symbol, "I2C/C2I");
}

/* A compiler numbers its own constants as it likes, so those go by content alone. */
static enum jitdis_reason judge_contents(const struct jd_operand *operand, bool has_one_name)
{
    const struct jd_relocation *one = operand->relocations[0], *other = operand->relocations[1];
    size_t sizes[2] = {one->content_size, other->content_size};
    if (operand->data_size && operand->data_size <= JD_MIN(sizes[0], sizes[1]))
        sizes[0] = sizes[1] = operand->data_size;
    if (sizes[0] != sizes[1] || memcmp(one->content, other->content, sizes[0]) != 0)
        return JITDIS_REASON_LITERAL;
    return has_one_name || (*one->symbol == '.' && *other->symbol == '.') ? JITDIS_REASON_NONE
                                                                          : JITDIS_REASON_TARGET;
}

enum jitdis_reason jd_judge_symbols(const struct jd_operand *operand)
{
    const struct jd_relocation *one = operand->relocations[0], *other = operand->relocations[1];
    bool is_spelled_alike = strcmp(one->symbol, other->symbol) == 0;
    bool has_one_name = (is_spelled_alike || jd_same_name(one->symbol, strlen(one->symbol),
                                                          other->symbol, strlen(other->symbol))) &&
                        (uint64_t)one->addend + jd_relocation_bias(one, operand->ends[0]) ==
                            (uint64_t)other->addend + jd_relocation_bias(other, operand->ends[1]);
    if (one->kind != other->kind && one->kind && other->kind && strcmp(one->kind, other->kind) != 0)
        return JITDIS_REASON_TARGET;
    if (one->content && other->content)
        return judge_contents(operand, has_one_name);
    if (!has_one_name)
        return JITDIS_REASON_TARGET;

    uint64_t moved = operand->values[0] ^ operand->values[1];
    if (one->pending != other->pending || !moved)
        return JITDIS_REASON_NONE;
    bool is_ambiguous = names_just_a_type(one) || strcmp(one->symbol, "null") == 0 ||
                        !is_spelled_alike || (moved % JD_PAGE_SIZE && names_many_routines(one));
    return is_ambiguous ? JITDIS_REASON_AMBIGUOUS_NAME : JITDIS_REASON_NONE;
}

/* An object file against what was linked from it. */
static bool is_named_by_table(const struct jd_judge *judge, const struct jd_operand *operand,
                              size_t side)
{
    const struct jd_relocation *relocation = operand->relocations[!side];
    const struct jitdis_method *method = jd_method_of(judge, side);
    struct jd_found found = jd_symbols_find(method->symbols, operand->values[side], method->time);
    return relocation->symbol && !relocation->content && found.symbol &&
           strcmp(found.symbol->name, relocation->symbol) == 0 &&
           found.offset ==
               (uint64_t)relocation->addend + jd_relocation_bias(relocation, operand->ends[!side]);
}

/* If so they are compared as rows, even where the code finds them by a register. */
static bool has_constants(const struct jitdis_method *method)
{
    for (size_t i = 0; i < method->segments.count; i++)
        if (method->segments.at[i].kind == JD_SEGMENT_CONSTANTS)
            return true;
    return false;
}

enum jitdis_reason jd_judge_nameless(const struct jd_judge *judge, const struct jd_operand *operand,
                                     bool is_inside)
{
    enum jitdis_reason reason = JITDIS_REASON_NONE;
    for (size_t side = 0; side < 2; side++) {
        const struct jd_relocation *relocation = operand->relocations[side];
        if (!relocation)
            continue;
        if (!is_inside && is_kind(relocation, "section_word") &&
            !has_constants(jd_method_of(judge, side)))
            return JITDIS_REASON_UNCAPTURED_DATA;
        if (!is_inside && relocation->pending)
            return !operand->relocations[!side] && is_named_by_table(judge, operand, !side)
                       ? JITDIS_REASON_NONE
                       : JITDIS_REASON_UNNAMED_RELOCATION;
        if (jd_is_java_call(relocation))
            reason = JITDIS_REASON_UNNAMED_RELOCATION;
    }
    return reason;
}
