/* Folded stacks, as flame-graph tools read them: "outermost;inner;innermost COUNT". */
#include "base/escape.h"
#include "render/hot.h"

/* The format has no escape for its separator. */
static void write_frame(struct jd_output *output, const char *name)
{
    for (size_t size; name[size = strcspn(name, ";")]; name += size + 1) {
        jd_write_escaped(output, JD_FOR_TERMINAL, name, size);
        jd_puts(output, ",");
    }
    jd_write_text(output, JD_FOR_TERMINAL, name);
}

void jd_write_hot_stacks(struct jd_output *output, const struct jitdis_hot *hot,
                         const struct jitdis_print_options *options)
{
    (void)options;
    for (size_t i = 0; i < hot->stack_count; i++) {
        const struct jitdis_hot_stack *stack = &hot->stacks[i];
        for (size_t j = 0; j < stack->depth; j++) {
            write_frame(output, hot->functions[stack->frames[j]].name);
            jd_puts(output, j + 1 < stack->depth ? ";" : " ");
        }
        jd_write_decimal(output, hot->weights_vary ? stack->weight : stack->samples);
        jd_puts(output, "\n");
    }
}
