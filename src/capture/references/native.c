/* Names for native functions and data, and the way through stubs to them. */
#include <inttypes.h>

#include "capture/references/state.h"
#include "isa/isa.h"
#include "read/demangle.h"

enum {
    LONGEST_PICKER = 1024,
    LONGEST_STUB = 6, /* instructions */
};

/* Static functions and variables of one name are told apart by their places in the file. */
static const char *spell(struct jd_live *live, const struct jd_native_symbol *symbol)
{
    const char *name = jd_demangle(&live->round.arena, symbol->name);
    return symbol->is_local && symbol->has_namesakes
               ? jd_live_printf(live, "%s (%s+%" PRIu64 ")", name, symbol->library,
                                symbol->address - symbol->library_base)
               : name;
}

/* A function such as sin only picks a variant for the CPU, and the variants have no symbols in a
 * stripped file. They are the addresses that the picker takes. */
static bool note_variants(void *user, const struct jd_native_symbol *symbol)
{
    struct jd_resolver *resolver = user;
    struct jd_live *live = &resolver->live;
    uint8_t code[LONGEST_PICKER];
    if (!symbol->is_picker || symbol->size > sizeof code ||
        !jd_live_bytes(live, symbol->address, code, symbol->size))
        return true;
    struct jitdis_method *picker = jd_method_create("", 0, live->arch);
    struct jd_sites sites = {0};
    if (picker)
        jd_method_add_segment(picker, JD_SEGMENT_CODE, symbol->address, code, symbol->size);
    if (picker && jd_method_finish(picker, NULL) == JITDIS_OK)
        jd_find_sites(resolver, picker, &sites);
    for (size_t i = 0; i < sites.count; i++) {
        if (sites.at[i].reference != JD_REFERS_TO_ADDRESS)
            continue;
        const struct jd_naming *known =
            jd_memo_find(&live->lasting, JD_ASK_VARIANT, sites.at[i].target);
        if (!known || strlen(symbol->name) < strlen(known->symbol))
            jd_memo_put(&live->lasting, JD_ASK_VARIANT, sites.at[i].target,
                        (struct jd_naming){symbol->name, symbol->library, 0});
    }
    jitdis_method_destroy(picker);
    return true;
}

static const char *name_variant(struct jd_resolver *resolver, const char *library, uint64_t address)
{
    struct jd_memo *memo = &resolver->live.lasting;
    const struct jd_mapping *mapping = jd_process_mapping_at(resolver->process, address);
    if (!mapping || !mapping->is_executable)
        return NULL;
    if (!jd_memo_find(memo, JD_ASK_PICKERS, (uintptr_t)library)) {
        jd_memo_put(memo, JD_ASK_PICKERS, (uintptr_t)library, (struct jd_naming){0});
        jd_process_each_symbol(resolver->process, library, "", note_variants, resolver);
    }
    const struct jd_naming *variant = jd_memo_find(memo, JD_ASK_VARIANT, address);
    return variant && variant->kind == library ? variant->symbol : NULL;
}

/* A runtime may map part of its own file again, so that generated code reaches it by short calls.
 * Returns the address of the same byte in the loaded file, or 0. */
static uint64_t original_of(struct jd_resolver *resolver, uint64_t address)
{
    const struct jd_mapping *copy = jd_process_mapping_at(resolver->process, address);
    if (!copy || !copy->inode || !copy->is_executable || copy->is_shared)
        return 0;
    uint64_t offset = address - copy->start + copy->offset;
    size_t count;
    const struct jd_mapping *all = jd_process_mappings(resolver->process, &count);
    for (const struct jd_mapping *other = all; other < all + count; other++) {
        struct jd_native_symbol symbol;
        uint64_t original = other->start + (offset - other->offset);
        if (other->inode == copy->inode && offset - other->offset < other->end - other->start &&
            strcmp(other->path, copy->path) == 0 &&
            jd_process_symbol_at(resolver->process, original, &symbol))
            return original;
    }
    return 0;
}

static struct jd_naming name_anew(struct jd_resolver *resolver, uint64_t address)
{
    struct jd_native_symbol symbol;
    if (!jd_process_symbol_at(resolver->process, address, &symbol)) {
        address = original_of(resolver, address);
        if (!address || !jd_process_symbol_at(resolver->process, address, &symbol))
            return (struct jd_naming){0};
    }
    const char *variant = !symbol.name || (symbol.is_local && *symbol.name == '_')
                              ? name_variant(resolver, symbol.library, address)
                              : NULL;
    if (variant)
        return (struct jd_naming){variant, symbol.library, 0};
    if (symbol.name)
        return (struct jd_naming){spell(&resolver->live, &symbol), symbol.library,
                                  (int64_t)(address - symbol.address)};
    return (struct jd_naming){symbol.library, NULL, (int64_t)(address - symbol.library_base)};
}

struct jd_naming jd_name_native(struct jd_live *live, uint64_t address)
{
    const struct jd_naming *known = jd_memo_find(&live->round, JD_ASK_NATIVE, address);
    return known ? *known
                 : jd_memo_put(&live->round, JD_ASK_NATIVE, address,
                               name_anew((struct jd_resolver *)live, address));
}

/* Code that sets any other register passes an argument, and so is more than a stub. */
static bool is_scratch(enum jitdis_arch arch, unsigned reg)
{
    return jd_arch_is_x86(arch) ? reg == 0 || reg == 10 || reg == 11 : reg >= 8 && reg <= 17;
}

static uint64_t run_stub(struct jd_live *live, struct jd_decoder *decoder, uint64_t address)
{
    uint8_t code[LONGEST_STUB * 4 + JD_READ_AHEAD];
    size_t size = live->read(live, address, code, sizeof code);
    uint64_t registers[JD_REGISTER_COUNT] = {0};
    struct jd_insn insn;
    for (size_t at = 0, count = 0; at < size && count < LONGEST_STUB; count++) {
        jd_decode(decoder, code + at, size - at, address + at, &insn);
        if (insn.facts.flow == JD_FLOW_JUMP && insn.facts.reference == JD_REFERS_TO_CODE)
            return jd_insn_target(&insn);
        if (insn.facts.flow != JD_FLOW_NEXT && insn.facts.flow != JD_FLOW_JUMP)
            return 0;
        struct jd_effect effect = decoder->isa->effect(insn.bytes, &insn.facts, address + at);
        at += insn.facts.size;
        if (jd_insn_outline(decoder, &insn)->action == JD_DOES_NOTHING)
            continue;
        uint64_t value;
        if (insn.facts.reference == JD_REFERS_TO_DATA &&
            (insn.facts.flow == JD_FLOW_JUMP || effect.operation == JD_OP_LOAD))
            value = jd_live_uint_now(live, jd_insn_target(&insn), sizeof value);
        else if (!effect.operation || effect.operation > JD_OP_LOAD ||
                 effect.index != JD_NO_REGISTER ||
                 (effect.base != JD_NO_REGISTER && !registers[effect.base]))
            return 0;
        else if (effect.operation == JD_OP_LOAD)
            value = jd_live_uint_now(live, registers[effect.base] + effect.value, sizeof value);
        else
            value = jd_apply_effect(&effect, registers[effect.base]);
        if (insn.facts.flow == JD_FLOW_JUMP)
            return value;
        if (!is_scratch(decoder->arch, effect.to))
            return 0;
        registers[effect.to] = value;
    }
    return 0;
}

uint64_t jd_follow_stub(struct jd_live *live, uint64_t address)
{
    const struct jd_naming *known = jd_memo_find(&live->round, JD_ASK_STUB, address);
    if (known)
        return (uint64_t)known->offset;
    struct jd_resolver *resolver = (struct jd_resolver *)live;
    const struct jd_mapping *mapping = jd_process_mapping_at(resolver->process, address);
    struct jd_decoder *decoder = resolver->decoders.by_arch[live->arch];
    uint64_t next =
        decoder && mapping && mapping->is_executable ? run_stub(live, decoder, address) : 0;
    jd_memo_put(&live->round, JD_ASK_STUB, address, (struct jd_naming){.offset = (int64_t)next});
    return next;
}
