#include "render/comments.h"

#include <inttypes.h>

#include "model/symbols.h"
#include "render/value.h"

enum {
    LONGEST_STRING = 60,
    EVERYDAY_EXPONENT = 64,
    NUMBER_WIDTH = 16,
};

/* The parts of one side comment. */
struct parts {
    const struct jd_commenter *commenter;
    const char *opener;
    size_t opener_size;
    bool has_any;
    size_t used; /* of the line's width */
};

/* For a part of about `size` characters. */
JD_HOT struct jd_output *begin_part(struct parts *parts, size_t size)
{
    struct jd_output *output = parts->commenter->output;
    const struct jd_wrapping *wrapping = &parts->commenter->wrapping;
    if (!parts->has_any) {
        output->at = mempcpy(jd_output_room(output), parts->opener, parts->opener_size);
    } else if (wrapping->width && parts->used + size > wrapping->width) {
        wrapping->continue_comment(wrapping->user);
        parts->used = 0;
    } else {
        jd_puts(output, "; ");
    }
    parts->used += size + 2;
    parts->has_any = true;
    return output;
}

/* How much of a line of `size` characters to write before the comment is continued. */
static size_t size_to_fit(const char *text, size_t size, size_t width)
{
    const char *blank = width && size > width ? memrchr(text + 1, ' ', width) : NULL;
    return blank ? (size_t)(blank - text) : size;
}

static void add_text(struct parts *parts, const char *prefix, const char *text)
{
    const struct jd_wrapping *wrapping = &parts->commenter->wrapping;
    struct jd_output *output = begin_part(parts, wrapping->width ? strlen(text) : 0);
    jd_puts(output, prefix);
    /* The text's own line ends become blanks. */
    while (*text) {
        size_t size = size_to_fit(text, strcspn(text, "\n"), wrapping->width);
        jd_write_escaped(output, parts->commenter->escape, text, size);
        if (text[size] == ' ')
            wrapping->continue_comment(wrapping->user);
        else if (text[size])
            jd_puts(output, " ");
        text += size + strspn(text + size, "\n ");
    }
}

void jd_write_name(struct jd_output *output, enum jd_escape escape, const struct jd_name *name)
{
    if (name->is_plain)
        output->at = mempcpy(jd_output_room(output), name->text, name->size);
    else
        jd_write_escaped(output, escape, name->text, name->size);
    if (name->offset) {
        bool is_before = (int64_t)name->offset < 0;
        jd_puts(output, is_before ? "-" : "+");
        jd_write_hex(output, is_before ? -name->offset : name->offset);
    }
}

/* A name stays beside its instruction, where a search finds it, unless it is a long description. */
static void add_name(struct parts *parts, const struct jd_item *item, const struct jd_name *name)
{
    size_t width = parts->commenter->wrapping.width;
    if (width && name->size > width && !name->offset && !item->insn.facts.flow &&
        !name->text[name->size] && memchr(name->text, ' ', name->size)) {
        add_text(parts, "", name->text);
        return;
    }
    size_t used = parts->used;
    parts->used = 0;
    jd_write_name(begin_part(parts, 0), parts->commenter->escape, name);
    parts->used += used + name->size;
}

/* The address that `size` bytes would be, or 0. */
static uint64_t pointer_in(const struct jd_analysis *analysis, const uint8_t *bytes, size_t size,
                           enum jd_data_type type)
{
    const struct jd_arch *arch = jd_arch(analysis->method->arch);
    if (!bytes || size != arch->pointer_size || type != JD_INTEGER)
        return 0;
    uint64_t value = jd_load(bytes, size, arch->big_endian);
    return value >= JD_LEAST_POINTER ? value : 0;
}

JD_HOT const uint8_t *loaded_bytes(const struct jd_analysis *analysis,
                                   const struct jd_referent *referent)
{
    if (referent->reference != JD_REFERS_TO_DATA)
        return NULL;
    const struct jd_span *span = jd_span_at(analysis, referent->target);
    size_t size = span ? span->size - (referent->target - span->address) : 0;
    const uint8_t *bytes =
        span ? span->bytes + (referent->target - span->address)
             : jd_symbols_content(analysis->method->symbols, referent->target, &size);
    return referent->data_size <= size ? bytes : NULL;
}

static const struct jd_relocation *naming_relocation(const struct jd_item *item)
{
    for (size_t i = 0; i < item->remark_count; i++)
        if (item->remarks[i].kind == JD_REMARK_RELOCATION && item->remarks[i].relocation->symbol)
            return item->remarks[i].relocation;
    return NULL;
}

static struct jd_name name_of_relocation(const struct jd_item *item,
                                         const struct jd_relocation *relocation)
{
    return (struct jd_name){relocation->symbol, (uint32_t)strlen(relocation->symbol), false,
                            (uint64_t)relocation->addend +
                                jd_relocation_bias(relocation, item->address + item->size)};
}

JD_HOT struct jd_name symbol_of(const struct jd_commenter *commenter, const struct jd_item *item,
                                const struct jd_referent *referent, const uint8_t *literal)
{
    const struct jd_analysis *analysis = commenter->analysis;
    const struct jd_relocation *relocation = naming_relocation(item);
    if (relocation)
        return name_of_relocation(item, relocation);

    uint64_t address = referent->target;
    if (literal && jd_span_at(analysis, address))
        address = pointer_in(analysis, literal, referent->data_size, referent->data_type);
    else if (referent->reference == JD_REFERS_TO_PAGE)
        address = 0;
    else if (!referent->reference && item->data)
        address = pointer_in(analysis, item->bytes, item->size, item->data->type);
    else if (!referent->reference && !referent->is_folded)
        address = item->insn.facts.immediate.size == 8 ? item->insn.numbers[JD_IMMEDIATE] : 0;
    bool is_target = referent->reference && referent->reference != JD_REFERS_TO_PAGE &&
                     address == referent->target;
    if (!is_target && address < JD_LEAST_POINTER)
        return (struct jd_name){0};

    /* Inside the method only its start is worth a name; the rest has labels. */
    const struct jitdis_method *method = analysis->method;
    if (!jd_span_at(analysis, address))
        return *jd_name_of(commenter->namer, address);
    if (address != method->segments.at[0].address ||
        (is_target && item->insn.facts.flow != JD_FLOW_CALL))
        return (struct jd_name){0};
    return (struct jd_name){method->name, (uint32_t)strlen(method->name), false, 0};
}

struct jd_name jd_item_symbol(const struct jd_commenter *commenter, const struct jd_item *item,
                              const struct jd_referent *referent)
{
    return symbol_of(commenter, item, referent, loaded_bytes(commenter->analysis, referent));
}

static void add_value(struct parts *parts, const uint8_t *bytes, size_t size,
                      enum jd_data_type type)
{
    struct jd_output *output = begin_part(parts, NUMBER_WIDTH);
    output->at = jd_put_value(jd_put(jd_output_room(output), "= "), bytes, size, type,
                              jd_arch(parts->commenter->analysis->method->arch)->big_endian);
}

/* Where the instruction does not say how it is read, as after "movabs", a constant's size must. */
static void add_content(struct parts *parts, const struct jd_item *item,
                        const struct jd_relocation *relocation)
{
    const struct jd_facts *facts = &item->insn.facts;
    const char *text = (const char *)relocation->content;
    size_t size = relocation->content_size, printable = 0;
    while (printable < size &&
           ((text[printable] >= ' ' && text[printable] <= '~') || text[printable] == '\n'))
        printable++;

    if (facts->data_size && facts->data_size <= size) {
        add_value(parts, relocation->content, facts->data_size, facts->data_type);
    } else if (printable >= 3 && printable < size && !text[printable] && size != 4 && size != 8) {
        struct jd_output *output = begin_part(parts, NUMBER_WIDTH);
        enum jd_escape escape = parts->commenter->escape;
        jd_write_text(output, escape, "\"");
        jd_write_escaped(output, escape, text, JD_MIN(strcspn(text, "\n"), (size_t)LONGEST_STRING));
        jd_write_text(output, escape, strcspn(text, "\n") > LONGEST_STRING ? "...\"" : "\"");
    } else if (size == 4 || size == 8) {
        /* Its bits in any case, and what they are as a float if that is of everyday size. */
        uint64_t bits =
            jd_load(text, size, jd_arch(parts->commenter->analysis->method->arch)->big_endian);
        uint64_t exponent = size == 4 ? jd_bits(bits, 23, 8) - 127 : jd_bits(bits, 52, 11) - 1023;
        add_value(parts, relocation->content, size, JD_INTEGER);
        if (exponent + EVERYDAY_EXPONENT <= 2 * (uint64_t)EVERYDAY_EXPONENT)
            add_value(parts, relocation->content, size, size == 4 ? JD_FLOAT : JD_DOUBLE);
    }
}

static void add_relocation(struct parts *parts, const struct jd_item *item,
                           const struct jd_relocation *relocation)
{
    if (relocation->symbol && relocation != naming_relocation(item)) {
        struct jd_name name = name_of_relocation(item, relocation);
        if (strcmp(name.text, naming_relocation(item)->symbol) != 0)
            jd_write_name(begin_part(parts, name.size), parts->commenter->escape, &name);
    }
    /* The name of a field of the thread says all. */
    if (relocation->kind && !(relocation->traits & JD_RELOCATION_SAYS_NOTHING) &&
        strcmp(relocation->kind, "vm_field") != 0)
        add_text(parts, "", relocation->kind);
    if (relocation->content)
        add_content(parts, item, relocation);
}

static void add_remark(struct parts *parts, const struct jd_item *item,
                       const struct jd_remark *remark)
{
    switch (remark->kind) {
    case JD_REMARK_SWITCH:
        jd_printf(begin_part(parts, NUMBER_WIDTH), "switch, %" PRId64 " case%s", remark->number,
                  remark->number == 1 ? "" : "s");
        break;
    case JD_REMARK_CASE:
        jd_printf(begin_part(parts, NUMBER_WIDTH), "case %" PRId64, remark->number);
        break;
    case JD_REMARK_IDIOM:
        add_text(parts, "", remark->text);
        break;
    case JD_REMARK_RELOCATION:
        add_relocation(parts, item, remark->relocation);
        break;
    case JD_REMARK_NOTE:
        if (remark->note->kind != JD_NOTE_COMMENT && remark->note->text)
            add_text(parts, remark->note->kind == JD_NOTE_DEOPT ? "deopt: " : "",
                     remark->note->text);
        break;
    default:
        break;
    }
}

/* What the text of the instruction leaves to be worked out: the value loaded, or the address. */
static void add_referent(struct parts *parts, const struct jd_item *item,
                         const struct jd_referent *referent, const uint8_t *literal, bool is_named)
{
    const struct jd_analysis *analysis = parts->commenter->analysis;
    const struct jd_facts *facts = &item->insn.facts;
    bool is_hidden = referent->reference && referent->reference != JD_REFERS_TO_PAGE &&
                     facts->flags & JD_IS_PC_RELATIVE &&
                     !(facts->flags & (JD_TEXT_ENDS_IN_TARGET | JD_TEXT_HAS_TARGETS));
    if (literal) {
        add_value(parts, literal, referent->data_size, referent->data_type);
    } else if (referent->is_folded || (is_hidden && !is_named)) {
        struct jd_output *output = begin_part(parts, NUMBER_WIDTH);
        bool is_value =
            referent->reference != JD_REFERS_TO_DATA && referent->reference != JD_REFERS_TO_CODE;
        char *out =
            jd_put_hex(jd_put(jd_output_room(output), is_value ? "= " : ""), referent->target);
        uint32_t label = jd_label_at(analysis, jd_position_of(analysis, referent->target));
        output->at = label ? jd_put(jd_put_decimal(jd_put(out, " (L"), label), ")") : out;
    }
}

static const char *text_of_remark(const struct jd_item *item, enum jd_remark_kind kind)
{
    for (size_t i = 0; i < item->remark_count; i++)
        if (item->remarks[i].kind == kind)
            return item->remarks[i].text;
    return NULL;
}

/* Returns whether it has named the class that a type check is for. */
static bool add_purpose(struct parts *parts, const struct jd_item *item)
{
    uint8_t purpose = item->purpose;
    /* An idiom's name says the same more exactly. */
    if (!jd_purpose_has_words(purpose) || text_of_remark(item, JD_REMARK_IDIOM))
        return false;
    const char *detail = text_of_remark(item, JD_REMARK_DETAIL);
    if (parts->commenter->omits_symbol && !detail &&
        !(purpose & (JD_PURPOSE_MAY_DEOPT | JD_PURPOSE_RELOADS)))
        return false;
    struct jd_output *output = begin_part(parts, strlen(jd_role_words(purpose & JD_PURPOSE_ROLE)) +
                                                     (detail ? strlen(detail) + 2 : 0));
    output->at = jd_put_purpose(jd_output_room(output), purpose);
    if (detail) {
        jd_puts(output, ": ");
        jd_write_text(output, parts->commenter->escape, detail);
    }
    return detail && (purpose & JD_PURPOSE_ROLE) == JD_ROLE_TYPE_CHECK && !item->insn.facts.flow;
}

bool jd_write_side_comments(const struct jd_commenter *commenter, const struct jd_item *item,
                            const struct jd_referent *referent, const char *opener,
                            size_t opener_size)
{
    struct parts parts = {commenter, opener, opener_size, false};
    const uint8_t *literal = loaded_bytes(commenter->analysis, referent);
    struct jd_name name = symbol_of(commenter, item, referent, literal);
    bool has_named_class = add_purpose(&parts, item);
    if (referent->reference != JD_REFERS_TO_CODE || referent->is_folded)
        add_referent(&parts, item, referent, literal, name.text != NULL);
    if (name.text && !commenter->omits_symbol && !has_named_class)
        add_name(&parts, item, &name);
    if (item->data && item->data->what)
        add_text(&parts, "", item->data->what);
    for (size_t i = 0; i < item->remark_count; i++)
        if (!has_named_class || item->remarks[i].kind != JD_REMARK_RELOCATION)
            add_remark(&parts, item, &item->remarks[i]);
    return parts.has_any;
}

static char *put_count(char *out, uint32_t count, const char *what)
{
    if (!count)
        return out;
    out = jd_put(jd_put(jd_put_decimal(jd_put(out, ", "), count), " "), what);
    return jd_put(out, count == 1 ? "" : "s");
}

char *jd_put_summary(char *out, const struct jd_summary *summary)
{
    out = jd_put(jd_put_decimal(out, summary->instructions), " instruction");
    out = jd_put(out, summary->instructions == 1 ? "" : "s");
    if (summary->has_scalable_vectors)
        out = jd_put(out, ", scalable vectors");
    else if (summary->vector_bits)
        out = jd_put(jd_put_decimal(jd_put(out, ", "), summary->vector_bits), "-bit vectors");
    for (enum jd_role role = JD_ROLE_RANGE_CHECK; role <= JD_ROLE_SPILL; role++) {
        if (role == JD_ROLE_ALLOCATION)
            out = put_count(out, summary->calls, "call");
        out = put_count(out, summary->counts[role], jd_role_words(role));
    }
    return out;
}

const char *jd_text_above(const struct jd_remark *remark, bool is_past_end)
{
    if (remark->kind == JD_REMARK_ENTRY)
        return remark->entry->name;
    if (remark->kind == JD_REMARK_RELOCATION && is_past_end)
        return remark->relocation->symbol ? remark->relocation->symbol : remark->relocation->kind;
    if (remark->kind == JD_REMARK_NOTE && (remark->note->kind == JD_NOTE_COMMENT || is_past_end))
        return remark->note->text;
    return NULL;
}

void jd_write_frame(struct jd_output *output, enum jd_escape escape, const struct jd_frame *frame)
{
    bool has_file = frame->file && *frame->file;
    if (frame->function)
        jd_write_text(output, escape, frame->function);
    if (frame->function && frame->bytecode_index >= 0 && !frame->line)
        jd_printf(output, "@%" PRId32, frame->bytecode_index);
    if (!has_file && !frame->line)
        return;
    jd_puts(output, frame->function ? " (" : "");
    jd_write_text(output, escape, has_file ? frame->file : "line ");
    if (frame->line) {
        jd_puts(output, has_file ? ":" : "");
        jd_write_decimal(output, frame->line);
    }
    jd_puts(output, frame->function ? ")" : "");
}

void jd_write_frames(struct jd_output *output, enum jd_escape escape, const struct jd_frame *frame)
{
    const struct jd_frame *chain[JD_MAX_INLINE_DEPTH];
    size_t depth = 0;
    for (; frame && depth < JD_MAX_INLINE_DEPTH; frame = frame->caller)
        chain[depth++] = frame;
    while (depth-- > 0) {
        jd_write_frame(output, escape, chain[depth]);
        if (depth)
            jd_write_text(output, escape, " -> ");
    }
}

static bool same_text(const char *one, const char *other)
{
    return one == other || (one && other && strcmp(one, other) == 0);
}

bool jd_same_place(const struct jd_frame *one, const struct jd_frame *other, bool is_exact)
{
    return one->line == other->line &&
           ((one->line && !is_exact) || one->bytecode_index == other->bytecode_index) &&
           same_text(one->file, other->file) && same_text(one->function, other->function);
}

bool jd_same_frames(const struct jd_frame *one, const struct jd_frame *other)
{
    for (; one && other && one != other; one = one->caller, other = other->caller)
        if (!jd_same_place(one, other, false))
            return false;
    return one == other;
}
