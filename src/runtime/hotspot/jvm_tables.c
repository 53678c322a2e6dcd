/* Reads gHotSpotVMStructs and its kin, and the like tables that the VM keeps for Graal. */
#include "base/sort.h"
#include "runtime/hotspot/jvm.h"
#include "runtime/runtime.h"

enum {
    MOST_ROWS = 1 << 14
};

static const char library[] = "libjvm.so*";

struct row {
    const char *name; /* "Type::field", "Type" or a constant's */
    uint64_t number;
    enum {
        FIELD,
        STATIC_FIELD,
        OTHER
    } kind;
};

struct reader {
    struct jd_live *live;
    struct jd_arena arena;
    JD_VEC(struct jd_jvm_name) exports;
    JD_VEC(struct row) rows;
};

static void take_export(void *user, const char *name, uint64_t address, uint64_t size)
{
    struct reader *reader = user;
    (void)size;
    JD_APPEND(&reader->arena, reader->exports,
              (struct jd_jvm_name){jd_live_word(reader->live, address), name});
}

/* The value of the variable "gHotSpotVM" `table` `part`. */
static uint64_t exported(struct reader *reader, const char *table, const char *part)
{
    const char *name = jd_arena_printf(&reader->arena, "gHotSpotVM%s%s", table, part);
    for (size_t i = 0; name && i < reader->exports.count; i++)
        if (strcmp(reader->exports.at[i].name, name) == 0)
            return reader->exports.at[i].number;
    return 0;
}

static const char *text_at(struct jd_live *live, uint64_t pointer)
{
    return jd_live_text(live, jd_live_word(live, pointer));
}

static void read_fields(struct reader *reader, uint64_t row)
{
    struct jd_live *live = reader->live;
    uint64_t stride = exported(reader, "StructEntry", "ArrayStride");
    uint64_t type = exported(reader, "StructEntry", "TypeNameOffset");
    uint64_t field = exported(reader, "StructEntry", "FieldNameOffset");
    uint64_t is_static = exported(reader, "StructEntry", "IsStaticOffset");
    uint64_t offset = exported(reader, "StructEntry", "OffsetOffset");
    uint64_t address = exported(reader, "StructEntry", "AddressOffset");
    for (; row && reader->rows.count < MOST_ROWS; row += stride) {
        const char *type_name = text_at(live, row + type), *field_name = text_at(live, row + field);
        const char *name = type_name && field_name
                               ? jd_arena_printf(&reader->arena, "%s::%s", type_name, field_name)
                               : NULL;
        bool has_address = jd_live_uint(live, row + is_static, 4);
        if (!name ||
            !JD_PUSH(&reader->arena, reader->rows,
                     (struct row){name, jd_live_word(live, row + (has_address ? address : offset)),
                                  has_address ? STATIC_FIELD : FIELD}))
            return;
    }
}

static void read_numbers(struct reader *reader, uint64_t row, const char *table,
                         const char *name_part, const char *number_part, size_t size)
{
    uint64_t stride = exported(reader, table, "ArrayStride");
    uint64_t name_at = exported(reader, table, name_part),
             number_at = exported(reader, table, number_part);
    for (const char *name;
         row && reader->rows.count < MOST_ROWS && (name = text_at(reader->live, row + name_at));
         row += stride)
        if (!JD_PUSH(&reader->arena, reader->rows,
                     (struct row){name, jd_live_uint(reader->live, row + number_at, size), OTHER}))
            return;
}

/* Older releases export a pointer to it, and newer ones have only the local symbol. */
static uint64_t graal_table(struct jd_live *live, const char *pointer_name, const char *array_name)
{
    uint64_t pointer = jd_live_symbol(live, library, pointer_name, NULL);
    return pointer ? jd_live_word(live, pointer) : jd_live_symbol(live, library, array_name, NULL);
}

static void read_rows(struct reader *reader)
{
    struct jd_live *live = reader->live;
    read_fields(reader, exported(reader, "Structs", ""));
    read_numbers(reader, exported(reader, "Types", ""), "TypeEntry", "TypeNameOffset", "SizeOffset",
                 8);
    read_numbers(reader, exported(reader, "LongConstants", ""), "LongConstantEntry", "NameOffset",
                 "ValueOffset", 8);
    read_fields(reader, graal_table(live, "jvmciHotSpotVMStructs",
                                    "_ZN14JVMCIVMStructs21localHotSpotVMStructsE"));
    const uint64_t constants[] = {exported(reader, "IntConstants", ""),
                                  graal_table(live, "jvmciHotSpotVMIntConstants",
                                              "_ZN14JVMCIVMStructs26localHotSpotVMIntConstantsE")};
    for (size_t i = 0; i < JD_COUNT(constants); i++)
        read_numbers(reader, constants[i], "IntConstantEntry", "NameOffset", "ValueOffset", 4);
}

static uint64_t number_called(const struct reader *reader, const char *name, const char *other_name)
{
    uint64_t number = 0;
    for (const struct row *row = reader->rows.at; row < reader->rows.at + reader->rows.count;
         row++) {
        if (strcmp(row->name, name) == 0)
            return row->number;
        if (strcmp(row->name, other_name) == 0)
            number = row->number;
    }
    return number;
}

static void read_flags(struct jd_jvm *jvm)
{
    const struct {
        const char *name;
        bool *value;
    } wanted[] = {
        {"UseCompressedOops", &jvm->has_narrow_oops},
        {"UseCompressedClassPointers", &jvm->has_narrow_classes},
        {"UseCompactObjectHeaders", &jvm->has_compact_headers},
        {"UseG1GC", &jvm->uses_g1},
        {"UseZGC", &jvm->uses_z},
        {"UseShenandoahGC", &jvm->uses_shenandoah},
    };
    struct jd_live *live = jvm->live;
    uint64_t flag = jd_live_word(live, jvm->at.flags),
             count = jd_live_word(live, jvm->at.flag_count);
    for (count = JD_MIN(count, MOST_ROWS); count > 0; count--, flag += jvm->at.flag_size) {
        const char *name = text_at(live, flag + jvm->at.flag_name);
        for (size_t i = 0; name && i < JD_COUNT(wanted); i++)
            if (strcmp(name, wanted[i].name) == 0)
                *wanted[i].value =
                    jd_live_uint(live, jd_live_word(live, flag + jvm->at.flag_address), 1);
    }
}

/* Leaves out the underscores that mark members, and the "_offset" of a constant. */
static void add_thread_field(struct jd_jvm *jvm, uint64_t offset, const char *prefix,
                             const char *name)
{
    struct jd_arena *arena = &jvm->live->lasting.arena;
    const char *inner = strstr(name, "._");
    name = inner ? inner + 1 : name;
    name += *name == '_';
    size_t size = strlen(name) - (jd_has_suffix(name, "_offset") ? strlen("_offset") : 0);
    JD_APPEND(
        arena, jvm->thread_fields,
        (struct jd_jvm_name){offset, jd_arena_printf(arena, "%s%.*s", prefix, (int)size, name)});
}

/* The members of parts come first, since a part has the offset of its first member. */
static void find_thread_fields(struct jd_jvm *jvm, const struct reader *reader)
{
    const struct {
        const char *type, *holder, *other_holder, *prefix;
        bool applies;
    } parts[] = {
        {"ThreadLocalAllocBuffer::", "Thread::_tlab", "", "tlab.", true},
        {"SafepointMechanism::ThreadData::", "Thread::_poll_data", "JavaThread::_poll_data", "",
         true},
        {"JavaFrameAnchor::", "JavaThread::_anchor", "", "", true},
        {"LockStack::", "JavaThread::_lock_stack", "", "lock_stack.", true},
        {"G1ThreadLocalData::", NULL, NULL, "", jvm->uses_g1},
        {"ZThreadLocalData::", NULL, NULL, "", jvm->uses_z},
        {"ShenandoahThreadLocalData::", NULL, NULL, "", jvm->uses_shenandoah},
        {"JavaThread::", NULL, NULL, "", true},
        {"Thread::", NULL, NULL, "", true},
        {"ThreadShadow::", NULL, NULL, "", true},
    };
    for (size_t i = 0; i < JD_COUNT(parts); i++) {
        uint64_t base =
            parts[i].holder ? number_called(reader, parts[i].holder, parts[i].other_holder) : 0;
        for (size_t k = 0; parts[i].applies && (base || !parts[i].holder) && k < reader->rows.count;
             k++) {
            const struct row *row = &reader->rows.at[k];
            const char *name = jd_after_prefix(row->name, parts[i].type);
            if (name &&
                (row->kind == FIELD || (row->kind == OTHER && jd_has_suffix(name, "_offset"))))
                add_thread_field(jvm, base + row->number, parts[i].prefix, name);
        }
    }
    JD_SORT(&jvm->live->lasting.arena, jvm->thread_fields);
}

static void add_stub(struct jd_jvm *jvm, uint64_t variable, const char *name)
{
    struct jd_arena *arena = &jvm->live->lasting.arena;
    JD_APPEND(
        arena, jvm->stubs,
        (struct jd_jvm_name){variable, jd_arena_printf(arena, "Stub::%s", name + (*name == '_'))});
}

/* The tables lack most stubs. Such a variable's mangled name ends in "17_jbyte_arraycopyE". */
static void take_stub_variable(void *user, const char *name, uint64_t address, uint64_t size)
{
    const char *member = name + strlen("_ZN12StubRoutines");
    member = jd_after_prefix(member, "3x86") ? member + 4 : member;
    member = jd_after_prefix(member, "7aarch64") ? member + 8 : member;
    member += strspn(member, "0123456789");
    struct jd_jvm *jvm = user;
    if (size != sizeof(uint64_t) || *member != '_' || !jd_has_suffix(member, "E"))
        return;
    const char *plain = jd_arena_copy(&jvm->live->round.arena, member, strlen(member) - 1);
    if (plain)
        add_stub(jvm, address, plain);
}

static void find_reasons_and_stubs(struct jd_jvm *jvm, const struct reader *reader)
{
    struct jd_arena *arena = &jvm->live->lasting.arena;
    for (const struct row *row = reader->rows.at; row < reader->rows.at + reader->rows.count;
         row++) {
        const char *reason = jd_after_prefix(row->name, "Deoptimization::Reason_");
        const char *stub = jd_after_prefix(row->name, "StubRoutines::_");
        if (reason && *reason >= 'a')
            JD_APPEND(arena, jvm->reasons,
                      (struct jd_jvm_name){row->number, jd_arena_string(arena, reason)});
        if (stub && row->kind == STATIC_FIELD)
            add_stub(jvm, row->number, stub);
    }
    jvm->live->each_symbol(jvm->live, library, "_ZN12StubRoutines", take_stub_variable, jvm);
}

struct jd_jvm *jd_jvm_open(struct jd_live *live)
{
    struct reader reader = {.live = live};
    live->each_symbol(live, library, "gHotSpotVM", take_export, &reader);
    read_rows(&reader);
    struct jd_jvm *jvm =
        reader.rows.count ? jd_arena_zeroed(&live->lasting.arena, 1, sizeof *jvm) : NULL;
    if (jvm) {
        jvm->live = live;
#define JD_FIND(member, name, other_name) jvm->at.member = number_called(&reader, name, other_name);
        JD_JVM_FACTS(JD_FIND)
#undef JD_FIND
        read_flags(jvm);
        find_thread_fields(jvm, &reader);
        find_reasons_and_stubs(jvm, &reader);
        jvm->string_value =
            jd_live_symbol(live, library, "_ZN16java_lang_String13_value_offsetE", NULL);
        jvm->string_coder =
            jd_live_symbol(live, library, "_ZN16java_lang_String13_coder_offsetE", NULL);
    }
    bool is_usable = jvm && !reader.arena.failed && jvm->at.code_heaps && jvm->at.nmethod_method &&
                     jvm->at.object_class && jvm->at.pc_size;
    jd_arena_deinit(&reader.arena);
    return is_usable ? jvm : NULL;
}
