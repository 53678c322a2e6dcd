/* A living V8. Layouts come from the v8dbg_* constants that it exports for debuggers, and names
 * from its own tables. A build that compresses pointers gets no names for objects. */
#ifndef JD_RUNTIME_V8_HEAP_H
#define JD_RUNTIME_V8_HEAP_H

#include "runtime/live.h"

/* Each is the constant whose name is "v8dbg_" and this, or starts so if that ends in "__". */
#define JD_V8_FACTS(X)                                                                             \
    X(tagged_size, "TaggedSize")                                                                   \
    X(first_non_string, "FirstNonstringType")                                                      \
    X(first_context, "FirstContextType")                                                           \
    X(last_context, "LastContextType")                                                             \
    X(string_form_mask, "StringRepresentationMask")                                                \
    X(string_is_flat, "SeqStringTag")                                                              \
    X(string_is_thin, "ThinStringTag")                                                             \
    X(string_is_narrow, "OneByteStringTag")                                                        \
    X(string_length, "class_String__length__")                                                     \
    X(string_characters, "class_SeqOneByteString__chars__")                                        \
    X(string_actual, "class_ThinString__actual__")                                                 \
    X(map_type, "class_Map__instance_type__")                                                      \
    X(map_size, "class_Map__instance_size_in_words__")                                             \
    X(map_bits2, "class_Map__bit_field2__")                                                        \
    X(map_bits3, "class_Map__bit_field3__")                                                        \
    X(map_constructor, "class_Map__constructor_or_back_pointer__")                                 \
    X(map_descriptors, "class_Map__instance_descriptors__")                                        \
    X(own_mask, "bit_field3_number_of_own_descriptors_mask")                                       \
    X(own_shift, "bit_field3_number_of_own_descriptors_shift")                                     \
    X(descriptors_start, "class_DescriptorArray__header_size__")                                   \
    X(descriptor_size, "prop_desc_size")                                                           \
    X(descriptor_key, "prop_desc_key")                                                             \
    X(number_value, "class_HeapNumber__value__")                                                   \
    X(array_length, "class_FixedArrayBase__length__")                                              \
    X(array_data, "class_FixedArray__data__")                                                      \
    X(bytecode_data, "class_BytecodeArray__data__")                                                \
    X(type_bytecode, "type_BytecodeArray__")                                                       \
    X(function_shared, "class_JSFunction__shared__")                                               \
    X(shared_name, "class_SharedFunctionInfo__name_or_scope_info__")                               \
    X(shared_script, "class_SharedFunctionInfo__script__")                                         \
    X(shared_script_or_debug, "class_SharedFunctionInfo__script_or_debug_info__")                  \
    X(script_name, "class_Script__name__")                                                         \
    X(scope_locals, "scopeinfo_idx_ncontextlocals")                                                \
    X(scope_variables, "scopeinfo_idx_first_vars")                                                 \
    X(type_map, "type_Map__")                                                                      \
    X(type_number, "type_HeapNumber__")                                                            \
    X(type_function, "type_JSFunction__")                                                          \
    X(type_shared, "type_SharedFunctionInfo__")                                                    \
    X(type_scope, "type_ScopeInfo__")                                                              \
    X(type_script, "type_Script__")                                                                \
    X(type_property_cell, "type_PropertyCell__")                                                   \
    X(type_bytes, "type_ByteArray__")                                                              \
    X(type_trusted_bytes, "type_TrustedByteArray__")                                               \
    X(type_code, "type_Code__")                                                                    \
    X(type_instructions, "type_InstructionStream__")

struct jd_v8_facts {
#define JD_MEMBER(member, name) uint64_t member;
    JD_V8_FACTS(JD_MEMBER)
#undef JD_MEMBER
};

/* An array of C strings in V8's file. */
struct jd_v8_names {
    uint64_t address, count;
};

/* Each thread that runs JavaScript has one. */
struct jd_isolate {
    uint64_t address;          /* 0: not found */
    uint64_t roots, externals; /* its tables */
    uint64_t undefined, free_space_map;
};

struct jd_v8_type {
    uint64_t number;
    const char *name;
};

struct jd_v8 {
    struct jd_live *live;
    struct jd_v8_facts at;
    JD_VEC(struct jd_v8_type) types;
    struct jd_v8_names root_names, external_names, reasons;
    struct jd_isolate isolate; /* of the method that is being resolved */
    uint64_t indexed_isolate;  /* whose tables the memo holds in `indexed_round` */
    uint32_t indexed_round;
};

enum {
    JD_V8_NO_TYPE = 0x10000,
    JD_V8_WORD = 8,
    JD_V8_PAGE_SIZE = 256 << 10,
};

enum {
    JD_ASK_PAGE = JD_FIRST_RUNTIME_QUESTION,
    JD_ASK_ROOT,
    JD_ASK_EXTERNAL,
    JD_ASK_HEAP_OBJECT,
    JD_ASK_SLOT,
    JD_ASK_FREE_SPACE,
};

/* A pointer to an object is its address plus one. */
static inline uint64_t jd_v8_field(struct jd_v8 *v8, uint64_t object, uint64_t offset)
{
    return jd_live_uint_now(v8->live, object - 1 + offset, JD_V8_WORD);
}

/* heap.c. JD_V8_NO_TYPE unless `object` points to one. */
unsigned jd_v8_type_of(struct jd_v8 *v8, uint64_t object);
/* In the round's arena; NULL unless it is an object. */
const char *jd_v8_name_object(struct jd_v8 *v8, uint64_t object);

/* isolate.c. The other functions are about the isolate that was entered last. */
void jd_v8_enter_isolate(struct jd_v8 *v8, uint64_t code_address);
const char *jd_v8_name_at(struct jd_v8 *v8, struct jd_v8_names names, uint64_t index);
/* An object that the isolate always has, such as undefined; else NULL. */
const char *jd_v8_name_root(struct jd_v8 *v8, uint64_t object);
/* A builtin, or a function or variable of the VM. */
struct jd_naming jd_v8_name_address(struct jd_v8 *v8, uint64_t address);
/* What lies `offset` bytes from where the root register points. */
struct jd_naming jd_v8_name_slot(struct jd_v8 *v8, int64_t offset);

/* liveness.c: whether the method is still code that may run. `code` is what lies there now. */
bool jd_v8_is_alive(struct jd_v8 *v8, const struct jitdis_method *method, const uint8_t *code);

/* reasons.c: gives each of the method's deoptimization exits its reason. */
void jd_v8_add_reasons(struct jd_v8 *v8, const struct jd_sites *sites);

#endif
