/* V8's names for code: "Builtin:ArrayPush", or for a function "JS:*f app.js:3:9". */
#include "runtime/v8/v8.h"

bool jd_v8_is_builtin(const char *name)
{
    return jd_after_prefix(name, "Builtin:") || jd_after_prefix(name, "BytecodeHandler:");
}

/* What follows the word for a piece of JavaScript, which differs between releases; or NULL. */
static const char *after_function_tag(const char *name)
{
    static const char *const tags[] = {"JS:", "Function:", "LazyCompile:", "Script:", "Eval:"};
    for (size_t i = 0; i < JD_COUNT(tags); i++) {
        const char *rest = jd_after_prefix(name, tags[i]);
        if (rest && *rest != ':')
            return rest;
    }
    return NULL;
}

bool jd_v8_recognises(const char *name, uint32_t dump_padding)
{
    (void)dump_padding;
    return after_function_tag(name) || jd_v8_is_builtin(name) ||
           (jd_after_prefix(name, "RegExp") && strstr(name, " src: "));
}

void jd_v8_parse_name(const char *name, struct jd_name_parts *parts)
{
    const char *rest = after_function_tag(name);
    const char *tier = jd_after_prefix(name, "RegExp")             ? "regexp"
                       : jd_after_prefix(name, "Builtin:")         ? "builtin"
                       : jd_after_prefix(name, "BytecodeHandler:") ? "interpreter"
                       : !rest                                     ? NULL
                       : *rest == '^'                              ? "baseline"
                       : *rest == '+'                              ? "maglev"
                       : *rest == '*'                              ? "turbofan"
                                                                   : NULL;
    parts->tier = jd_piece_of(tier);
    if (rest && tier)
        parts->function = jd_piece_of(rest + 1);
}
