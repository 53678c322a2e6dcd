#include "hsdis/plugin_file.h"

#include <elf.h>
#include <string.h>

#include "hsdis.h"

bool is_our_plugin(const char *path)
{
    return file_contains(path, HSDIS_SIGNATURE, strlen(HSDIS_SIGNATURE));
}

/* NULL unless it is an ELF file. */
static const char *cpu_of(const char *path)
{
    static const struct {
        unsigned machine;
        enum jitdis_arch arch;
    } cpus[] = {
        {EM_X86_64, JITDIS_ARCH_X86_64},   {EM_386, JITDIS_ARCH_X86},
        {EM_AARCH64, JITDIS_ARCH_AARCH64}, {EM_ARM, JITDIS_ARCH_ARM},
        {EM_RISCV, JITDIS_ARCH_RISCV64},   {EM_PPC64, JITDIS_ARCH_PPC64LE},
        {EM_S390, JITDIS_ARCH_S390X},      {EM_LOONGARCH, JITDIS_ARCH_LOONGARCH64},
    };
    struct contents contents = contents_map(path);
    const char *name = NULL;
    if (contents.size >= sizeof(Elf32_Ehdr) && memcmp(contents.bytes, ELFMAG, SELFMAG) == 0) {
        const Elf32_Ehdr *header = (const void *)contents.bytes;
        unsigned machine = header->e_ident[EI_DATA] == ELFDATA2MSB
                               ? __builtin_bswap16(header->e_machine)
                               : header->e_machine;
        name = "an unknown CPU";
        for (size_t i = 0; i < CLI_COUNT(cpus); i++)
            if (cpus[i].machine == machine)
                name = jitdis_arch_name(cpus[i].arch);
    }
    contents_unmap(contents);
    return name;
}

bool is_for_other_cpu(const char *path, const char **its_cpu, const char **our_cpu)
{
    *its_cpu = cpu_of(path);
    *our_cpu = jitdis_arch_name(HSDIS_ARCH);
    return *its_cpu && strcmp(*its_cpu, *our_cpu) != 0;
}
