/* A JVMTI agent that writes a JVM's code to jit-PID.dump:  java -agentpath:THIS[=FOLDER]
 * It never keeps the JVM from running: trouble is one line on standard error. */
#include <pthread.h>
#include <search.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "java_methods.h"
#include "nmethod.h"
#include "recorded.h"

/* The JVM's threads report until the process is gone, so none of this is ever freed. */
static struct {
    pthread_mutex_t lock; /* held while a compilation is written or forgotten */
    struct jitdis_jitdump *dump;
    struct hotspot hotspot;
    void *written; /* a tree of the compilations that are in the dump and not yet unloaded */
    atomic_bool has_complained;
} agent = {.lock = PTHREAD_MUTEX_INITIALIZER};

struct compilation {
    const void *code;
    jmethodID method;
};

static int compare_compilations(const void *one, const void *other)
{
    return memcmp(one, other, sizeof(struct compilation));
}

static bool is_first_report(struct compilation key)
{
    if (tfind(&key, &agent.written, compare_compilations))
        return false;
    struct compilation *kept = malloc(sizeof *kept);
    if (kept)
        *kept = key;
    if (kept && !tsearch(kept, &agent.written, compare_compilations))
        free(kept);
    return true;
}

static void complain_once(const char *message)
{
    if (!atomic_exchange(&agent.has_complained, true))
        fprintf(stderr, "jitdis: the JVM's code is not all captured: %s\n", message);
}

static struct jitdis_builder *start_method(const char *name, const char *signature,
                                           const char *tier, const void *code, jint size)
{
    struct jitdis_method_options options = {.size = sizeof options,
                                            .signature = signature,
                                            .tier = tier,
                                            .is_hotspot = agent.hotspot.is_known};
    return jitdis_builder_create(name, code, (size_t)size, &options);
}

static void write_method(struct jitdis_builder *builder)
{
    struct jitdis_error error;
    struct jitdis_method *method = NULL;
    if (jitdis_builder_finish(builder, &error, &method) != JITDIS_OK ||
        jitdis_jitdump_write(agent.dump, method, &error) != JITDIS_OK)
        complain_once(error.message);
    jitdis_method_destroy(method);
}

static void write_compilation(jvmtiEnv *jvmti, jmethodID id, const char *code, jint size,
                              const void *compile_info)
{
    struct java_methods methods = {jvmti};
    const struct java_method *method = java_method_of(&methods, id);
    if (method) {
        struct nmethod nmethod = nmethod_at(&agent.hotspot, code);
        struct jitdis_builder *builder =
            start_method(method->name, method->signature, nmethod.tier, code, size);
        if (nmethod.constants)
            jitdis_add_segment(builder, JITDIS_SEGMENT_CONSTANTS, nmethod.constants - code,
                               nmethod.constants, (size_t)(code - nmethod.constants));
        if (nmethod.verified_entry >= code && nmethod.verified_entry < code + size)
            jitdis_add_comment(builder, nmethod.verified_entry - code, "verified entry");
        if (nmethod.stubs > code && nmethod.stubs < code + size)
            jitdis_add_comment(builder, nmethod.stubs - code, "stubs");
        java_add_positions(&methods, builder, code, compile_info);
        write_method(builder);
    }
    java_methods_deinit(&methods);
}

static void JNICALL on_load(jvmtiEnv *jvmti, jmethodID method, jint size, const void *code,
                            jint map_length, const jvmtiAddrLocationMap *map,
                            const void *compile_info)
{
    (void)map_length, (void)map;
    pthread_mutex_lock(&agent.lock);
    if (size > 0 && is_first_report((struct compilation){code, method}))
        write_compilation(jvmti, method, code, size, compile_info);
    pthread_mutex_unlock(&agent.lock);
}

static void JNICALL on_unload(jvmtiEnv *jvmti, jmethodID method, const void *code)
{
    (void)jvmti;
    struct compilation key = {code, method};
    pthread_mutex_lock(&agent.lock);
    void **node = (void **)tfind(&key, &agent.written, compare_compilations);
    void *kept = node ? *node : NULL;
    tdelete(&key, &agent.written, compare_compilations);
    free(kept);
    pthread_mutex_unlock(&agent.lock);
}

static void JNICALL on_stub(jvmtiEnv *jvmti, const char *name, const void *code, jint size)
{
    (void)jvmti;
    if (size > 0)
        write_method(start_method(
            name, NULL, strcmp(name, "Interpreter") == 0 ? "interpreter" : "stub", code, size));
}

/* The JVM reports nothing that it compiles while it starts. Later reports come from a queue, which
 * it does not empty before it ends. */
static void JNICALL catch_up(jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)jni;
    (*jvmti)->GenerateEvents(jvmti, JVMTI_EVENT_COMPILED_METHOD_LOAD);
}

static void JNICALL on_start(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    (void)thread;
    (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_COMPILED_METHOD_LOAD, NULL);
    catch_up(jvmti, jni);
}

static bool subscribe(jvmtiEnv *jvmti)
{
    static const jvmtiEvent events[] = {JVMTI_EVENT_VM_INIT, JVMTI_EVENT_VM_DEATH,
                                        JVMTI_EVENT_COMPILED_METHOD_UNLOAD,
                                        JVMTI_EVENT_DYNAMIC_CODE_GENERATED};
    const jvmtiCapabilities capabilities = {.can_generate_compiled_method_load_events = 1,
                                            .can_get_source_file_name = 1,
                                            .can_get_line_numbers = 1};
    const jvmtiEventCallbacks callbacks = {.VMInit = on_start,
                                           .VMDeath = catch_up,
                                           .CompiledMethodLoad = on_load,
                                           .CompiledMethodUnload = on_unload,
                                           .DynamicCodeGenerated = on_stub};
    bool is_good = !(*jvmti)->AddCapabilities(jvmti, &capabilities) &&
                   !(*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks);
    for (size_t i = 0; is_good && i < sizeof events / sizeof events[0]; i++)
        is_good = !(*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, events[i], NULL);
    return is_good;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): jvmti.h declares it */
JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved)
{
    (void)reserved;
    if (agent.dump) /* it was named twice */
        return JNI_OK;
    const char *recording = options && *options ? NULL : getenv(RECORDING_VARIABLE);
    if (recording && recording_is_over(recording))
        return JNI_OK;
    if (recording)
        recording_set_dump_aside(recording);

    jvmtiEnv *jvmti;
    struct jitdis_error error;
    const char *folder = recording ? recording : options;
    if ((*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_0) != JNI_OK) {
        complain_once("this JVM has no JVMTI");
    } else if (jitdis_jitdump_open(folder, &error, &agent.dump) != JITDIS_OK) {
        complain_once(error.message);
    } else {
        hotspot_init(&agent.hotspot, __extension__(const void *)(*jvmti)->GetVersionNumber);
        if (!subscribe(jvmti))
            complain_once("this JVM does not report compiled methods");
    }
    return JNI_OK;
}
