#include "render/history.h"

#include <inttypes.h>
#include <math.h>

#include "render/json/members.h"

/* Not with "%f", since the caller's locale may have another decimal point. */
static void write_seconds(struct jd_output *output, const char *key, double seconds)
{
    if (!(fabs(seconds) < 1e12))
        return;
    uint64_t microseconds = (uint64_t)(fabs(seconds) * 1e6 + 0.5);
    jd_printf(output, ",\"%s\":%s%" PRIu64 ".%06" PRIu64, key, seconds < 0 ? "-" : "",
              microseconds / 1000000, microseconds % 1000000);
}

static void write_site(struct jd_output *output, const struct jitdis_site *site)
{
    struct jd_json_list list = {output, "site"};
    for (; site; site = site->caller) {
        jd_json_next(&list);
        jd_printf(output, "{\"line\":%" PRIu32, site->line);
        jd_json_count(output, "column", site->column);
        jd_json_text(output, "file", site->file);
        jd_json_text(output, "function", site->function);
        if (site->bytecode_index >= 0)
            jd_json_signed(output, "bytecode_index", site->bytecode_index);
        jd_puts(output, "}");
    }
    jd_json_end(&list);
}

static void write_deoptimizations(struct jd_output *output, const struct jitdis_compilation *code)
{
    struct jd_json_list list = {output, "deoptimizations"};
    for (size_t i = 0; i < code->deoptimization_count; i++) {
        const struct jitdis_deoptimization *event = &code->deoptimizations[i];
        jd_json_next(&list);
        jd_printf(output, "{\"count\":%" PRIu64, event->count);
        jd_json_text(output, "reason", event->reason);
        write_seconds(output, "seconds", event->seconds);
        if (event->address)
            jd_json_address(output, "address", event->address);
        write_site(output, event->site);
        jd_puts(output, "}");
    }
    jd_json_end(&list);
}

static void write_inlinings(struct jd_output *output, const struct jitdis_compilation *code)
{
    struct jd_json_list list = {output, "calls"};
    for (size_t i = 0; i < code->inlining_count; i++) {
        const struct jitdis_inlining *decision = &code->inlinings[i];
        jd_json_next(&list);
        jd_puts(output, decision->is_inlined ? "{\"inlined\":true" : "{\"inlined\":false");
        jd_json_text(output, "callee", decision->callee);
        jd_json_text(output, "reason", decision->reason);
        write_site(output, decision->site);
        jd_puts(output, "}");
    }
    jd_json_end(&list);
}

static void write_compilation(struct jd_json_list *list, const struct jitdis_compilation *code)
{
    struct jd_output *output = list->output;
    jd_json_next_at(list, code->address);
    jd_json_signed(output, "size", (int64_t)code->size);
    jd_json_text(output, "tier", code->tier);
    write_seconds(output, "seconds", code->seconds);
    jd_json_count(output, "id", code->id);
    jd_json_heat(output, (struct jd_heat){code->weight, code->samples});
    jd_json_text(output, "ending", jitdis_ending_name(code->ending));
    jd_json_text(output, "reason", code->reason);
    write_seconds(output, "end_seconds", code->end_seconds);
    write_deoptimizations(output, code);
    write_inlinings(output, code);
    jd_puts(output, "}");
}

void jd_write_json_history(struct jd_output *output, const struct jitdis_history *history)
{
    for (size_t i = 0; i < history->method_count; i++) {
        const struct jitdis_method_history *method = &history->methods[i];
        jd_puts(output, "{\"name\":");
        jd_write_json_string(output, method->name);
        jd_json_text(output, "signature", method->signature);
        jd_json_count(output, "pid", method->pid);
        jd_json_count(output, "repeats", method->repeats);
        jd_json_text(output, "repeated_tier", method->repeated_tier);
        struct jd_json_list list = {output, "compilations"};
        for (size_t j = 0; j < method->compilation_count; j++)
            write_compilation(&list, &method->compilations[j]);
        jd_json_end(&list);
        jd_puts(output, "}\n");
    }
}
