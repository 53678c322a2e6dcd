/* cc listing.c $(pkg-config --cflags --libs jitdis) */
#include <jitdis.h>

int main(void)
{
    static const uint8_t code[] = {0x31, 0xc0, 0x01, 0xf8, 0xff, 0xcf, 0x75, 0xfa, 0xc3};
    struct jitdis_method_options options = {sizeof options, JITDIS_ARCH_X86_64, 0x1000};
    struct jitdis_builder *builder = jitdis_builder_create("sum_to", code, sizeof code, &options);
    jitdis_add_comment(builder, 2, "total += n--");
    jitdis_add_variable(builder, 2, 9, "total", "eax");
    return jitdis_dump(builder, stdout) != JITDIS_OK;
}
