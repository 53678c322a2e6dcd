#include "objdump.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "isa/decoder.h"
#include "isa/x86.h"

/* Without blanks, "<symbol>", comments and the "#" of a target, and with every number in decimal.
 */
static char *normalise(char *out, const char *text, bool is_x86)
{
    char *start = out;
    for (; *text && *text != '<' && *text != '@' && strncmp(text, "//", 2) != 0 &&
           !(is_x86 && *text == '#');
         text++) {
        if (text[0] == '0' && text[1] == 'x') {
            char *end;
            out = jd_put_decimal(out, strtoull(text, &end, 16));
            text = end - 1;
        } else if (!isspace((unsigned char)*text)) {
            *out++ = *text;
        }
    }
    *out = '\0';
    return start;
}

static char *run_objdump(enum jitdis_arch arch, enum jitdis_syntax syntax, struct bytes code)
{
    const struct jd_isa *isa = jd_isa(arch);
    write_file("objdump.bin", code.at, code.size);
    return output_of(
        "echo '.incbin \"objdump.bin\"' | llvm-mc -triple=%s -filetype=obj -o objdump.o && "
        "llvm-objcopy -w -N '$*' objdump.o && "
        "llvm-objdump -dz --no-show-raw-insn --triple=%s --mcpu=%s --mattr=%s %s objdump.o",
        isa->triple, isa->triple, isa->cpu, isa->features[0],
        jd_arch_is_x86(arch) && syntax == JITDIS_SYNTAX_INTEL ? "-M intel" : "");
}

size_t compare_with_objdump(enum jitdis_arch arch, enum jitdis_syntax syntax, struct bytes code)
{
    char *listing = run_objdump(arch, syntax, code), *line, *text;
    struct jd_decoder *decoder;
    REQUIRE(jd_decoder_create(arch, (struct jd_decoder_style){syntax}, NULL, &decoder) ==
            JITDIS_OK);
    char want[4 * JD_TEXT_ROOM] = "", got[JD_TEXT_ROOM], normal[2 * JD_TEXT_ROOM];
    size_t count = 0, start = 0, end = 0;
    while ((line = next_line(&listing))) {
        size_t address = strtoul(line, &text, 16);
        if (*text != ':' || *line != ' ')
            continue;
        /* llvm-objdump gives some prefixes a line of their own. */
        if (address >= end) {
            if (*want && strcmp(want, normalise(normal, got, jd_arch_is_x86(arch))) != 0)
                FAIL("%s at 0x%zx (%016lx): \"%s\", but llvm-objdump has \"%s\"",
                     jitdis_arch_name(arch), start,
                     (unsigned long)jd_load(code.at + start, 8, true), got, want);
            count += *want != '\0';
            *want = '\0';
            if (strstr(text, "<unknown>"))
                continue;
            struct jd_insn insn;
            jd_decode(decoder, code.at + address, code.size - address, address, &insn);
            *jd_insn_text(decoder, &insn, got) = '\0';
            /* The C interface rejects what the manuals call unpredictable, where objdump only
             * warns. And objdump lets a run of x86 prefixes pass the 15 bytes that a CPU allows. */
            if (insn.facts.flow == JD_FLOW_INVALID &&
                (!jd_arch_is_x86(arch) ||
                 jd_x86_prefix_count(true, code.at + address, JD_MIN(code.size - address, 15)) ==
                     15))
                continue;
            /* For LoongArch, llvm-objdump shows the distance. */
            if (arch == JITDIS_ARCH_LOONGARCH64 && insn.facts.flags & JD_TEXT_ENDS_IN_TARGET)
                sprintf(strrchr(got, ' '), " %ld", (long)(jd_insn_target(&insn) - address));
            start = address;
            end = address + insn.facts.size;
        } else if (strstr(text, "<unknown>")) {
            *want = '\0';
            end = address;
            continue;
        }
        normalise(want + strlen(want), text + 1, jd_arch_is_x86(arch));
    }
    jd_decoder_destroy(decoder);
    return count;
}
