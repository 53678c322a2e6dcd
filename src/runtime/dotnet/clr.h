/* A living .NET runtime. Offsets come from the descriptor that it exports for debuggers since
 * .NET 9, and the meaning of flags from the data contracts that go with that. */
#ifndef JD_RUNTIME_DOTNET_CLR_H
#define JD_RUNTIME_DOTNET_CLR_H

#include "runtime/live.h"

/* Each is the offset of a field, or for "!" the type's size. */
#define JD_CLR_FACTS(X)                                                                            \
    X(type_flags, "MethodTable", "MTFlags")                                                        \
    X(type_flags2, "MethodTable", "MTFlags2")                                                      \
    X(type_class, "MethodTable", "EEClassOrCanonMT")                                               \
    X(type_module, "MethodTable", "Module")                                                        \
    X(type_instances, "MethodTable", "PerInstInfo")                                                \
    X(type_auxiliary, "MethodTable", "AuxiliaryData")                                              \
    X(class_type, "EEClass", "MethodTable")                                                        \
    X(class_statics, "EEClass", "NumStaticFields")                                                 \
    X(class_rank, "ArrayClass", "Rank")                                                            \
    X(dictionary_count, "GenericsDictInfo", "NumDicts")                                            \
    X(argument_count, "GenericsDictInfo", "NumTypeArgs")                                           \
    X(statics_size, "DynamicStaticsInfo", "!")                                                     \
    X(statics_objects, "DynamicStaticsInfo", "GCStatics")                                          \
    X(statics_values, "DynamicStaticsInfo", "NonGCStatics")                                        \
    X(method_index, "MethodDesc", "ChunkIndex")                                                    \
    X(method_flags, "MethodDesc", "Flags")                                                         \
    X(method_token, "MethodDesc", "Flags3AndTokenRemainder")                                       \
    X(method_code_data, "MethodDesc", "CodeData")                                                  \
    X(method_arguments, "InstantiatedMethodDesc", "PerInstInfo")                                   \
    X(method_argument_count, "InstantiatedMethodDesc", "NumGenericArgs")                           \
    X(code_data_entry, "MethodDescCodeData", "TemporaryEntryPoint")                                \
    X(chunk_size, "MethodDescChunk", "!")                                                          \
    X(chunk_type, "MethodDescChunk", "MethodTable")                                                \
    X(chunk_length, "MethodDescChunk", "Size")                                                     \
    X(chunk_tokens, "MethodDescChunk", "FlagsAndTokenRange")                                       \
    X(header_method, "RealCodeHeader", "MethodDesc")                                               \
    X(fixup_method, "FixupPrecodeData", "MethodDesc")                                              \
    X(stub_method, "StubPrecodeData", "SecretParam")                                               \
    X(precodes, "PlatformMetadata", "PrecodeMachineDescriptor")                                    \
    X(precode_page_size, "PrecodeMachineDescriptor", "StubCodePageSize")                           \
    X(module_assembly, "Module", "PEAssembly")                                                     \
    X(module_types, "Module", "TypeDefToMethodTableMap")                                           \
    X(map_data, "ModuleLookupMap", "TableData")                                                    \
    X(map_count, "ModuleLookupMap", "Count")                                                       \
    X(file_image, "PEAssembly", "PEImage")                                                         \
    X(image_layout, "PEImage", "LoadedImageLayout")                                                \
    X(layout_base, "PEImageLayout", "Base")                                                        \
    X(layout_flags, "PEImageLayout", "Flags")                                                      \
    X(domain_assemblies, "AppDomain", "DomainAssemblyList")                                        \
    X(assembly_module, "Assembly", "Module")                                                       \
    X(list_count, "ArrayListBase", "Count")                                                        \
    X(list_block, "ArrayListBase", "FirstBlock")                                                   \
    X(block_next, "ArrayListBlock", "Next")                                                        \
    X(block_size, "ArrayListBlock", "Size")                                                        \
    X(block_items, "ArrayListBlock", "ArrayStart")                                                 \
    X(string_length, "String", "m_StringLength")                                                   \
    X(string_characters, "String", "m_FirstChar")

struct jd_clr_facts {
#define JD_MEMBER(member, type, field) uint64_t member;
    JD_CLR_FACTS(JD_MEMBER)
#undef JD_MEMBER
};

struct jd_statics {
    uint64_t start, size, type;
    const char *what;
};

struct jd_clr {
    struct jd_live *live;
    struct jd_clr_facts at;
    uint64_t token_bits, method_alignment, precode_page_size;
    uint64_t domain, string_type; /* the variables that point to them */
    JD_VEC(struct jd_statics)
    statics; /* sorted; in the arena of the round that has asked for them */
};

enum {
    JD_ASK_TYPE = JD_FIRST_RUNTIME_QUESTION,
    JD_ASK_MANAGED_METHOD,
    JD_ASK_ASSEMBLY,
    JD_ASK_STATICS,
};

/* clr.c. Names are in the round's arena, and NULL if the address holds no such thing. */
struct jd_clr *jd_clr_open(struct jd_live *live);
const char *jd_clr_name_type(struct jd_clr *clr, uint64_t method_table);
const char *jd_clr_name_method(struct jd_clr *clr, uint64_t descriptor);
/* A static field, as a place in its type's block of them. */
struct jd_naming jd_clr_name_static(struct jd_clr *clr, uint64_t address);

#endif
