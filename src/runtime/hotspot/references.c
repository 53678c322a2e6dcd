/* What HotSpot's code refers to, read from the living VM. A method's own relocations say which
 * numbers are references, and get the words that the JVM's listings use for them. */
#include "runtime/references.h"

#include "base/sort.h"
#include "runtime/hotspot/hotspot.h"
#include "runtime/hotspot/jvm.h"
#include "runtime/roles.h"

enum {
    LONGEST_STUB = 8,  /* instructions */
    LONGEST_TRAP = 12, /* instructions from the reason to the call */
    MOST_INLINED = 64,
};

static const char *const kinds[JD_JVM_TYPE_COUNT] = {
    [JD_JVM_OOP] = "oop",
    [JD_JVM_VIRTUAL_CALL] = "virtual_call",
    [JD_JVM_OPTIMIZED_CALL] = "optimized virtual_call",
    [JD_JVM_STATIC_CALL] = "static_call",
    [JD_JVM_STATIC_STUB] = "static_stub",
    [JD_JVM_RUNTIME_CALL] = "runtime_call",
    [JD_JVM_EXTERNAL_WORD] = "external_word",
    [JD_JVM_INTERNAL_WORD] = "internal_word",
    [JD_JVM_SECTION_WORD] = "section_word",
    [JD_JVM_POLL] = "poll",
    [JD_JVM_POLL_RETURN] = "poll_return",
    [JD_JVM_METADATA] = "metadata",
    [JD_JVM_TRAMPOLINE] = "trampoline_stub",
    [JD_JVM_POST_CALL_NOP] = "post_call_nop",
    [JD_JVM_ENTRY_GUARD] = "entry_guard",
    [JD_JVM_BARRIER] = "barrier",
};

static void *open_jvm(struct jd_live *live)
{
    return jd_jvm_open(live);
}

/* The VM retires a method by a jump over its first instruction, and by turning the nop after each
 * call into a trap. */
static void undo_retirement(const struct jd_blob *blob, const struct jitdis_method *method,
                            uint8_t *now)
{
    const uint8_t *old = jitdis_method_code(method);
    size_t size = jitdis_method_size(method), entry = blob->verified_entry - blob->code;
    bool is_x86 = jd_arch_is_x86(method->arch);
    if (entry < size && size - entry > 5 && (!is_x86 || now[entry] == 0xe9))
        memcpy(now + entry, old + entry, is_x86 ? 5 : 4);
    for (size_t at = 1; is_x86 && (at = jd_next_difference(old, now, at, size)) + 1 < size; at++)
        if (jd_load(old + at - 1, 3, true) == 0x0f1f84 && jd_load(now + at - 1, 2, true) == 0x0fff)
            now[at] = old[at];
}

/* A dump spells the class in one of several ways, but has the method's own name. */
static bool has_name(const struct jitdis_method *method, struct jd_live *live,
                     const char *full_name)
{
    const char *own = full_name ? strstr(full_name, "::") : NULL;
    own = own ? jd_arena_copy(&live->round.arena, own + 2, strcspn(own + 2, "(")) : NULL;
    return own && strstr(method->name, own);
}

static bool has_method(void *state, const struct jitdis_method *method, uint8_t *code)
{
    struct jd_jvm *jvm = state;
    uint64_t address = jitdis_method_address(method), end = address + jitdis_method_size(method);
    const struct jd_blob *blob = &jvm->current;
    jvm->current = jd_jvm_blob_at(jvm, address);
    /* JVMTI gives all the linkers of method handles one name, so equal bytes will do as well. */
    bool is_unchanged = memcmp(code, jitdis_method_code(method), end - address) == 0;
    if (!blob->method)
        return blob->header && (is_unchanged || strcmp(method->name, "Interpreter") == 0);
    if (blob->code != address || blob->code_end != end ||
        !(is_unchanged || has_name(method, jvm->live, jd_jvm_name_method(jvm, blob->method))))
        return false;
    undo_retirement(blob, method, code);
    return true;
}

static struct jd_naming naming(enum jd_jvm_relocation_type type, const char *symbol)
{
    return (struct jd_naming){symbol, kinds[type], 0};
}

/* Where a call leads, past the method's own trampoline. */
static uint64_t target_of(struct jd_jvm *jvm, const struct jd_sites *sites, struct jd_site *site)
{
    uint64_t target = jd_site_value(jd_site_completing(sites, site));
    uint64_t beyond = site->flow == JD_FLOW_CALL && jd_method_segment_at(sites->method, target)
                          ? jvm->live->follow_stub(jvm->live, target)
                          : 0;
    return beyond ? beyond : target;
}

/* A call to an interpreted method leads to a stub, which passes the callee in a register. */
static const char *name_linked(struct jd_jvm *jvm, const struct jd_sites *sites, uint64_t target)
{
    struct jd_site *stub = target != jvm->current.verified_entry && target != jvm->current.code
                               ? jd_site_holding(sites, target)
                               : NULL;
    if (!stub)
        return jd_jvm_name_linked(jvm, target);
    stub += !stub->number_size && stub + 1 < sites->at + sites->count;
    return jd_jvm_name_method(jvm, jd_site_completing(sites, stub)->number);
}

static bool have_one_name(const char *one, const char *other)
{
    one = strstr(one, "::");
    other = strstr(other, "::");
    return one && other && strcmp(one, other) == 0;
}

/* Whether a call is linked yet, and what an inline cache holds, differ from run to run. So the name
 * is the one in the bytecode, and the method that the call now leads to is added to it. */
static void explain_java_call(struct jd_jvm *jvm, const struct jd_sites *sites,
                              struct jd_site *site, const struct jd_jvm_relocation *relocation)
{
    bool is_virtual = relocation->type == JD_JVM_VIRTUAL_CALL;
    /* A call through a method handle has its real callee attached. */
    uint64_t attached = jd_jvm_metadata_at(jvm, relocation->data[is_virtual]);
    const char *declared = attached ? jd_jvm_name_method(jvm, attached)
                                    : jd_jvm_name_declared(jvm, site->address + site->size);
    const char *linked = name_linked(jvm, sites, target_of(jvm, sites, site));
    jd_explain(sites, site, naming(relocation->type, declared || is_virtual ? declared : linked));

    struct jitdis_method *method = sites->method;
    bool adds_name = linked && declared && strcmp(linked, declared) != 0;
    if (adds_name && !is_virtual)
        jd_add_naming(sites, site->address, (struct jd_naming){linked, "linked", 0});
    else if (adds_name && have_one_name(linked, declared))
        JD_APPEND(&method->arena, method->notes,
                  (struct jd_note){site->address,
                                   jd_arena_printf(&method->arena, "cached: %.*s",
                                                   (int)(strstr(linked, "::") - linked), linked),
                                   .kind = JD_NOTE_OPERAND});
    struct jd_site *cache =
        is_virtual ? jd_site_holding(sites, site->address -
                                                (uint64_t)relocation->data[0] * jvm->packing.unit)
                   : NULL;
    if (cache && cache != site)
        jd_explain(sites, cache, (struct jd_naming){"expected class", "inline_cache", 0});
}

static void explain_static_stub(const struct jd_sites *sites, struct jd_site *site)
{
    const char *symbol = "callee";
    for (int n = 0; n < LONGEST_STUB && site < sites->at + sites->count; n++, site++) {
        if (!site->is_explained && (site->number_size || site->reference)) {
            jd_explain(sites, site, naming(JD_JVM_STATIC_STUB, symbol));
            symbol = "way into the interpreter";
        }
        if (site->flow == JD_FLOW_JUMP)
            break;
    }
}

static const char *name_reason(const struct jd_jvm *jvm, uint64_t request)
{
    if ((int32_t)request >= 0) /* the number of a class that is not loaded yet */
        return "unloaded";
    uint64_t reason =
        jd_bits(~request, jvm->at.reason_shift & 31, JD_MAX(jvm->at.reason_bits & 31, 1));
    for (size_t i = 0; i < jvm->reasons.count; i++)
        if (jvm->reasons.at[i].number == reason)
            return jvm->reasons.at[i].name;
    return NULL;
}

static void add_reason(const struct jd_jvm *jvm, const struct jd_sites *sites,
                       const struct jd_site *site)
{
    const char *reason = name_reason(jvm, site->number);
    if (reason)
        jd_add_naming(sites, site->address, (struct jd_naming){reason, "deopt_reason", 0});
}

/* C2 passes the reason as the first argument of a Java call. */
static void explain_trap(struct jd_jvm *jvm, const struct jd_sites *sites,
                         const struct jd_site *call)
{
    enum jitdis_arch arch = sites->method->arch;
    unsigned argument = arch == JITDIS_ARCH_X86_64    ? 6
                        : arch == JITDIS_ARCH_AARCH64 ? 1
                                                      : UINT8_MAX;
    for (ptrdiff_t back = 1; back <= call - sites->at && back <= LONGEST_TRAP; back++) {
        const struct jd_site *site = call - back;
        if (site->flow != JD_FLOW_NEXT)
            return;
        if (!jd_is_general(site->first, argument) || site->action == JD_DOES_STORE)
            continue;
        if (site->number_size && (site->action == JD_DOES_MOVE || site->start != site->address))
            add_reason(jvm, sites, site);
        return;
    }
}

static const char *name_oop(struct jd_jvm *jvm, const struct jd_site *site, unsigned index)
{
    /* x86 keeps the pointer at the end of the instruction. C1's patch sites have neither yet. */
    if (site && jd_arch_is_x86(jvm->live->arch) && site->number_size >= 4)
        return jd_jvm_name_object_at(jvm, site->address + site->size - site->number_size,
                                     site->number_size);
    return index ? jd_jvm_name_object_at(jvm, jvm->current.oops + (index - 1) * sizeof(uint64_t),
                                         sizeof(uint64_t))
                 : NULL;
}

static const char *name_metadata(struct jd_jvm *jvm, const struct jd_sites *sites,
                                 struct jd_site *site, unsigned index)
{
    const struct jd_site *last = site ? jd_site_completing(sites, site) : NULL;
    uint64_t address = jd_jvm_metadata_at(jvm, index);
    if (last && last->number_size && (!index || (site == last && jd_arch_is_x86(jvm->live->arch))))
        address = last->number_size == 4 && last->number ? jd_jvm_widen_class(jvm, last->number)
                                                         : last->number;
    return address ? jd_jvm_name_metadata(jvm, address) : "null";
}

static void explain_address(struct jd_jvm *jvm, const struct jd_sites *sites, struct jd_site *site,
                            enum jd_jvm_relocation_type type)
{
    uint64_t target = target_of(jvm, sites, site);
    struct jd_naming name = jd_method_segment_at(sites->method, target)
                                ? (struct jd_naming){0}
                                : jd_jvm_name_code(jvm, target);
    if (!name.symbol && type == JD_JVM_EXTERNAL_WORD) /* it may yet be one of the VM's bases */
        return;
    jd_explain(sites, site, jd_with_kind(name, kinds[type]));
    if (name.symbol && (strcmp(name.symbol, "UncommonTrapBlob") == 0 ||
                        strcmp(name.symbol, "C2 Runtime uncommon_trap_blob") == 0))
        explain_trap(jvm, sites, site);
}

static void explain_relocation(struct jd_jvm *jvm, const struct jd_sites *sites,
                               const struct jd_jvm_relocation *relocation)
{
    struct jd_site *site = jd_site_holding(sites, relocation->address);
    enum jd_jvm_relocation_type type = relocation->type;
    struct jd_naming name = naming(type, NULL);
    if (!name.kind || !jd_method_segment_at(sites->method, relocation->address))
        return;
    switch (type) {
    case JD_JVM_OOP:
    case JD_JVM_METADATA:
        /* C1 has laid a jump over an instruction whose constant is not known yet. */
        if (site && (site->is_explained || site->flow == JD_FLOW_JUMP))
            return;
        name.symbol = type == JD_JVM_OOP ? name_oop(jvm, site, relocation->data[0])
                                         : name_metadata(jvm, sites, site, relocation->data[0]);
        if (site)
            jd_explain(sites, site, name);
        else
            jd_add_naming(sites, relocation->address, name);
        return;
    case JD_JVM_VIRTUAL_CALL:
    case JD_JVM_OPTIMIZED_CALL:
    case JD_JVM_STATIC_CALL:
        if (site && !site->is_explained)
            explain_java_call(jvm, sites, site, relocation);
        return;
    case JD_JVM_STATIC_STUB:
        if (site)
            explain_static_stub(sites, site);
        return;
    case JD_JVM_RUNTIME_CALL:
    case JD_JVM_EXTERNAL_WORD:
        if (site && !site->is_explained)
            explain_address(jvm, sites, site, type);
        return;
    case JD_JVM_POST_CALL_NOP: /* its number only speeds up the search for the method's header */
        jd_add_naming(sites, relocation->address, naming(type, "frame hint"));
        return;
    default:
        jd_add_naming(sites, relocation->address, name);
    }
}

static const char *name_base(struct jd_jvm *jvm, uint64_t number)
{
    struct jd_live *live = jvm->live;
    uint64_t class_base = jd_live_word(live, jvm->at.class_base);
    uint64_t cards =
        jd_live_word(live, jd_live_word(live, jvm->at.barrier_set) + jvm->at.barrier_cards);
    if (number == class_base || number == -class_base)
        return number == class_base ? "narrow_klass_base" : "-narrow_klass_base";
    if (number == jd_live_word(live, jvm->at.oop_base))
        return "narrow_oop_base";
    return !jvm->uses_z && number == jd_live_word(live, cards + jvm->at.cards_base)
               ? "card_table_base"
               : NULL;
}

/* C1's second tier counts calls of the method and of those that it has inlined. */
static const char *name_counters(struct jd_jvm *jvm, uint64_t number)
{
    uint64_t method = jvm->current.method;
    for (uint64_t i = 1; method && i <= MOST_INLINED; method = jd_jvm_metadata_at(jvm, i++)) {
        const char *name = jd_live_word(jvm->live, method + jvm->at.method_counters) == number
                               ? jd_jvm_name_method(jvm, method)
                               : NULL;
        if (name)
            return jd_live_printf(jvm->live, "counters of %s", name);
    }
    return NULL;
}

/* A base below 4 GB could be any number, unless the next instruction adds it to a pointer. */
static bool is_short_base(struct jd_jvm *jvm, const struct jd_sites *sites, struct jd_site *site)
{
    const struct jd_site *next = site + 1;
    if (site->number_size != 4 || site->number <= UINT16_MAX || site->action != JD_DOES_MOVE ||
        next == sites->at + sites->count || next->first.size != sizeof(uint64_t) ||
        (next->action != JD_DOES_ADD && next->action != JD_DOES_SUBTRACT))
        return false;
    const char *name =
        name_base(jvm, site->first.size == 4 ? site->number : (uint64_t)(int32_t)site->number);
    return name && jd_explain(sites, site, (struct jd_naming){name, "vm_constant", 0});
}

/* Some addresses have no relocation, since they never move. Stubs have none that we read. */
static void explain_bare_address(struct jd_jvm *jvm, const struct jd_sites *sites,
                                 struct jd_site *site)
{
    uint64_t value = jd_site_value(site);
    bool is_wide = site->number_size == sizeof value && value > UINT16_MAX;
    if (is_short_base(jvm, sites, site))
        return;
    const struct jd_site *user = jd_site_using(sites, site);
    bool is_called = jd_is_transfer(user ? user : site);
    if ((!is_wide && !site->reference) || site->reference == JD_REFERS_TO_PAGE ||
        jd_method_segment_at(sites->method, value) || jd_site_completing(sites, site) != site)
        return;
    struct jd_naming name = {name_base(jvm, value), "vm_constant", 0};
    if (!name.symbol)
        name = naming(JD_JVM_METADATA, jd_is_transfer(site) ? NULL : jd_jvm_name_class(jvm, value));
    if (!name.symbol)
        name = jd_with_kind(jd_jvm_name_code(jvm, value),
                            kinds[is_called ? JD_JVM_RUNTIME_CALL : JD_JVM_EXTERNAL_WORD]);
    if (!name.symbol && is_wide)
        name = naming(JD_JVM_METADATA, name_counters(jvm, value));
    if (name.symbol)
        jd_explain(sites, site, name);
}

static void explain_thread_field(struct jd_jvm *jvm, const struct jd_sites *sites,
                                 const struct jd_site *site)
{
    uint64_t offset = (uint64_t)site->memory.value;
    size_t at = JD_LOWER_BOUND(jvm->thread_fields, offset);
    if (at == jvm->thread_fields.count || jvm->thread_fields.at[at].number != offset)
        return;
    const char *name = jvm->thread_fields.at[at].name;
    jd_add_naming(sites, site->address, (struct jd_naming){name, "vm_field", 0});
    /* Graal leaves its reason in the thread. */
    if (site->action == JD_DOES_STORE && site->number_size == 4 && (int32_t)site->number < -1 &&
        strcmp(name, "pending_deoptimization") == 0)
        add_reason(jvm, sites, site);
}

/* Each codelet becomes a function of its own to the profile, named after its bytecode. */
static void split_interpreter(struct jd_jvm *jvm, struct jitdis_method *method)
{
    struct jd_live *live = jvm->live;
    uint64_t start = jitdis_method_address(method), end = start + jitdis_method_size(method);
    const struct jd_frame *whole = jd_arena_copy(
        &method->arena, &(struct jd_frame){.function = method->name, .bytecode_index = -1},
        sizeof *whole);
    for (uint64_t at = start, size; at < end; at += size) {
        size = jd_live_uint(live, at + jvm->at.codelet_size, 4);
        const char *name = jd_live_text(live, jd_live_word(live, at + jvm->at.codelet_description));
        struct jd_frame *frame = jd_arena_alloc(&method->arena, sizeof *frame);
        if (!size || !name || !frame)
            return;
        *frame =
            (struct jd_frame){.caller = whole,
                              .function = jd_arena_printf(&method->arena, "Interpreter: %s", name),
                              .bytecode_index = -1};
        JD_APPEND(&method->arena, method->notes,
                  (struct jd_note){at, .frame = frame, .kind = JD_NOTE_SOURCE});
    }
}

static void explain(void *state, const struct jd_sites *sites)
{
    struct jd_jvm *jvm = state;
    struct jd_arena scratch = {0};
    struct jd_jvm_relocation *relocations;
    size_t count = jd_jvm_read_relocations(jvm, sites, &scratch, &relocations);
    for (size_t i = 0; i < count; i++)
        explain_relocation(jvm, sites, &relocations[i]);
    jd_arena_deinit(&scratch);

    /* Without its relocations, a method's call to a resolver would be taken for one to a stub. */
    bool may_name_calls = count || !jvm->current.method;
    for (struct jd_site *site = sites->at; site < sites->at + sites->count; site++) {
        site->is_explained |= !may_name_calls && site->flow == JD_FLOW_CALL;
        if (jd_is_plain_memory(&site->memory) &&
            jd_is_listed(jd_hotspot_roles.thread_registers, sites->method->arch,
                         site->memory.reg.number))
            explain_thread_field(jvm, sites, site);
        else if (!site->is_explained)
            explain_bare_address(jvm, sites, site);
    }
    if (strcmp(sites->method->name, "Interpreter") == 0)
        split_interpreter(jvm, sites->method);
}

const struct jd_reference_rules jd_hotspot_references = {
    .open = open_jvm,
    .has_method = has_method,
    .patches = JD_PATCHES_ANYTHING,
    .explain = explain,
};
