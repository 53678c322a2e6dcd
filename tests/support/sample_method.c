#include "sample_method.h"

#include <stdlib.h>

static void add_tables(struct jitdis_builder *builder)
{
    jitdis_add_entry_point(builder, 0, "unchecked");
    jitdis_add_handler(builder, 4, 9, 0x20, "Overflow");
    jitdis_add_call_site(builder, JITDIS_ENDING_AT, 9, "static", "helper");
    jitdis_add_stack_map(builder, JITDIS_ENDING_AT, 9, "rbx, [rsp + 8]");
    jitdis_add_deopt_point(builder, JITDIS_AT, 0x20, 7, "not a Smi");
    jitdis_add_pc_descriptor(builder, JITDIS_ENDING_AT, 0x1e, "return", "try -1");
    jitdis_add_variable(builder, 0, 9, "n", "rdi");
    jitdis_add_embedded_pointer(builder, 0xb, "String \"a\"");
    jitdis_add_pool_entry(builder, "r15", 0x17, "Type: int");
    size_t table = jitdis_add_table(builder, "caches", NULL, (const char *[]){"state", "hits"}, 2);
    jitdis_add_row(builder, table, JITDIS_NOWHERE, 0, (const char *[]){"megamorphic", NULL});
    jitdis_add_row(builder, table, JITDIS_AT, 0x1b, (const char *[]){"monomorphic", "12"});
    jitdis_add_register_alias(builder, "r15", "pp");
}

struct jitdis_builder *sample_builder(void)
{
    static const char code[] = "\x49\x8b\x47\x17"                         /* 00 mov rax, [r15+23] */
                               "\xe8\xf7\x0f\x00\x00"                     /* 04 call 0x2000 */
                               "\x48\xb9\x00\x10\x00\x00\x00\x7f\x00\x00" /* 09 movabs rcx */
                               "\xf2\x0f\x10\x05\xd5\xff\xff\xff"         /* 13 movsd xmm0, -0x10 */
                               "\x41\xff\xd3"                             /* 1b call r11 */
                               "\xff\xe0"                                 /* 1e jmp rax */
                               "\xe9\xdb\x00\x00\x00"                     /* 20 jmp 0x1100 */
                               "\x04\x00\x09\x00";                        /* 25 two cases */
    static const char cold[] = "\xe8\x03\x1f\x00\x00\xcc";                /* call 0x3008 */
    static const double constant = 1.75;
    static const struct jitdis_frame frames[] = {{"Math::max", "Math.java", 7, 0, 2},
                                                 {"App::run", "App.java", 41, 0, 9}};
    struct jitdis_method_options options = {sizeof options, JITDIS_ARCH_X86_64, 0x1000, "(I)V",
                                            "c2",           123456789,          77};
    struct jitdis_builder *builder =
        jitdis_builder_create("App::run", code, sizeof code - 1, &options);
    jitdis_add_segment(builder, JITDIS_SEGMENT_COLD, 0x100, cold, sizeof cold - 1);
    jitdis_add_segment(builder, JITDIS_SEGMENT_CONSTANTS, -0x10, &constant, sizeof constant);
    jitdis_add_constant(builder, -0x10, sizeof constant, "scale");
    jitdis_add_relative_jump_table(builder, 0x25, 2, 3, 2, 0);
    jitdis_add_position(builder, 9, frames, 2);
    jitdis_add_position(builder, 0x13, frames, 2);
    jitdis_add_position(builder, 0, frames + 1, 1);
    jitdis_add_comment(builder, 0, "prologue\nstray byte: \xff");
    jitdis_add_operand_comment(builder, 0x1f, "dispatch");
    jitdis_add_label(builder, 0x100, "slow path");
    jitdis_add_relocation(builder, 0x1b, "stub", "table", 16);
    jitdis_add_symbol(builder, 0x3000, 64, "Stub::throw");
    jitdis_add_samples(builder, 0x13, 3);
    jitdis_set_profile_total(builder, 12);
    add_tables(builder);
    return builder;
}

struct bytes printed(struct jitdis_builder *builder, const struct jitdis_print_options *options)
{
    struct jitdis_string string = {0};
    struct jitdis_method *method;
    struct jitdis_printer *printer;
    struct jitdis_error error;
    if (jitdis_builder_finish(builder, &error, &method) ||
        jitdis_printer_create(options, jitdis_string_sink(&string), &error, &printer) ||
        jitdis_print_start(printer, method, &error) || jitdis_print(printer, method, &error))
        FAIL("%s", error.message);
    struct bytes bytes = {memcpy(allocate(string.size + 1), string.text, string.size + 1),
                          string.size};
    jitdis_printer_destroy(printer);
    jitdis_method_destroy(method);
    free(string.text);
    return bytes;
}
