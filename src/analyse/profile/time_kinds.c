#include "analyse/profile/time_kinds.h"

#include <fnmatch.h>

static const char interpreter[] = "interpreter", builtins[] = "builtins", stubs[] = "stubs";

struct rule {
    const char *pattern, *share;
};

static const char *apply(const struct rule *rules, size_t count, const char *text)
{
    for (size_t i = 0; i < count; i++)
        if (fnmatch(rules[i].pattern, text, 0) == 0)
            return rules[i].share;
    return NULL;
}

/* For a load record's name, and for the symbol that perf finds in a perf map or an executable. */
static const char *runtime_share(const char *name)
{
    static const struct rule rules[] = {
        {"BytecodeHandler:*", interpreter},
        {"Builtin:Interpreter*", interpreter},
        {"Builtin:*", builtins},
        {"Builtins_Interpreter*", interpreter},
        {"Builtins_*Handler", interpreter},
        {"Builtins_*", builtins},
        {"Interpreter", interpreter}, /* HotSpot */
        {"stub[ <]*", stubs},         /* .NET */
        {"global::*", stubs},         /* BeamAsm */
        {"*::code[HF][eo][ao][dt]er", stubs},
    };
    return apply(rules, JD_COUNT(rules), name);
}

/* "Ljava/lang/String;hashCode()I", "int java.lang.String.hashCode()" or "String::hashCode". */
static bool is_java_method(const char *name)
{
    return fnmatch("*[;.]*(*)*", name, 0) == 0 ||
           (strstr(name, "::") && !strstr(name, "Runtime") && !strstr(name, "StubRoutines"));
}

bool jd_is_dart_stub(const char *name)
{
    return strcmp(name, "InvokeDartCode") == 0;
}

struct jitdis_hot_share jd_share_of_code(const struct jitdis_profile *profile,
                                         const struct jd_code *code)
{
    const char *name = code->name, *tier = code->tier, *runtime = runtime_share(name);
    if (!runtime && tier && strcmp(tier, interpreter) == 0)
        runtime = interpreter;
    else if (!runtime && tier && (strcmp(tier, "stub") == 0 || strcmp(tier, "native") == 0))
        runtime = stubs;
    if (!runtime && !tier && code->runtime == JD_RUNTIME_HOTSPOT && !is_java_method(name))
        runtime = stubs;
    if (!runtime && !tier && code->runtime == JD_RUNTIME_UNKNOWN && profile->has_dart) {
        /* A function's name is joined to its class's by an underscore. */
        runtime = !strchr(name, '_') || strstr(name, " Class: ") ? stubs : NULL;
        tier = "unoptimized";
    }
    if (runtime)
        return (struct jitdis_hot_share){0, JITDIS_TIME_RUNTIME, runtime};
    return (struct jitdis_hot_share){0, JITDIS_TIME_JIT, tier ? tier : "compiled"};
}

struct jitdis_hot_share jd_share_of_place(const struct jd_place *place)
{
    static const char *const runtime_files[] = {
        "node",   "nodejs",        "libnode.so*",  "libv8*",     "d8",
        "deno",   "java",          "libjvm.so",    "libjava.so", "libjvmcicompiler.so",
        "dotnet", "libcoreclr.so", "libclrjit.so", "libclrgc*",  "dart",
        "dartvm", "beam.smp",      "beam.*.smp",
    };
    const char *runtime = runtime_share(place->symbol), *file = basename(place->file);
    if (runtime)
        return (struct jitdis_hot_share){0, JITDIS_TIME_RUNTIME, runtime};
    if (place->is_generated)
        return (struct jitdis_hot_share){0, JITDIS_TIME_JIT, "not in the input"};
    for (size_t i = 0; i < JD_COUNT(runtime_files); i++)
        if (fnmatch(runtime_files[i], file, 0) == 0)
            return (struct jitdis_hot_share){0, JITDIS_TIME_RUNTIME, file};
    bool is_kernel =
        strncmp(file, "[kernel", 7) == 0 || strncmp(file, "vmlinux", 7) == 0 || strstr(file, ".ko");
    return (struct jitdis_hot_share){0, JITDIS_TIME_OTHER,
                                     is_kernel ? "kernel"
                                     : *file   ? file
                                               : "unknown"};
}

const char *jitdis_time_kind_name(enum jitdis_time_kind kind)
{
    return kind == JITDIS_TIME_JIT ? "jit" : kind == JITDIS_TIME_RUNTIME ? "runtime" : "other";
}
