/* The JIT of PHP's opcache. A name is "JIT$function" or "TRACE-3$function$line", and a stub's
 * starts with "JIT$$". */
#include "runtime/runtime.h"

/* PHP takes settings only from files. Those of later folders win, an empty entry in the list stands
 * for the usual folder, and bit 32 asks for a jitdump if the JIT is on. */
static const struct jd_setting settings[] = {
    {"PHP_INI_SCAN_DIR", JD_SCRATCH_PATH, ":", .keeps_default = true, .writes_map = true,
     .file_name = "jitdis.ini", .file_text = "opcache.jit_debug = ${opcache.jit_debug} | 32\n"},
    {NULL},
};

static bool recognises(const char *name, uint32_t dump_padding)
{
    (void)dump_padding;
    return jd_after_prefix(name, "JIT$") || (jd_after_prefix(name, "TRACE-") && strchr(name, '$'));
}

/* Traces are numbered in the order in which they became hot. */
static void parse_name(const char *name, struct jd_name_parts *parts)
{
    const char *function = jd_after_prefix(name, "TRACE-") ? strchr(name, '$') : NULL;
    const char *line = function ? strrchr(function + 1, '$') : NULL;
    if (!line)
        return;
    parts->function = (struct jd_piece){function + 1, (size_t)(line - function) - 1};
    parts->place = jd_piece_of(line);
    parts->tier = jd_piece_of("trace");
}

const struct jd_runtime jd_php_runtime = {
    .name = "php",
    .recognises = recognises,
    .parse_name = parse_name,
    .settings = settings,
    .own_code = (const struct jd_name_rule[]){{"JIT$$*", JD_CODE_STUB}, {NULL}},
    .files = (const char *const[]){"php", "php[0-9]*", "php-fpm*", "opcache.so", NULL},
};
