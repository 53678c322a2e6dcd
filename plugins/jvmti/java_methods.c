#include "java_methods.h"
#include "base/utf8.h"

#include <jvmticmlr.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_FRAMES = 128 /* HotSpot inlines 15 deep, and method handles up to 100 */
};

static void give_back(jvmtiEnv *jvmti, void *memory)
{
    if (memory)
        (*jvmti)->Deallocate(jvmti, memory);
}

/* "Ljava/lang/Foo;" is java.lang.Foo, and the hidden class "LFoo.0x10;" is Foo/0x10. */
static char *join_name(char *class_signature, const char *method)
{
    for (char *at = class_signature; *at; at++)
        *at = *at == '/' ? '.' : *at == '.' ? '/' : *at;
    char *name;
    int size = (int)strlen(class_signature) - 2;
    return asprintf(&name, "%.*s::%s", size, class_signature + 1, method) < 0 ? NULL : name;
}

static void describe(jvmtiEnv *jvmti, struct java_method *method)
{
    char *name = NULL, *class_signature = NULL;
    jclass holder;
    if (!(*jvmti)->GetMethodName(jvmti, method->id, &name, &method->signature, NULL) &&
        !(*jvmti)->GetMethodDeclaringClass(jvmti, method->id, &holder) &&
        !(*jvmti)->GetClassSignature(jvmti, holder, &class_signature, NULL)) {
        method->name = join_name(class_signature, name);
        /* Native and generated methods lack these. */
        (*jvmti)->GetSourceFileName(jvmti, holder, &method->file);
        (*jvmti)->GetLineNumberTable(jvmti, method->id, &method->line_count, &method->lines);
        jd_join_surrogates(method->name);
        jd_join_surrogates(method->signature);
        jd_join_surrogates(method->file);
    }
    give_back(jvmti, name);
    give_back(jvmti, class_signature);
}

const struct java_method *java_method_of(struct java_methods *methods, jmethodID id)
{
    struct java_method *method = methods->first;
    while (method && method->id != id)
        method = method->next;
    if (!method && (method = calloc(1, sizeof *method))) {
        *method = (struct java_method){.id = id, .next = methods->first};
        methods->first = method;
        describe(methods->jvmti, method);
    }
    return method && method->name ? method : NULL;
}

void java_methods_deinit(struct java_methods *methods)
{
    for (struct java_method *method; (method = methods->first); free(method)) {
        methods->first = method->next;
        free(method->name);
        give_back(methods->jvmti, method->signature);
        give_back(methods->jvmti, method->file);
        give_back(methods->jvmti, method->lines);
    }
}

/* The table is in no order. A negative index is the method's entry. */
static uint32_t line_at(const struct java_method *method, jint bytecode_index)
{
    const jvmtiLineNumberEntry *best = NULL;
    for (jint i = 0; method->lines && i < method->line_count; i++) {
        const jvmtiLineNumberEntry *entry = &method->lines[i];
        if (entry->start_location <= (bytecode_index < 0 ? 0 : bytecode_index) &&
            (!best || entry->start_location > best->start_location))
            best = entry;
    }
    return best ? (uint32_t)best->line_number : 0;
}

static void add_stack(struct java_methods *methods, struct jitdis_builder *builder, int64_t offset,
                      const PCStackInfo *stack)
{
    struct jitdis_frame frames[MOST_FRAMES];
    size_t count = 0;
    for (jint i = 0; i < stack->numstackframes && count < MOST_FRAMES; i++) {
        const struct java_method *method = java_method_of(methods, stack->methods[i]);
        if (method)
            frames[count++] = (struct jitdis_frame){.function = method->name,
                                                    .file = method->file,
                                                    .line = line_at(method, stack->bcis[i]),
                                                    .bytecode_index = stack->bcis[i]};
    }
    if (count)
        jitdis_add_position(builder, offset, frames, count);
}

/* HotSpot files a stack under the address at which its instructions end, as for a call. */
void java_add_positions(struct java_methods *methods, struct jitdis_builder *builder,
                        const char *code, const void *compile_info)
{
    const jvmtiCompiledMethodLoadRecordHeader *header = compile_info;
    while (header && header->kind != JVMTI_CMLR_INLINE_INFO)
        header = header->next;
    const jvmtiCompiledMethodLoadInlineRecord *record = (const void *)header;
    const char *start = code;
    for (jint i = 0; record && i < record->numpcs; i++) {
        const char *end = record->pcinfo[i].pc;
        if (end <= start)
            continue;
        add_stack(methods, builder, start - code, &record->pcinfo[i]);
        start = end;
    }
}
